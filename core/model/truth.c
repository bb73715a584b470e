#include "core/model/truth.h"

#include "core/base/text.h"

static const char *const NAMES[] = {
    [TRUTH_UNKNOWN] = "Unknown",
    [TRUTH_TRUE] = "True",
    [TRUTH_FALSE] = "False",
    [TRUTH_GARBLED] = "Garbled",
};

enum truth truth_parse(const char *text)
{
    enum truth truth = TRUTH_UNKNOWN;
    while (truth < TRUTH_GARBLED && !text_equal(text, NAMES[truth])) {
        truth++;
    }
    return truth;
}

const char *truth_name(enum truth truth)
{
    assert(truth < COUNT_OF(NAMES));
    return NAMES[truth];
}

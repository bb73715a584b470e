/* The status of a condition. */
#pragma once

#include "core/base/contract.h"

enum truth {
    TRUTH_UNKNOWN,
    TRUTH_TRUE,
    TRUTH_FALSE,
    TRUTH_GARBLED, /* Any other text: the API server does not check what a detector writes. */
};

enum truth truth_parse(const char *text);
const char *truth_name(enum truth truth);

/* For sets of statuses. */
static inline unsigned truth_bit(enum truth truth)
{
    return 1U << (unsigned)truth;
}

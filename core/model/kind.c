#include "core/model/kind.h"

#include "core/base/text.h"

#define WARDEN_API "warden.scality.com/v1alpha1"

static const struct kind_names NAMES[KIND_COUNT] = {
    [KIND_NODE] = {"v1", "Node", "nodes", false},
    [KIND_POLICY] = {WARDEN_API, "NodeRemediationPolicy", "noderemediationpolicies", false},
    [KIND_BUDGET] = {WARDEN_API, "NodeRemediationBudget", "noderemediationbudgets", true},
};

const struct kind_names *kind_names(enum kind kind)
{
    assert(kind < KIND_COUNT);
    return &NAMES[kind];
}

bool kind_parse(const char *name, enum kind *kind)
{
    for (enum kind candidate = 0; candidate < KIND_COUNT; candidate++) {
        if (text_equal(name, NAMES[candidate].kind)) {
            *kind = candidate;
            return true;
        }
    }
    return false;
}

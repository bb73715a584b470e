#include "core/admission/census.h"

#include <string.h>

#include "core/remediation/guard.h"

struct census census_take(const struct policy *policy, const struct snapshot *snapshot)
{
    struct census census = {.unguarded = guard_is_off(policy)};
    for (size_t i = 0; i < snapshot->nodes.count; i++) {
        const struct node *node = snapshot->nodes.items[i];
        struct reading reading = reading_take(policy, node);
        census.selected += reading.signal != SIGNAL_UNSELECTED;
        census.matched += reading.signal == SIGNAL_MATCHED;
        census.tainted += reading.tainted;
        if (reading.tainted &&
            (census.first_tainted == NULL || strcmp(node->name, census.first_tainted) < 0)) {
            census.first_tainted = node->name;
        }
    }
    return census;
}

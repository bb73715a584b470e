#include "core/repair/owner.h"

struct repair_owner repair_owner_find(const struct repair_host *host, const char *uid)
{
    for (size_t i = 0;; i++) {
        struct repair_owner owner = host->owner_at(host, i);
        if (owner.cached == NULL || string_equal(repair_owner_uid(&owner), uid)) {
            return owner;
        }
    }
}

struct repair_claim repair_owner_claim(const struct repair_host *host,
                                       const struct repair_owner *owner,
                                       const struct cached_node *node)
{
    if (node == NULL) {
        return (struct repair_claim){REPAIR_DONE, .reason = "the node is gone"};
    }
    if (repair_owner_is_going(host, owner)) {
        return (struct repair_claim){REPAIR_DONE, .reason = owner->planned
                                                                ? "the maintenance is being removed"
                                                                : "the policy is being removed"};
    }
    return owner->claim(owner, node);
}

struct repair_candidate repair_owner_choose(const struct repair_host *host,
                                            const struct cached_node *node,
                                            const struct step_type *done)
{
    struct repair_candidate best = {.claim.eligibility = REPAIR_DONE, .due_ms = INT64_MIN};
    struct repair_owner owner;
    for (size_t i = 0; (owner = host->owner_at(host, i)).cached != NULL; i++) {
        if (!owner.valid || step_next(host->step_types, owner.steps, done) == NULL) {
            continue;
        }
        struct repair_claim claim = repair_owner_claim(host, &owner, node);
        const struct step_type *first = step_next(host->step_types, owner.steps, NULL);
        int64_t due_ms = claim.since_ms + step_after_ms(host->step_types, owner.steps, first);
        if (claim.tainted && (claim.eligibility != best.claim.eligibility
                                  ? claim.eligibility < best.claim.eligibility
                                  : due_ms < best.due_ms)) {
            best = (struct repair_candidate){owner, claim, due_ms};
        }
    }
    return best;
}

#include "core/remediation/key_ownership.h"

enum {
    PRIORITY_LEVELS = 101,
    MAINTENANCE_RANK = -(1 << 24), /* Behind every fault, however long it has waited. */
};

static const struct policy_state *key_owner_for(const struct vector *policy_states,
                                                const struct policy_state *state)
{
    if (!state->key_is_usable) {
        return NULL;
    }
    if (state->is_maintenance) {
        return state; /* They share a key, and each has its own value. */
    }
    const struct policy_state *owner = state;
    for (size_t i = 0; i < policy_states->count; i++) {
        const struct policy_state *other = policy_states->items[i];
        if (string_equal(policy_state_spec(other)->taint.key,
                         policy_state_spec(state)->taint.key) &&
            object_is_older_than(other->cached->object, owner->cached->object)) {
            owner = other;
        }
    }
    return owner;
}

static enum role role_of(const struct policy_state *state, bool undo_all)
{
    const struct policy_state *owner = state->key_owner;
    bool leaving = state->cached->object->deleting || undo_all;
    if (owner != state) {
        /* An earlier holder of the key may have left taints that are not the owner's. */
        bool has_own =
            owner != NULL && cached_object_has_finalizer(state->cached, POLICY_FINALIZER) &&
            !taint_equal(&policy_state_spec(owner)->taint, &policy_state_spec(state)->taint);
        return leaving && has_own ? ROLE_RELEASING : ROLE_INVALID;
    }
    if (leaving) {
        return ROLE_RELEASING;
    }
    return state->spec_problem == NULL ? ROLE_ACTIVE : ROLE_INVALID;
}

void key_ownership_assign(const struct vector *policy_states, bool undo_all)
{
    bool in_use[PRIORITY_LEVELS] = {false};
    for (size_t i = 0; i < policy_states->count; i++) {
        struct policy_state *state = policy_states->items[i];
        state->key_owner = key_owner_for(policy_states, state);
        state->role = role_of(state, undo_all);
        if (state->role == ROLE_ACTIVE && !state->is_maintenance) {
            in_use[policy_state_spec(state)->priority] = true;
        }
    }
    for (size_t i = 0; i < policy_states->count; i++) {
        struct policy_state *state = policy_states->items[i];
        int64_t priority = state->role == ROLE_ACTIVE ? policy_state_spec(state)->priority : 0;
        state->rank = state->is_maintenance ? MAINTENANCE_RANK : 0;
        for (int64_t lower = 0; lower < priority; lower++) {
            state->rank += in_use[lower] ? 1 : 0;
        }
    }
}

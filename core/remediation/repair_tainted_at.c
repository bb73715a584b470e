#include "core/remediation/repair_tainted_at.h"

#include "core/model/annotations.h"
#include "core/repair/record.h"

#define TAINT_FIELD "taint:%s"

int64_t tainted_at_read(const struct node *node, const char *key)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    return record_number(record_on_node(node, ANNOTATION_TAINTED, &arena),
                         arena_format(&arena, TAINT_FIELD, key), TIME_UNSET);
}

int64_t node_state_tainted_since_ms(const struct node_state *node_state)
{
    int64_t recorded_ms = tainted_at_read(node_state->cached->node,
                                          policy_state_spec(node_state->policy_state)->taint.key);
    return recorded_ms != TIME_UNSET ? recorded_ms : node_state->first_seen_tainted_ms;
}

/* TIME_UNSET if the record is not to mention this policy's taint. */
static int64_t time_to_record(const struct policy_state *state, const struct cached_node *cached,
                              int64_t now_ms)
{
    const struct node_state *node_state = policy_state_node(state, cached);
    if (node_state == NULL || state->key_owner != state) {
        return TIME_UNSET;
    }
    /* A passing mistake in the spec must not reset the clock. */
    if (state->role != ROLE_ACTIVE) {
        return tainted_at_read(cached->node, policy_state_spec(state)->taint.key);
    }
    if (!repair_steps_any(&policy_state_spec(state)->steps)) {
        return TIME_UNSET;
    }
    return node_state->observation.tainted ? node_state_tainted_since_ms(node_state) : now_ms;
}

void tainted_at_plan(const struct vector *policy_states, const struct cached_node *cached,
                     int64_t now_ms, struct patch_builder *builder)
{
    const struct node *node = cached->node;
    struct taints taints = patch_builder_taints(builder, node);
    CLEANUP(arena_fini) struct arena arena = {0};
    struct record wanted = {0};
    for (size_t i = 0; i < policy_states->count; i++) {
        const struct taint *taint = &policy_state_spec(policy_states->items[i])->taint;
        int64_t added_ms = time_to_record(policy_states->items[i], cached, now_ms);
        if (added_ms != TIME_UNSET && taints_find_same(taints, taint) != NULL) {
            record_set(&wanted, "node", node->uid, &arena);
            record_set_number(&wanted, arena_format(&arena, TAINT_FIELD, taint->key), added_ms,
                              &arena);
        }
    }
    patch_builder_reconcile_annotation(builder, node, ANNOTATION_TAINTED, wanted.text);
}

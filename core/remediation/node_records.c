#include "core/remediation/node_records.h"

#include "core/cache/node_writer.h"
#include "core/model/annotations.h"
#include "core/remediation/policy_state.h"
#include "core/remediation/trigger_record.h"

void node_records_forget_node(struct remediation *remediation, struct cached_node *cached)
{
    (void)vector_set_member(&remediation->stale_records, cached, false, cached_node_name);
}

void node_records_on_node(struct remediation *remediation, struct cached_node *cached)
{
    CLEANUP(patch_builder_fini) struct patch_builder builder = {0};
    if (node_is_writable(cached)) {
        node_records_plan(remediation, cached, &builder);
    }
    (void)vector_set_member(&remediation->stale_records, cached, !patch_builder_is_empty(&builder),
                            cached_node_name);
}

/* A release lasts until the fault has cleared once and the taint is gone. */
static bool stays_released(const struct policy_state *state, const struct cached_node *cached,
                           bool tainted)
{
    if (state->role == ROLE_RELEASING ||
        !node_is_released(cached->node, policy_state_name(state))) {
        return false;
    }
    return tainted || state->role != ROLE_ACTIVE ||
           policy_state_lists(state, cached, NODE_SET_MATCHED) ||
           policy_state_lists(state, cached, NODE_SET_UNKNOWN);
}

static const struct policy_state *find_named(const struct vector *policy_states, enum kind kind,
                                             const char *name)
{
    for (size_t i = 0; i < policy_states->count; i++) {
        const struct policy_state *state = policy_states->items[i];
        if (state->cached->object->kind == kind && string_equal(policy_state_name(state), name)) {
            return state;
        }
    }
    return NULL;
}

/* The next value of ANNOTATION_RELEASED, or NULL. */
static const char *plan_released(const struct remediation *remediation, const struct node *node,
                                 struct string_list kept, struct arena *arena)
{
    /* While maintenances cannot be read, a name that is no policy's may be one of theirs. */
    const char *names = remediation->sync.maintenances
                            ? NULL
                            : string_map_get(node->annotations, ANNOTATION_RELEASED);
    for (size_t length; (length = string_next_word(&names)) > 0; names += length) {
        const char *name = arena_string_sized(arena, names, length);
        if (find_named(&remediation->policy_states, KIND_POLICY, name) == NULL) {
            *ARENA_APPEND(arena, &kept) = name;
        }
    }
    return kept.count > 0 ? arena_join(arena, string_list_sort_unique(kept), ",") : NULL;
}

/* A maintenance whose finalizer was removed by hand leaves a taint that blocks every policy. */
static void plan_orphaned_taint(const struct vector *policy_states, const struct node *node,
                                struct patch_builder *builder)
{
    const struct taint *taint = taints_find(node->taints, MAINTENANCE_TAINT_KEY);
    if (taint == NULL || find_named(policy_states, KIND_MAINTENANCE, taint->value) != NULL) {
        return;
    }
    patch_builder_change_taint(builder, node, taint,
                               (struct change){.by = {KIND_MAINTENANCE, taint->value, ""},
                                               .action = CHANGE_REMOVE,
                                               .why = "there is no such maintenance",
                                               .due_ms = TIME_UNSET});
}

void node_records_plan(const struct remediation *remediation, const struct cached_node *cached,
                       struct patch_builder *builder)
{
    const struct vector *policy_states = &remediation->policy_states;
    const struct node *node = cached->node;
    struct arena *arena = &builder->arena;
    struct record triggers = {0};
    struct string_list released = {0};
    struct taints taints = patch_builder_taints(builder, node);
    bool evicts = false;
    for (size_t i = 0; i < policy_states->count; i++) {
        const struct policy_state *state = policy_states->items[i];
        const struct policy *policy = policy_state_spec(state);
        struct node_state *node_state = policy_state_node(state, cached);
        bool tainted =
            node_state != NULL && state->key_is_usable &&
            (builder->patch.sets_taints ? taints_find_same(taints, &policy->taint) != NULL
                                        : node_state->observation.tainted);
        evicts |= tainted && state->limits.evicts;
        if (stays_released(state, cached, tainted)) {
            *ARENA_APPEND(arena, &released) = policy_state_name(state);
        }
        if (state->is_maintenance) {
            continue;
        }
        if (node_state != NULL && state->role == ROLE_ACTIVE) {
            trigger_record_write(&triggers, node, policy, &node_state->debounce,
                                 &node_state->observation.trigger, tainted, arena);
        } else if (tainted && state->role == ROLE_INVALID && state->key_owner == state) {
            /* A typo must not release a node. */
            trigger_record_keep(&triggers, node, policy, arena);
        }
    }
    if (evicts != (labels_get(node->labels, LABEL_TAINTED) != NULL)) {
        patch_builder_label(builder, LABEL_TAINTED, evicts ? "true" : NULL);
    }
    patch_builder_reconcile_annotation(builder, node, ANNOTATION_TRIGGERS, triggers.text);
    patch_builder_reconcile_annotation(builder, node, ANNOTATION_RELEASED,
                                       plan_released(remediation, node, released, arena));
    if (remediation->sync.maintenances) {
        plan_orphaned_taint(policy_states, node, builder);
    }
}

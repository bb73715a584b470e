#include "core/placement/controller.h"

#include "core/base/memory.h"
#include "core/placement/spec.h"

/* A name can cost a pattern a third of a millisecond, and taints wait while a tick lasts. */
enum {
    TRIES_PER_TICK = 512
};

/* The `state` of a policy. A namespace's `state` is the policy enforced in it, or NULL. */
struct matches {
    struct vector matched; /* Namespaces, in order of name. The undecided are among them. */
    struct vector undecided;
    struct vector spared; /* See placement_spares(). */
    size_t applied;
    bool edited;       /* Ticks are still going through the namespaces for its latest spec. */
    size_t next_index; /* They have seen all before this one. */
};

static const struct placement *spec_of(const struct cached_object *policy)
{
    return policy->object->spec.placement;
}

static void set_match(struct cached_object *policy, struct cached_object *namespace,
                      enum name_match answer, bool spared)
{
    struct matches *matches = policy->state;
    policy->status_stale |= vector_set_member(&matches->matched, namespace, answer != NAME_MATCH_NO,
                                              cached_object_name);
    policy->status_stale |= vector_set_member(&matches->undecided, namespace,
                                              answer == NAME_MATCH_GAVE_UP, cached_object_name);
    policy->status_stale |=
        vector_set_member(&matches->spared, namespace, spared, cached_object_name);
}

static void match(struct cached_object *policy, struct cached_object *namespace)
{
    const struct namespace_facts *facts = namespace->object->spec.namespace;
    set_match(policy, namespace, placement_matches(spec_of(policy), facts),
              placement_spares(spec_of(policy), facts));
}

static bool have_same_labels(const struct object *a, const struct object *b)
{
    return string_map_equal(a->spec.namespace->labels, b->spec.namespace->labels);
}

void placement_controller_on_object(struct placement_controller *placement,
                                    struct cached_object *cached, const struct object *before)
{
    const struct object *object = cached->object;
    if (object->kind == KIND_NAMESPACE && (before == NULL || !have_same_labels(before, object))) {
        for (size_t i = 0; i < placement->policies->entries.count; i++) {
            match(object_cache_at(placement->policies, i), cached);
        }
        placement->winners_stale = true;
    } else if (object->kind == KIND_PLACEMENT && object_spec_is_new(object, before)) {
        if (before == NULL) {
            cached->state = memory_new(sizeof(struct matches));
        }
        struct matches *matches = cached->state;
        matches->edited = true;
        matches->next_index = 0;
        placement->winners_stale = true;
    }
}

void placement_controller_forget(struct placement_controller *placement,
                                 struct cached_object *cached)
{
    placement->winners_stale = true;
    if (cached->object->kind == KIND_NAMESPACE) {
        for (size_t i = 0; i < placement->policies->entries.count; i++) {
            struct cached_object *policy = object_cache_at(placement->policies, i);
            struct matches *matches = policy->state;
            set_match(policy, cached, NAME_MATCH_NO, false);
            matches->next_index -= matches->next_index > 0 ? 1 : 0; /* Those after it move up. */
        }
        return;
    }
    struct matches *matches = cached->state;
    vector_fini(&matches->matched);
    vector_fini(&matches->undecided);
    vector_fini(&matches->spared);
    free(matches);
}

/* Returns whether any are left for the next tick. */
static bool match_edited(const struct placement_controller *placement)
{
    size_t tries = 0;
    for (size_t i = 0; i < placement->policies->entries.count; i++) {
        struct cached_object *policy = object_cache_at(placement->policies, i);
        struct matches *matches = policy->state;
        while (matches->edited && matches->next_index < placement->namespaces->entries.count) {
            if (tries >= TRIES_PER_TICK) {
                return true;
            }
            tries += 1 + spec_of(policy)->compiled.count;
            match(policy, object_cache_at(placement->namespaces, matches->next_index++));
        }
        matches->edited = false;
    }
    return false;
}

static void claim_namespaces(struct cached_object *policy)
{
    const struct matches *matches = policy->state;
    for (size_t i = 0; i < matches->matched.count; i++) {
        struct cached_object *namespace = matches->matched.items[i];
        if (namespace->state == NULL ||
            placement_outranks(spec_of(policy), spec_of(namespace->state))) {
            namespace->state = policy;
        }
    }
}

static void count_applied(struct cached_object *policy)
{
    struct matches *matches = policy->state;
    size_t applied = 0;
    for (size_t i = 0; i < matches->matched.count; i++) {
        applied += ((const struct cached_object *)matches->matched.items[i])->state == policy;
    }
    policy->status_stale |= applied != matches->applied;
    matches->applied = applied;
}

bool placement_controller_tick(struct placement_controller *placement, enum namespace_sight sight)
{
    const struct object_cache *policies = placement->policies;
    bool news = sight != placement->sight;
    placement->sight = sight;
    for (size_t i = 0; news && i < policies->entries.count; i++) {
        object_cache_at(policies, i)->status_stale = true;
    }
    placement->busy = match_edited(placement);
    if (placement->busy || sight != NAMESPACES_KNOWN || !placement->winners_stale) {
        return placement->busy;
    }
    placement->winners_stale = false;
    for (size_t i = 0; i < placement->namespaces->entries.count; i++) {
        object_cache_at(placement->namespaces, i)->state = NULL;
    }
    for (size_t i = 0; i < policies->entries.count; i++) {
        if (spec_of(object_cache_at(policies, i))->mode == PLACEMENT_ENFORCE) {
            claim_namespaces(object_cache_at(policies, i));
        }
    }
    for (size_t i = 0; i < policies->entries.count; i++) {
        count_applied(object_cache_at(policies, i));
    }
    return false;
}

struct placement_gauges placement_controller_gauges(const struct cached_object *policy)
{
    const struct matches *matches = policy->state;
    return (struct placement_gauges){matches->matched.count, matches->applied,
                                     spec_of(policy)->problem == NULL};
}

static struct verdict describe_reach(const struct cached_object *policy, struct arena *arena)
{
    const struct matches *matches = policy->state;
    size_t matched = matches->matched.count;
    size_t spared = matches->spared.count;
    bool warns = spec_of(policy)->mode == PLACEMENT_WARN;
    const char *message =
        warns ? arena_format(arena, "warns in %zu namespace%s", matched, string_plural(matched))
              : arena_format(arena, "applies in %zu of the %zu namespace%s that it matches",
                             matches->applied, matched, string_plural(matched));
    if (spared > 0) {
        message = arena_format(
            arena, "%s; it spares %zu system namespace%s that no pattern names exactly, such as %s",
            message, spared, string_plural(spared), cached_object_name(matches->spared.items[0]));
    }
    return verdict_true(warns ? "Warning" : "Enforcing", message);
}

static struct verdict readiness(const struct placement_controller *placement,
                                const struct cached_object *policy, struct arena *arena)
{
    const struct placement *spec = spec_of(policy);
    const struct vector *undecided = &((const struct matches *)policy->state)->undecided;
    if (spec->problem != NULL) {
        const char *result = spec->matches_nothing          ? "matches no namespace"
                             : spec->mode == PLACEMENT_WARN ? "only warns of that"
                                                            : "denies pods wherever it applies";
        return verdict_stalled(
            REASON_INVALID_SPEC,
            arena_format(arena, "%s; until that is mended it %s", spec->problem, result));
    }
    if (placement->sight != NAMESPACES_KNOWN) {
        return (struct verdict){
            CONDITION_FALSE, reason_name(REASON_NAMESPACES_UNKNOWN),
            "namespaces cannot be listed; is the placement component installed?",
            .stalled = undecided->count > 0};
    }
    if (undecided->count > 0) {
        return verdict_stalled(REASON_PATTERN_TOO_COSTLY,
                               arena_format(arena,
                                            "a name pattern takes too many steps on namespace %s",
                                            cached_object_name(undecided->items[0])));
    }
    return describe_reach(policy, arena);
}

void placement_controller_status(const struct placement_controller *placement,
                                 struct status_draft *draft)
{
    const struct matches *matches = draft->cached->state;
    struct string_list names = {0};
    for (size_t i = 0; i < matches->matched.count && i < draft->list_limit; i++) {
        *ARENA_APPEND(draft->arena, &names) = cached_object_name(matches->matched.items[i]);
    }
    draft->status.lists_truncated = matches->matched.count > draft->list_limit;
    status_draft_count(draft, "matchedCount", matches->matched.count);
    status_draft_count(draft, "appliedCount", matches->applied);
    status_add_list(draft->arena, &draft->status, "matchedNamespaces", names);
    status_draft_ready(draft, readiness(placement, draft->cached, draft->arena));
}

void placement_controller_report(const struct placement_controller *placement,
                                 struct engine_context *ctx, size_t list_limit)
{
    for (size_t i = 0; !placement->busy && i < placement->policies->entries.count; i++) {
        struct cached_object *policy = object_cache_at(placement->policies, i);
        /* The end of the wait makes every status stale again. */
        policy->status_stale &= !placement->silent && placement->sight != NAMESPACES_AWAITED;
        if (cached_object_status_is_due(policy, ctx)) {
            struct status_draft draft = status_draft_of(policy, ctx, list_limit);
            placement_controller_status(placement, &draft);
            status_draft_warn(&draft, ctx);
            cached_object_report(policy, ctx, &draft.status);
        }
    }
}

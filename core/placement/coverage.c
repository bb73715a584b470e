#include "core/placement/coverage.h"

#include "core/base/memory.h"
#include "core/placement/spec.h"

/* A name can cost a pattern a third of a millisecond, and taints wait while a tick lasts. */
enum {
    TRIES_PER_TICK = 512
};

/* A policy's state. That of a namespace is the policy that is enforced in it, or NULL. */
struct reach {
    struct vector matched; /* Namespaces, in order of name. Those in doubt are among them. */
    struct vector in_doubt;
    size_t applied;
    bool edited;       /* Ticks are still going through the namespaces for its latest spec. */
    size_t next_index; /* They have seen all before this one. */
};

static const char *name_of(const void *resource)
{
    return ((const struct resource *)resource)->object->name;
}

static const struct placement *spec_of(const struct resource *policy)
{
    return policy->object->spec.placement;
}

/* Returns whether that changed anything. */
static bool set_member(struct vector *members, struct resource *space, bool wanted)
{
    size_t index = vector_rank(members, name_of(space), name_of);
    bool present = index < members->count && members->items[index] == space;
    if (wanted && !present) {
        vector_insert(members, index, space);
    } else if (present && !wanted) {
        vector_remove_at(members, index);
    }
    return present != wanted;
}

static void record(struct resource *policy, struct resource *space, enum name_match answer)
{
    struct reach *reach = policy->state;
    policy->status_stale |= set_member(&reach->matched, space, answer != NAME_MATCH_NO);
    policy->status_stale |= set_member(&reach->in_doubt, space, answer == NAME_MATCH_GAVE_UP);
}

static void match(struct resource *policy, struct resource *space)
{
    record(policy, space, placement_matches(spec_of(policy), space->object->spec.space));
}

static bool have_same_labels(const struct object *a, const struct object *b)
{
    return pairs_equal(a->spec.space->labels, b->spec.space->labels);
}

void coverage_on_object(struct coverage *coverage, struct resource *resource,
                        const struct object *before)
{
    const struct object *object = resource->object;
    if (object->kind == KIND_NAMESPACE && (before == NULL || !have_same_labels(before, object))) {
        for (size_t i = 0; i < coverage->policies->resources.count; i++) {
            match(resource_set_at(coverage->policies, i), resource);
        }
        coverage->winners_stale = true;
    } else if (object->kind == KIND_PLACEMENT && object_spec_is_new(object, before)) {
        if (before == NULL) {
            resource->state = memory_new(sizeof(struct reach));
        }
        struct reach *reach = resource->state;
        reach->edited = true;
        reach->next_index = 0;
        coverage->winners_stale = true;
    }
}

void coverage_forget(struct coverage *coverage, struct resource *resource)
{
    coverage->winners_stale = true;
    if (resource->object->kind == KIND_NAMESPACE) {
        for (size_t i = 0; i < coverage->policies->resources.count; i++) {
            struct resource *policy = resource_set_at(coverage->policies, i);
            struct reach *reach = policy->state;
            record(policy, resource, NAME_MATCH_NO);
            reach->next_index -= reach->next_index > 0 ? 1 : 0; /* Those after it move up. */
        }
        return;
    }
    struct reach *reach = resource->state;
    vector_fini(&reach->matched);
    vector_fini(&reach->in_doubt);
    free(reach);
}

/* Returns whether any are left for the next tick. */
static bool match_edited(const struct coverage *coverage)
{
    size_t tries = 0;
    for (size_t i = 0; i < coverage->policies->resources.count; i++) {
        struct resource *policy = resource_set_at(coverage->policies, i);
        struct reach *reach = policy->state;
        while (reach->edited && reach->next_index < coverage->namespaces->resources.count) {
            if (tries >= TRIES_PER_TICK) {
                return true;
            }
            tries += 1 + spec_of(policy)->compiled.count;
            match(policy, resource_set_at(coverage->namespaces, reach->next_index++));
        }
        reach->edited = false;
    }
    return false;
}

static void contend(struct resource *policy)
{
    const struct reach *reach = policy->state;
    for (size_t i = 0; i < reach->matched.count; i++) {
        struct resource *space = reach->matched.items[i];
        if (space->state == NULL || placement_outranks(spec_of(policy), spec_of(space->state))) {
            space->state = policy;
        }
    }
}

static void count_applied(struct resource *policy)
{
    struct reach *reach = policy->state;
    size_t applied = 0;
    for (size_t i = 0; i < reach->matched.count; i++) {
        applied += ((const struct resource *)reach->matched.items[i])->state == policy;
    }
    policy->status_stale |= applied != reach->applied;
    reach->applied = applied;
}

void coverage_tick(struct coverage *coverage, enum namespace_sight sight)
{
    const struct resource_set *policies = coverage->policies;
    bool news = sight != coverage->sight;
    coverage->sight = sight;
    for (size_t i = 0; news && i < policies->resources.count; i++) {
        resource_set_at(policies, i)->status_stale = true;
    }
    coverage->busy = match_edited(coverage);
    if (coverage->busy || sight != NAMESPACES_KNOWN || !coverage->winners_stale) {
        return;
    }
    coverage->winners_stale = false;
    for (size_t i = 0; i < coverage->namespaces->resources.count; i++) {
        resource_set_at(coverage->namespaces, i)->state = NULL;
    }
    for (size_t i = 0; i < policies->resources.count; i++) {
        if (spec_of(resource_set_at(policies, i))->mode == PLACEMENT_ENFORCE) {
            contend(resource_set_at(policies, i));
        }
    }
    for (size_t i = 0; i < policies->resources.count; i++) {
        count_applied(resource_set_at(policies, i));
    }
}

struct placement_gauges coverage_gauges(const struct resource *policy)
{
    const struct reach *reach = policy->state;
    return (struct placement_gauges){reach->matched.count, reach->applied,
                                     spec_of(policy)->problem == NULL};
}

static struct status_condition readiness(const struct coverage *coverage,
                                         const struct resource *policy, struct arena *arena)
{
    const struct placement *spec = spec_of(policy);
    const struct reach *reach = policy->state;
    size_t matched = reach->matched.count;
    struct status_condition ready = {.type = "Ready", .status = TRUTH_FALSE};
    if (spec->problem != NULL) {
        const char *result = spec->matches_nothing          ? "matches no namespace"
                             : spec->mode == PLACEMENT_WARN ? "only warns of that"
                                                            : "denies pods wherever it applies";
        ready.reason = "InvalidSpec";
        ready.message =
            arena_format(arena, "%s; until that is mended it %s", spec->problem, result);
    } else if (coverage->sight != NAMESPACES_KNOWN) {
        ready.reason = "NamespacesUnknown";
        ready.message = "namespaces cannot be listed; is the placement component installed?";
    } else if (reach->in_doubt.count > 0) {
        ready.reason = "PatternTooCostly";
        ready.message = arena_format(arena, "a name pattern takes too many steps on namespace %s",
                                     name_of(reach->in_doubt.items[0]));
    } else if (spec->mode == PLACEMENT_WARN) {
        ready.status = TRUTH_TRUE;
        ready.reason = "Warning";
        ready.message =
            arena_format(arena, "warns in %zu namespace%s", matched, text_plural(matched));
    } else {
        ready.status = TRUTH_TRUE;
        ready.reason = "Enforcing";
        ready.message = arena_format(arena, "applies in %zu of the %zu namespace%s that it matches",
                                     reach->applied, matched, text_plural(matched));
    }
    return ready;
}

struct status coverage_status(const struct coverage *coverage, const struct resource *policy,
                              size_t list_limit, int64_t now_ms, struct arena *arena)
{
    const struct reach *reach = policy->state;
    struct status status = {.lists_truncated = reach->matched.count > list_limit};
    struct text_list names = {0};
    for (size_t i = 0; i < reach->matched.count && i < list_limit; i++) {
        *ARENA_APPEND(arena, &names) = name_of(reach->matched.items[i]);
    }
    status_add_count(arena, &status, "matchedCount", (int64_t)reach->matched.count);
    status_add_count(arena, &status, "appliedCount", (int64_t)reach->applied);
    status_add_list(arena, &status, "matchedNamespaces", names);

    struct status_condition ready = readiness(coverage, policy, arena);
    ready.generation = policy->object->generation;
    ready.transition_ms = now_ms;
    status_add_condition(arena, &status, ready, &policy->object->status);
    return status;
}

void coverage_report(const struct coverage *coverage, struct step *step, size_t list_limit)
{
    for (size_t i = 0; !coverage->busy && i < coverage->policies->resources.count; i++) {
        struct resource *policy = resource_set_at(coverage->policies, i);
        /* The end of the wait makes every status stale again. */
        policy->status_stale &= !coverage->silent && coverage->sight != NAMESPACES_AWAITED;
        if (resource_status_is_due(policy, step)) {
            struct status status =
                coverage_status(coverage, policy, list_limit, step->now.wall_ms, &step->arena);
            const struct status_condition *ready = status_condition(&status, "Ready");
            if (ready->status == TRUTH_FALSE && resource_condition_is_news(policy, ready)) {
                resource_warn(policy, step, ready->reason, ready->message);
            }
            resource_report(policy, step, &status);
        }
    }
}

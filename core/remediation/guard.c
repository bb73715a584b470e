#include "core/remediation/guard.h"

#include <string.h>

#include "core/base/memory.h"

static bool trips(const struct guard_limits *limits, size_t matched, size_t total)
{
    return matched > limits->always_allow && matched * 100 > limits->max_percent * total;
}

bool guard_is_off(const struct guard_limits *limits)
{
    return limits->max_percent >= 100;
}

static void group_free(void *group)
{
    free(((struct guard_group *)group)->value);
    free(group);
}

void guard_fini(struct guard *guard)
{
    map_fini_with(&guard->groups, group_free);
    vector_fini(&guard->recounted);
    *guard = (struct guard){0};
}

static const char *topology_value(const struct guard *guard, const struct node *node)
{
    const char *key = guard->limits.topology_key;
    return key[0] != '\0' ? labels_get(node->labels, key) : NULL;
}

void guard_count(struct guard *guard, const struct node *node, enum signal signal, int delta)
{
    if (signal != SIGNAL_MATCHED && signal != SIGNAL_CLEARED) {
        return;
    }
    const char *value = topology_value(guard, node);
    struct guard_group *group = value != NULL ? map_get(&guard->groups, value) : &guard->unlabelled;
    if (group == NULL) {
        group = memory_new(sizeof *group);
        group->value = string_copy(value);
        map_add(&guard->groups, group->value, group);
    }
    size_t *tally = signal == SIGNAL_MATCHED ? &group->matched : &group->cleared;
    assert(delta > 0 || *tally > 0);
    *tally = delta > 0 ? *tally + 1 : *tally - 1;
    if (!group->recounted) {
        group->recounted = true;
        vector_append(&guard->recounted, group);
    }
}

/* Returns whether the flag changed. */
static bool set_flag(bool *flag, size_t *count, bool value)
{
    bool changed = *flag != value;
    *count = *count - *flag + value;
    *flag = value;
    return changed;
}

static void reopen(struct guard *guard, struct guard_group *group, int64_t now_ms)
{
    group->until_ms = now_ms + guard->limits.reopen_wait_ms;
    set_flag(&group->reopening, &guard->reopening_count, true);
}

/* Walks the labelled groups from a cursor of 0, and then the unlabelled one. */
static struct guard_group *next_group(const struct guard *guard, size_t *cursor)
{
    if (*cursor == SIZE_MAX) {
        return NULL;
    }
    struct guard_group *group = map_next(&guard->groups, cursor);
    if (group != NULL) {
        return group;
    }
    *cursor = SIZE_MAX;
    return (struct guard_group *)&guard->unlabelled;
}

static bool judge_recounted(struct guard *guard, int64_t now_ms)
{
    bool flipped = false;
    for (size_t i = 0; i < guard->recounted.count; i++) {
        struct guard_group *group = guard->recounted.items[i];
        size_t total = group->matched + group->cleared;
        group->recounted = false;
        set_flag(&group->too_tight, &guard->too_tight_count,
                 total > 0 && trips(&guard->limits, 1, total));
        if (set_flag(&group->tripped, &guard->tripped_count,
                     trips(&guard->limits, group->matched, total))) {
            flipped = true;
            reopen(guard, group, now_ms);
        }
        set_flag(&group->reopening, &guard->reopening_count,
                 group->reopening && !group->tripped && total > 0);
        if (group->value != NULL && total == 0) {
            map_remove(&guard->groups, group->value);
            group_free(group);
        }
    }
    guard->recounted.count = 0;
    return flipped;
}

bool guard_judge(struct guard *guard, int64_t now_ms)
{
    bool flipped = judge_recounted(guard, now_ms);
    /* Which group it was is not known, so all of them wait. */
    bool all_reopen = guard->was_reopening || (guard->was_tripped && guard->tripped_count == 0);
    guard->was_tripped = guard->was_reopening = false;
    size_t cursor = all_reopen || guard->reopening_count > 0 ? 0 : SIZE_MAX;
    for (struct guard_group *group; (group = next_group(guard, &cursor)) != NULL;) {
        if (all_reopen && !group->tripped) {
            reopen(guard, group, now_ms);
        }
        /* A wall clock that steps back must not lengthen the wait. */
        group->until_ms = min_i64(group->until_ms, now_ms + guard->limits.reopen_wait_ms);
        flipped |= set_flag(&group->reopening, &guard->reopening_count,
                            group->reopening && now_ms < group->until_ms);
    }
    return flipped || all_reopen;
}

int64_t guard_deadline_ms(const struct guard *guard)
{
    int64_t deadline_ms = TIME_NEVER;
    size_t cursor = guard->reopening_count > 0 ? 0 : SIZE_MAX;
    for (const struct guard_group *group; (group = next_group(guard, &cursor)) != NULL;) {
        deadline_ms = min_i64(deadline_ms, group->reopening ? group->until_ms : TIME_NEVER);
    }
    return deadline_ms;
}

const struct guard_group *guard_group_of(const struct guard *guard, const struct node *node)
{
    const char *value = topology_value(guard, node);
    return value != NULL ? map_get(&guard->groups, value) : &guard->unlabelled;
}

/* Such as " with zone=a". */
static const char *where(const struct guard *guard, const struct guard_group *group,
                         struct arena *arena)
{
    if (group->value != NULL) {
        return arena_format(arena, " with %s=%s", guard->limits.topology_key, group->value);
    }
    return guard->groups.count > 0 ? arena_format(arena, " without %s", guard->limits.topology_key)
                                   : "";
}

const char *guard_describe(const struct guard *guard, const struct guard_group *group,
                           struct arena *arena)
{
    size_t floor = guard->limits.always_allow;
    const char *exception =
        floor > 0 ? arena_format(arena, " or %zu node%s", floor, string_plural(floor)) : "";
    return arena_format(arena, "%zu of %zu nodes%s match, the limit is %zu%%%s", group->matched,
                        group->matched + group->cleared, where(guard, group, arena),
                        guard->limits.max_percent, exception);
}

/* By name, with the unlabelled one last. */
static const struct guard_group *first_group(const struct guard *guard, bool too_tight)
{
    const struct guard_group *first = NULL;
    size_t cursor = 0;
    for (const struct guard_group *group; (group = next_group(guard, &cursor)) != NULL;) {
        if ((too_tight ? group->too_tight : group->tripped) &&
            (first == NULL || (group->value != NULL && strcmp(group->value, first->value) < 0))) {
            first = group;
        }
    }
    return first;
}

static const char *and_others(size_t groups, struct arena *arena)
{
    return groups == 1 ? ""
                       : arena_format(arena, " (and so in %zu more group%s)", groups - 1,
                                      string_plural(groups - 1));
}

const char *guard_describe_tripped(const struct guard *guard, struct arena *arena)
{
    const struct guard_group *first = guard->tripped_count > 0 ? first_group(guard, false) : NULL;
    return first == NULL ? NULL
                         : arena_format(arena, "%s%s", guard_describe(guard, first, arena),
                                        and_others(guard->tripped_count, arena));
}

const char *guard_describe_too_tight(const struct guard *guard, struct arena *arena)
{
    const struct guard_group *first = guard->too_tight_count > 0 ? first_group(guard, true) : NULL;
    if (first == NULL) {
        return NULL;
    }
    size_t total = first->matched + first->cleared;
    return arena_format(
        arena,
        "the guard can never let a node through: 1 of %zu node%s%s is over %zu%%%s; "
        "set spec.guard.alwaysAllowNodes: 1",
        total, string_plural(total), where(guard, first, arena), guard->limits.max_percent,
        and_others(guard->too_tight_count, arena));
}

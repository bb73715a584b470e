#include "core/budget/usage.h"

#include <string.h>

#include "core/base/instant.h"
#include "core/base/memory.h"

enum {
    DEFAULT_PERCENT = 10
};

struct user {
    size_t taints;
    bool under_repair;
    bool repair_counts;
    char node[];
};

struct budget_usage budget_usage_builtin(enum budget_kind kind)
{
    struct budget_limit limit = {BUDGET_UNLIMITED, DEFAULT_PERCENT, INT64_MIN, TIME_NEVER,
                                 .opens_ms = TIME_NEVER};
    if (kind == BUDGET_CONTROL_PLANE) {
        limit.count = 1;
        limit.percent = BUDGET_UNLIMITED;
    }
    return (struct budget_usage){.kind = kind, .limit = limit};
}

struct budget_usage *budget_usage_new(const struct declared_budget *declared, const char *value)
{
    struct budget_usage *usage = memory_new(sizeof *usage);
    *usage = (struct budget_usage){.kind = BUDGET_DECLARED,
                                   .limit = declared->limit,
                                   .declared = declared,
                                   .value = string_copy(value)};
    return usage;
}

void budget_usage_free(struct budget_usage *usage)
{
    budget_usage_clear_repairs(usage);
    assert(usage->users.count == 0);
    free(usage->value);
    free(usage);
}

static bool is_counted(const struct user *user)
{
    return user != NULL && (user->taints > 0 || user->repair_counts);
}

/* Takes the node out of the totals, for the caller to change and then give to put_user(). */
static struct user *take_user(struct budget_usage *usage, const char *node)
{
    struct user *user = map_get(&usage->users, node);
    if (user == NULL) {
        size_t bytes = strlen(node) + 1;
        user = memory_new(sizeof *user + bytes);
        map_add(&usage->users, memcpy(user->node, node, bytes), user);
    }
    usage->used -= is_counted(user) ? 1 : 0;
    usage->repairs -= user->under_repair ? 1 : 0;
    return user;
}

static void put_user(struct budget_usage *usage, struct user *user)
{
    usage->used += is_counted(user) ? 1 : 0;
    usage->repairs += user->under_repair ? 1 : 0;
    if (user->taints == 0 && !user->under_repair) {
        map_remove(&usage->users, user->node);
        free(user);
    }
    if (usage->users.count == 0) {
        map_fini(&usage->users);
    }
}

void budget_usage_count(struct budget_usage *usage, const char *node, bool counted)
{
    struct user *user = take_user(usage, node);
    assert(counted || user->taints > 0);
    user->taints = counted ? user->taints + 1 : user->taints - 1;
    put_user(usage, user);
}

bool budget_usage_counts(const struct budget_usage *usage, const char *node)
{
    return is_counted(map_get(&usage->users, node));
}

void budget_usage_add_repair(struct budget_usage *usage, const char *node, bool counts)
{
    struct user *user = take_user(usage, node);
    user->under_repair = true;
    user->repair_counts |= counts;
    put_user(usage, user);
}

bool budget_usage_has_repair(const struct budget_usage *usage, const char *node)
{
    const struct user *user = map_get(&usage->users, node);
    return user != NULL && user->under_repair;
}

void budget_usage_clear_repairs(struct budget_usage *usage)
{
    CLEANUP(vector_fini) struct vector repaired = {0};
    size_t cursor = 0;
    for (struct user *user; (user = map_next(&usage->users, &cursor)) != NULL;) {
        if (user->under_repair) {
            vector_append(&repaired, user->node);
        }
    }
    for (size_t i = 0; i < repaired.count; i++) {
        struct user *user = take_user(usage, repaired.items[i]);
        user->under_repair = user->repair_counts = false;
        put_user(usage, user);
    }
}

size_t budget_usage_limit(const struct budget_usage *usage)
{
    return budget_limit_nodes(&usage->limit, usage->selected);
}

bool budget_usage_has_room(const struct budget_usage *usage, bool already_counted)
{
    return budget_usage_limit(usage) > (already_counted ? 0 : usage->used);
}

const char *budget_usage_domain(const struct budget_usage *usage, struct arena *arena)
{
    const char *key = usage->declared->topology_key;
    return usage->value[0] != '\0' ? arena_format(arena, "%s=%s", key, usage->value)
                                   : arena_format(arena, "the nodes without %s", key);
}

static const char *declared_name(const struct budget_usage *usage, struct arena *arena)
{
    const struct declared_budget *declared = usage->declared;
    bool split = declared->topology_key[0] != '\0';
    return arena_format(arena, "budget %s%s%s%s", declared->object->name, split ? " for " : "",
                        split ? budget_usage_domain(usage, arena) : "",
                        declared->expires_ms != TIME_NEVER ? ", deleted under a minute ago" : "");
}

const char *budget_usage_name(const struct budget_usage *usage, struct arena *arena)
{
    switch (usage->kind) {
    case BUDGET_DECLARED:
        return declared_name(usage, arena);
    case BUDGET_OWN:
        return arena_format(arena, "the policy's own budget of %d%%", DEFAULT_PERCENT);
    case BUDGET_SHARED:
        return arena_format(arena, "the default budget of %d%% of the cluster", DEFAULT_PERCENT);
    case BUDGET_CONTROL_PLANE:
        return "the limit of one control-plane node at a time";
    }
    panic("budget kind out of range");
}

const char *budget_usage_describe(const struct budget_usage *usage, struct arena *arena)
{
    size_t limit = budget_usage_limit(usage);
    if (usage->declared != NULL && usage->declared->problem != NULL) {
        return "invalid, so it allows nothing";
    }
    if (usage->limit.next_window != NULL) {
        return declared_budget_describe_closure(usage->declared, arena);
    }
    if (limit == BUDGET_UNLIMITED) {
        return arena_format(arena, "%zu in use, and no entry is active", usage->used);
    }
    return arena_format(arena, "%zu of %zu in use", usage->used, limit);
}

#include "core/model/status.h"

#include "core/base/instant.h"

void status_add_count(struct arena *arena, struct status *status, const char *field, int64_t value)
{
    *ARENA_APPEND(arena, &status->counts) = (struct status_count){field, value};
}

void status_add_list(struct arena *arena, struct status *status, const char *field,
                     struct string_list names)
{
    *ARENA_APPEND(arena, &status->lists) = (struct status_list){field, names};
}

void status_add_condition(struct arena *arena, struct status *status,
                          struct status_condition condition, const struct status *previous)
{
    const struct status_condition *before = status_condition(previous, condition.type);
    if (before != NULL && before->status == condition.status &&
        before->transition_ms != TIME_UNSET) {
        condition.transition_ms = before->transition_ms;
    } else {
        condition.transition_ms -= condition.transition_ms % SECOND_MS; /* As it will be stored. */
    }
    *ARENA_APPEND(arena, &status->conditions) = condition;
}

static const struct status_count *find_count(const struct status *status, const char *field)
{
    for (size_t i = 0; i < status->counts.count; i++) {
        if (string_equal(status->counts.items[i].field, field)) {
            return &status->counts.items[i];
        }
    }
    return NULL;
}

int64_t status_count(const struct status *status, const char *field)
{
    const struct status_count *count = find_count(status, field);
    return count != NULL ? count->value : 0;
}

struct string_list status_list(const struct status *status, const char *field)
{
    for (size_t i = 0; i < status->lists.count; i++) {
        if (string_equal(status->lists.items[i].field, field)) {
            return status->lists.items[i].names;
        }
    }
    return (struct string_list){0};
}

const struct status_condition *status_condition(const struct status *status, const char *type)
{
    for (size_t i = 0; i < status->conditions.count; i++) {
        if (string_equal(status->conditions.items[i].type, type)) {
            return &status->conditions.items[i];
        }
    }
    return NULL;
}

static bool condition_equal(const struct status_condition *a, const struct status_condition *b)
{
    return b != NULL && a->status == b->status && a->generation == b->generation &&
           a->transition_ms == b->transition_ms && string_equal(a->reason, b->reason) &&
           string_equal(a->message, b->message);
}

static bool includes(const struct status *status, const struct status *part)
{
    for (size_t i = 0; i < part->counts.count; i++) {
        const struct status_count *count = find_count(status, part->counts.items[i].field);
        if (count == NULL || count->value != part->counts.items[i].value) {
            return false;
        }
    }
    for (size_t i = 0; i < part->lists.count; i++) {
        const struct status_list *list = &part->lists.items[i];
        if (!string_list_equal(list->names, status_list(status, list->field))) {
            return false;
        }
    }
    for (size_t i = 0; i < part->conditions.count; i++) {
        const struct status_condition *condition = &part->conditions.items[i];
        if (!condition_equal(condition, status_condition(status, condition->type))) {
            return false;
        }
    }
    return true;
}

static bool repairs_equal(const struct status *a, const struct status *b)
{
    bool equal = a->repairs.count == b->repairs.count;
    for (size_t i = 0; equal && i < a->repairs.count; i++) {
        const struct status_repair *first = &a->repairs.items[i];
        const struct status_repair *second = &b->repairs.items[i];
        equal = string_equal(first->node, second->node) &&
                string_equal(first->step, second->step) && first->since_ms == second->since_ms &&
                string_equal(first->message, second->message);
    }
    return equal;
}

bool status_machine_repairs_equal(const struct status *a, const struct status *b)
{
    bool equal = a->machine_repairs.count == b->machine_repairs.count;
    for (size_t i = 0; equal && i < a->machine_repairs.count; i++) {
        const struct status_machine_repair *first = &a->machine_repairs.items[i];
        const struct status_machine_repair *second = &b->machine_repairs.items[i];
        equal = string_equal(first->node, second->node) && string_equal(first->uid, second->uid) &&
                string_equal(first->pool, second->pool) && first->since_ms == second->since_ms &&
                first->deleted_ms == second->deleted_ms &&
                string_equal(first->successor, second->successor) &&
                string_equal(first->outcome, second->outcome);
    }
    return equal;
}

bool status_equal(const struct status *a, const struct status *b)
{
    return a->lists_truncated == b->lists_truncated && repairs_equal(a, b) &&
           status_machine_repairs_equal(a, b) && includes(a, b) && includes(b, a);
}

struct status status_copy(struct arena *arena, const struct status *status)
{
    struct status copy = {.lists_truncated = status->lists_truncated};
    for (size_t i = 0; i < status->counts.count; i++) {
        const struct status_count *count = &status->counts.items[i];
        status_add_count(arena, &copy, arena_string(arena, count->field), count->value);
    }
    for (size_t i = 0; i < status->lists.count; i++) {
        const struct status_list *list = &status->lists.items[i];
        status_add_list(arena, &copy, arena_string(arena, list->field),
                        arena_string_list(arena, list->names));
    }
    for (size_t i = 0; i < status->conditions.count; i++) {
        struct status_condition own = status->conditions.items[i];
        ARENA_COPY_STRINGS(arena, &own.type, &own.reason, &own.message);
        *ARENA_APPEND(arena, &copy.conditions) = own;
    }
    for (size_t i = 0; i < status->repairs.count; i++) {
        struct status_repair own = status->repairs.items[i];
        ARENA_COPY_STRINGS(arena, &own.node, &own.step, &own.message);
        *ARENA_APPEND(arena, &copy.repairs) = own;
    }
    for (size_t i = 0; i < status->machine_repairs.count; i++) {
        struct status_machine_repair own = status->machine_repairs.items[i];
        ARENA_COPY_STRINGS(arena, &own.node, &own.uid, &own.pool, &own.successor, &own.outcome);
        *ARENA_APPEND(arena, &copy.machine_repairs) = own;
    }
    return copy;
}

bool status_gives_reason(const struct status *status, const char *type, const char *reason)
{
    const struct status_condition *condition = status_condition(status, type);
    return condition != NULL && string_equal(condition->reason, reason);
}

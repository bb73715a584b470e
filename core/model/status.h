/* The status of any of our kinds: named counts, named lists of names, and conditions. One shape
 * for all means that a status is compared, copied, encoded and recorded in one place each. */
#pragma once

#include "core/base/arena.h"
#include "core/model/condition_status.h"

/* The words of a status that the core also reads back. */
#define STATUS_READY "Ready"
#define STATUS_STALLED "Stalled"
#define STATUS_REMEDIATING "Remediating"
#define STATUS_HELD_BACK "HeldBack"
#define STATUS_SIGNAL_PRESENT "SignalPresent"
#define STATUS_REASON_PAUSED "Paused"
#define STATUS_STEP_WAITING "Waiting" /* Of a repair that has not begun. */

struct status_count {
    const char *field; /* Such as "matchedCount". */
    int64_t value;
};

struct status_list {
    const char *field; /* Such as "matchedNodes". */
    struct string_list names;
};

struct status_condition {
    const char *type;
    enum condition_status status;
    const char *reason;
    const char *message;
    int64_t generation;
    int64_t transition_ms;
};

/* So that a status stays within what the API server stores. */
enum {
    STATUS_REPAIR_MESSAGE_MAX = 600,
    STATUS_REPAIRS_MAX = 500
};

struct status_repair {
    const char *node;
    const char *step;
    int64_t since_ms;
    const char *message;
    bool blocked; /* Changes only with the message, so status_equal() passes over it. */
};

static inline bool status_repair_is_waiting(const struct status_repair *repair)
{
    return string_equal(repair->step, STATUS_STEP_WAITING);
}

/* A repair that has been admitted to the machine steps. A missing text is "". */
struct status_machine_repair {
    const char *node;
    const char *uid;
    const char *pool; /* A label, as "key=value". */
    int64_t since_ms;
    int64_t deleted_ms; /* TIME_UNSET while the node exists. */
    const char *successor;
    const char *outcome;
};

struct status_machine_repairs {
    struct status_machine_repair *items;
    size_t count;
};

struct status {
    struct {
        struct status_count *items;
        size_t count;
    } counts;
    struct {
        struct status_list *items;
        size_t count;
    } lists;
    struct {
        struct status_condition *items;
        size_t count;
    } conditions;
    struct {
        struct status_repair *items;
        size_t count;
    } repairs;
    struct status_machine_repairs machine_repairs;
    bool lists_truncated;
};

/* These borrow their strings. */
void status_add_count(struct arena *arena, struct status *status, const char *field, int64_t value);
void status_add_list(struct arena *arena, struct status *status, const char *field,
                     struct string_list names);

/* Keeps the transition time from `previous` if the condition's status is the same there. */
void status_add_condition(struct arena *arena, struct status *status,
                          struct status_condition condition, const struct status *previous);

/* 0, an empty list and NULL for what is absent. */
int64_t status_count(const struct status *status, const char *field);
struct string_list status_list(const struct status *status, const char *field);
const struct status_condition *status_condition(const struct status *status, const char *type);

bool status_gives_reason(const struct status *status, const char *type, const char *reason);

bool status_machine_repairs_equal(const struct status *a, const struct status *b);

/* The order of fields does not count, and an absent list equals an empty one. */
bool status_equal(const struct status *a, const struct status *b);

struct status status_copy(struct arena *arena, const struct status *status);

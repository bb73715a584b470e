/* One node's repair, and the helpers that steps are written in. */
#pragma once

#include "core/base/heap.h"
#include "core/io/reason.h"
#include "core/repair/owner.h"
#include "core/repair/request_cache.h"
#include "core/repair/state.h"

#define RETRY_AT_ONCE_MS 200
#define POLL_SOON_MS (2 * SECOND_MS)
#define POLL_LATER_MS (10 * SECOND_MS)
#define POLL_RARELY_MS MINUTE_MS

/* Why a step is turning back. */
enum ending {
    ENDING_NONE, /* It is no longer wanted, or a pause or a veto withdraws it. */
    ENDING_COMPLETED,
    ENDING_FAILED,
    ENDING_CANCELLED,
    ENDING_ABORTED,
};

/* A repair's request to slow start. */
enum admission {
    ADMISSION_NONE,
    ADMISSION_WANTED,  /* All is ready for a machine step. */
    ADMISSION_TO_FAIL, /* No step is left, and the failure has to be counted. */
};

struct deferred_event {
    enum reason reason;
    char *note;
};

enum {
    DEFERRED_EVENTS_MAX = 4
};

struct repair {
    const struct repair_host *host;
    char *node_name; /* "" for an orphan collector, which works for `candidate_uid`. */
    char *node_uid;
    struct cached_node *node; /* NULL once it is gone: then the record lives only here. */

    struct repair_state state; /* As the watch last showed it. */
    struct arena state_strings;
    bool state_is_unreadable;
    bool state_is_foreign; /* It came along with a copy of an earlier node. */

    /* With no record: the owner that would start first, or NULL, and its order among those that
     * wait. */
    char *candidate_uid;
    int64_t start_order;
    bool collected; /* An orphan collector has looked since the owners last changed. */

    /* Worked out afresh for each turn. */
    struct engine_context *ctx;
    struct repair_owner owner;
    struct repair_claim claim;
    bool has_room; /* In its budgets, to start. */
    bool can_undo; /* A step's `run` is under way, in a phase that `undo` turns back from. */
    bool step_ended;
    enum ending ending;
    const char *failure; /* With ENDING_FAILED. */

    enum admission admission;
    bool awaits_status; /* A change to slow start in the owner's status wakes it. */

    struct request_cache request_cache;
    bool acting;           /* The call in flight came from repair_write(). */
    int64_t requeued_ms;   /* Both on the wall clock. */
    int64_t requeue_at_ms; /* INT64_MIN asks for a fresh pass. */
    /* Since when a step has been held up. TIME_NEVER when a phase begins. */
    int64_t waiting_since_ms;
    int64_t behind_since_ms;  /* Monotonic. Since when direct reads have been ahead of the cache. */
    int64_t failing_since_ms; /* Monotonic. Since when each pass has ended in a call to retry. */

    struct heap *queue; /* The scheduler's heap that `queue_entry` is in, or NULL. */
    struct heap_entry queue_entry;
    struct heap_entry patch; /* Among the repairs whose node is to be patched in this tick. */
    int64_t pass_number;     /* Older passes send their calls first. */

    /* A record that is to be written to the node, or is on its way there. */
    bool advancing;
    char *next_state; /* NULL removes it. */
    char *next_owner_uid;
    char *next_attempts; /* ANNOTATION_ATTEMPTS in the same patch. NULL leaves it. */
    struct deferred_event events[DEFERRED_EVENTS_MAX]; /* For when the watch shows the record. */
    size_t event_count;
    bool tainted_at_stale; /* ANNOTATION_TAINTED, or what a step keeps on the node, may be wrong. */

    char *message;
    char *note;   /* Of the Event that this phase began with, or NULL. */
    char *warned; /* The last warning given in this phase. */
    bool reported_due;
    bool abandoning; /* Undoing it has failed, and the engine was told to abandon such repairs. */
};

struct repair *repair_new(const struct repair_host *host, const char *node_name,
                          const char *node_uid);
void repair_free(struct repair *repair);

/* Takes in the record that the node now has, which may be NULL. */
void repair_load(struct repair *repair, struct engine_context *ctx, const char *text);

static inline bool repair_is_orphan_gc(const struct repair *repair)
{
    return repair->node_name[0] == '\0';
}

/* Whether what it waits for is something that a person must see to. */
static inline bool repair_is_blocked(const struct repair *repair)
{
    return string_equal(repair->warned, repair->message);
}

/* Whether it has a record, or one is on its way to the node. */
static inline bool repair_has_begun(const struct repair *repair)
{
    return repair->state.phase != NULL || repair->advancing;
}

/* Whether this turn has stopped at a call, so that the pass has not decided yet. */
static inline bool repair_awaits_call(const struct repair *repair)
{
    return request_cache_unsent(&repair->request_cache) != NULL;
}

/* The uid of the owner that it works for, or NULL. */
static inline const char *repair_works_for(const struct repair *repair)
{
    return repair->state.phase != NULL ? repair->state.owner_uid : repair->candidate_uid;
}

/* When its phase began. */
static inline int64_t repair_since_ms(const struct repair *repair)
{
    return repair->state.phase != NULL ? repair->state.since_ms : repair->claim.since_ms;
}

/* A field of the record, or "". It lasts for the turn. */
static inline const char *repair_field(const struct repair *repair, const char *name)
{
    return record_get(repair->state.fields, name, &repair->ctx->arena);
}

/* For how long a phase that `counts_pauses` has not been eligible. It survives a restart. */
int64_t repair_paused_ms(const struct repair *repair);

/* Whether nothing more is wanted: the node is gone, no longer the owner's or untainted; or it has
 * recovered, and by these fields needs no verifying. */
bool repair_is_released(const struct repair *repair, struct record fields);

/* Whether it is REPAIR_DONE, or someone has taken the taint off. */
bool repair_has_lost_taint(const struct repair *repair);

void repair_mark_status_stale(const struct repair *repair);

/* Tells the loop's observers, once in a phase, that the step may start. */
void repair_report_due(struct repair *repair, const struct step_type *step);

/* Starts a fresh pass at the next turn. */
void repair_wake(struct repair *repair);

/* Each of the following ends the pass. */

/* Says what is going on, for the owner's status, and looks again after `delay_ms`. */
void repair_requeue_after(struct repair *repair, int64_t delay_ms, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* The same for something that a person must see to, with a Warning Event the first time. */
void repair_warn(struct repair *repair, enum reason reason, int64_t delay_ms, const char *format,
                 ...) PRINTF_LIKE(4, 5);

#define repair_block(repair, ...) \
    repair_warn(repair, REASON_REPAIR_BLOCKED, POLL_LATER_MS, __VA_ARGS__)

/* Moves to another phase, by compare-and-swap on the node. Nothing more is done until the watch
 * shows it, so no act comes before its record. `fields` start as a copy of `state.fields`. */
void repair_advance(struct repair *repair, const char *phase, struct record fields);
void repair_advance_to(struct repair *repair, const char *phase);

/* The same for other fields in the same phase, which keeps its start, message and warning. */
void repair_amend(struct repair *repair, struct record fields);
void repair_amend_flag(struct repair *repair, const char *name, bool present);

/* The step has nothing left to undo, and the ladder takes over. See also step_end.h. */
void repair_end_step(struct repair *repair);

/* Removes the record. Not for steps. */
void repair_finish(struct repair *repair);

/* Forgets the record that this turn has decided on, and its Events. Not for steps. */
void repair_drop_advance(struct repair *repair);

/* Before repair_advance(): an Event to emit once the record is seen, and so only once. */
void repair_defer_event(struct repair *repair, enum reason reason, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Makes a write that outdates what this pass has read. Once it works a new pass begins. */
void repair_write(struct repair *repair, const struct dynamic_request *call);

/* These return false or NULL when the caller must return: the answer is still to come, or the
 * pass has ended. */

/* OUTCOME_DONE or OUTCOME_GONE. */
const struct response *repair_read(struct repair *repair, const struct dynamic_request *call);

/* Fills in the resource's plural, or NULL if its kind is not served. */
bool repair_discover(struct repair *repair, struct resource_ref *resource);

/* `*item` is NULL if there is none. */
bool repair_get(struct repair *repair, struct resource_ref resource, const char *name,
                const struct partial_object **item);

/* Only a whole list will do. */
bool repair_list(struct repair *repair, const struct dynamic_request *call,
                 struct partial_objects *items);

/* For find_orphans: a kind that is not served, or that we may not list, has no objects. */
bool repair_list_orphans(struct repair *gc, const struct dynamic_request *call,
                         struct partial_objects *items);

/* Whether the node is REPAIR_ELIGIBLE. */
bool repair_is_eligible(struct repair *repair);

/* For an eligible node: whether `after_ms` have passed since its taint. */
bool repair_is_due(struct repair *repair, int64_t after_ms, const char *what);

/* Ends the pass because this call has failed. */
void repair_fail(struct repair *repair, const struct dynamic_request *call,
                 const struct response *response);

/* Adds what each step wants of the node, given the record that it has or is about to have. */
void repair_patch_node(const struct repair *repair, struct patch_builder *builder);

/* For the reply to the repair's call. */
void repair_on_reply(struct repair *repair, struct engine_context *ctx, const struct reply *reply);

/* Those that its steps count against. The node must exist. */
const struct budget_set *repair_budgets(const struct repair *repair);

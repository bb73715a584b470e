/* One node's way through escalation, and the few moves that every stage is written in. */
#pragma once

#include "core/remediation/repair/errand.h"
#include "core/remediation/repair/records.h"
#include "core/remediation/tracker.h"

#define RETRY_AT_ONCE_MS 200
#define POLL_SOON_MS (2 * SECOND_MS)
#define POLL_LATER_MS (10 * SECOND_MS)
#define POLL_RARELY_MS MINUTE_MS

/* How the node stands with the policy that is repairing it. */
enum standing {
    STANDING_CLEAR,   /* It is tainted and matches, and nothing objects. */
    STANDING_UNSURE,  /* Its signal is out or just clearing, or a budget is 0. This may pass. */
    STANDING_STOPPED, /* A pause, veto, tripped guard or invalid spec. */
    STANDING_OVER,    /* It has recovered or is gone, or the policy is going. */
};

/* An Event that is owed once a record is seen on the node. */
struct tidings {
    const char *reason; /* NULL if none is. */
    bool warning;
    char *note;
};

struct job {
    struct remediation *remediation;
    char *node_name;
    char *node_uid;
    struct node_record *node; /* NULL once it is gone: then the record lives only here. */

    struct repair_record record; /* As the watch last showed it. */
    struct arena record_strings;
    bool record_is_unreadable;
    bool record_is_foreign; /* It came along with a copy of an earlier node. */
    char *candidate_uid;    /* In STAGE_WAITING: the policy that would start first, or NULL. */

    int64_t waiting_since_ms; /* When that policy's taint was added. */
    int64_t turn_key;         /* Its place in line to start. */
    bool swept;               /* Of a sweeper: it has looked since the policies last changed. */

    /* Worked out afresh for each turn. */
    struct step *step;
    struct tracker *tracker; /* NULL if the policy is gone. */
    enum standing standing;
    const char *objection; /* Why it is not STANDING_CLEAR. */
    bool has_room;         /* To begin escalating. */

    struct errand errand;
    bool acting;       /* The call in flight came from job_act(). */
    int64_t rested_ms; /* Both on the wall clock. INT64_MIN in the second asks for a fresh pass. */
    int64_t rest_until_ms;
    int64_t unsure_since_ms; /* TIME_NEVER while all is well. */
    int64_t behind_since_ms; /* Monotonic. Since when direct reads have been ahead of the cache. */

    /* A record that is to be written to the node, or is on its way there. */
    bool advancing;
    char *heir_uid;    /* The policy that it hands the node over to, or NULL. */
    char *next_record; /* NULL removes it. */
    struct tidings tidings;
    bool clock_stale; /* ANNOTATION_TAINTED might need mending. */
    bool wants_patch; /* For either of these, in this tick. */

    char *message;
    bool said_due; /* It has logged NOTICE_STEP_DUE in this stage. */
    bool gives_up; /* Undoing it has failed, and the engine was told to abandon such repairs. */
    char *warned;  /* The last warning given in this stage. */
};

struct job *job_new(struct remediation *remediation, const char *node_name, const char *node_uid);
void job_free(struct job *job);

/* Takes in the record that the node now has, which may be NULL. */
void job_load(struct job *job, struct step *step, const char *text);

static inline const struct policy *job_policy(const struct job *job)
{
    return tracker_policy(job->tracker);
}

/* A sweeper has no node. It works for the policy in `candidate_uid`. */
static inline bool job_is_sweeper(const struct job *job)
{
    return job->node_name[0] == '\0';
}

/* When its stage began. */
static inline int64_t job_since_ms(const struct job *job)
{
    return job->record.stage == STAGE_WAITING ? job->waiting_since_ms : job->record.since_ms;
}

/* Whether it is STANDING_OVER, or someone has taken the taint off. */
bool job_has_lost_taint(const struct job *job);

void job_mark_status_stale(const struct job *job);

/* Starts a fresh pass at the next turn. */
void job_wake(struct job *job);

/* Each of the following ends the pass. */

/* Says what is going on, for the policy's status, and looks again after `rest_ms`. */
void job_rest(struct job *job, int64_t rest_ms, const char *format, ...) PRINTF_LIKE(3, 4);

/* The same for something that a person must see to, with a Warning Event the first time. */
void job_warn(struct job *job, const char *reason, int64_t rest_ms, const char *format, ...)
    PRINTF_LIKE(4, 5);

#define job_block(job, ...) job_warn(job, "RepairBlocked", POLL_LATER_MS, __VA_ARGS__)

/* Moves to another record, by compare-and-swap on the node. Nothing more is done until the watch
 * shows it, so no act comes before its record. */
void job_advance(struct job *job, struct repair_record record);
void job_advance_to(struct job *job, enum stage stage);
void job_finish(struct job *job);

/* Before job_advance(): the Event to emit once the record is seen, and so only once. */
void job_promise(struct job *job, const char *reason, bool warning, const char *format, ...)
    PRINTF_LIKE(4, 5);

/* Makes a write that outdates what this pass has read. Once it works a new pass begins. */
void job_act(struct job *job, const struct call *call);

/* These return false or NULL when the caller must return: the answer is still to come, or the
 * pass has ended. */

/* OUTCOME_DONE or OUTCOME_GONE. */
const struct finding *job_need(struct job *job, const struct call *call);

/* Fills in the place's plural, or NULL if its kind is not served. */
bool job_discover(struct job *job, struct place *place);

/* `*item` is NULL if there is none. */
bool job_get(struct job *job, struct place place, const char *name, const struct item **item);

/* Only a whole list will do. */
bool job_list(struct job *job, const struct call *call, struct items *items);

/* Whether the node is STANDING_CLEAR. */
bool job_is_clear(struct job *job);

/* For a node that is clear: whether `after_ms` have passed since its taint. */
bool job_is_due(struct job *job, int64_t after_ms, const char *what);

/* Ends the pass because this call has failed. */
void job_fail(struct job *job, const struct call *call, const struct finding *finding);

/* Ignores a reply that is not to this job's call. */
void job_on_reply(struct job *job, struct step *step, const struct reply *reply);

/* Keeps a job for each node that has, or is about to have, a repair, and gives each its turn. */
#pragma once

#include "core/model/status.h"
#include "core/node/intent.h"
#include "core/remediation/repair/job.h"

/* Zeroed, it is ready. */
struct repairs {
    struct vector jobs; /* In order of node name. Sweepers have none, and come first. */
    struct map by_node; /* The jobs whose node exists. */
    struct instant due; /* When a job next needs a turn, by either clock. */
};

void repairs_fini(struct repairs *repairs);

/* For a node that is new, or whose record, taints or standing may have changed. */
void repairs_on_node(struct remediation *remediation, struct step *step, struct node_record *node);
void repairs_forget_node(struct remediation *remediation, const struct node_record *node);

/* After the policies' roles have been worked out afresh. */
void repairs_on_policies(struct remediation *remediation, struct step *step);

void repairs_on_reply(struct remediation *remediation, struct step *step,
                      const struct reply *reply);

/* Unless `may_act`, it only drops the passes under way, since their answers go stale. */
void repairs_tick(struct remediation *remediation, struct step *step, bool may_act);

/* A node whose records are to be written, or NULL. */
struct node_record *repairs_next(const struct remediation *remediation);

/* Adds the node's records to a patch that has its taints already. */
void repairs_intend(struct remediation *remediation, struct step *step,
                    const struct node_record *node, struct intent *intent);

/* Starts a job to undo what a sweep found, unless one is on it. */
void repairs_adopt(struct job *sweeper, const char *node_name, const struct repair_record *record);

/* The policy that the job works for, or NULL. */
struct tracker *repairs_tracker_of(const struct remediation *remediation, const struct job *job);

/* Whether anything that the policy began is still to be undone, or still to be looked for. */
bool repairs_are_open(const struct remediation *remediation, const struct tracker *tracker);

/* False while a call whose outcome is unknown might still land. */
bool repairs_are_quiet(const struct repairs *repairs, struct instant now);

/* NULL if the node has no job. */
const struct job *repairs_job_of(const struct remediation *remediation,
                                 const struct node_record *node);

/* Adds at most `limit` of the policy's repairs to its status. */
void repairs_describe(const struct remediation *remediation, const struct tracker *tracker,
                      size_t limit, struct arena *arena, struct status *status);

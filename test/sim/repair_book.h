/* What the aspects about repairs share: the depot, and a book of what the server has seen done. */
#pragma once

#include "core/remediation/repair/records.h"
#include "test/sim/aspect.h"
#include "test/support/depot.h"

#define REPAIR_TEMPLATE "template"

/* A direct read of a node that was answered. */
struct direct_read {
    const char *reader;
    struct node node;
    int64_t served_ms;
};

struct repair_book {
    struct depot depot;
    int64_t replicas; /* What the user wants. */

    struct {
        struct direct_read *items;
        size_t count;
    } reads;
    struct text_list served_records;  /* Those under which an object or a replica was made. */
    struct text_list spared;          /* The Machines that the last step down must not cost. */
    struct text_list machines_before; /* Both as of the last replica that was added. */
    const char *original;

    size_t evictions, remediations, replicas_added;
    size_t writes; /* Towards a kill point. */
};

/* Gives the world a depot with a template, and a Machine for each node that it has. */
void repair_book_open(struct world *world);

/* Its stage is STAGE_WAITING unless the node, which may be NULL, has a record of its own. */
struct repair_record repair_book_record(struct world *world, const struct node *node);
/* The record that a request writes to a node; NULL if it writes none. */
const char *repair_book_written(const struct request *request);
/* False unless the MachineDeployment says that it has an extra replica. */
bool repair_book_replacement(struct world *world, struct replacement_record *record);
/* NULL if there is none. */
const struct object *repair_book_policy(const struct memory_cluster *cluster, const char *uid);
const struct ware *repair_book_deployment(const struct world *world);

/* On Sick=True, with short timeouts and no step yet. */
struct policy *repair_policy_new(struct world *world, const char *key);
void repair_policy_apply(struct world *world, const char *name, const struct policy *policy);

/* Deletes every policy, and gives the operator time to undo its work. */
void repair_book_close(struct world *world);

/* After a long calm: no node that has recovered is under repair, and no passing step has lasted. */
void repair_judge_progress(struct world *world);

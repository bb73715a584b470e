/* What the checks about repairs share: the fake cluster, and a log of what the server has seen
 * done. */
#pragma once

#include "core/repair/steps/replacement_state.h"
#include "test/sim/check.h"
#include "test/support/fake_objects.h"

#define REPAIR_TEMPLATE "template"

#define ANNOTATION_NODE_UID ANNOTATION_PREFIX "node-uid"

/* The checks read a node's record by their own list of phases, not by the steps' tables. */
enum record_phase {
    PHASE_WAITING,
    PHASE_DRAINING,
    PHASE_DRAINED,
    PHASE_REQUESTING,
    PHASE_REQUESTED,
    PHASE_WITHDRAWING,
    PHASE_SCALING,
    PHASE_PROVISIONING,
    PHASE_VACATING,
    PHASE_RETIRING,
    PHASE_REPLACED,
    PHASE_REVERTING,
    PHASE_COOLING,
    PHASE_FAILED,
    PHASE_STRANDED,
    PHASE_EMPTYING,
    PHASE_DELETING,
    PHASE_REBOOTING,
    PHASE_RECALLING,
    PHASE_PENDING,
    PHASE_RECOVERING,
    PHASE_VERIFYING,
    PHASE_VERIFIED,
    PHASE_COUNT,
};

struct repair_record {
    const char *node_uid;
    const char *policy_uid;
    enum record_phase phase;
    int64_t since_ms;
};

const char *record_phase_name(enum record_phase phase);
bool repair_record_parse(const char *text, struct arena *arena, struct repair_record *record);

/* A direct read of a node that was answered. */
struct direct_read {
    const char *reader;
    struct node node;
    int64_t served_ms;
};

struct repair_log {
    struct fake_objects fake;
    int64_t replicas; /* What the user wants. */

    struct {
        struct direct_read *items;
        size_t count;
    } reads;
    struct string_list acted_records;   /* Those under which an object or a replica was made. */
    struct string_list spared;          /* The Machines that the last scale-down must not cost. */
    struct string_list machines_before; /* Both as of the last replica that was added. */
    const char *original;

    struct string_list attempts; /* The step and the node's uid, for each that was carried out. */
    struct string_list changed_nodes; /* The uids of those that have had a machine step. */

    size_t evictions, reboots, remediations, replicas_added;
    size_t writes; /* Towards a kill point. */
};

/* Gives the world a fake cluster with a template, and a Machine for each node that it has. */
void repair_log_open(struct world *world);

/* Its phase is PHASE_WAITING unless the node, which may be NULL, has a record of its own. */
struct repair_record repair_log_record(struct world *world, const struct node *node);
/* Whether it is a call with this verb on this kind. */
bool request_is_call(const struct request *request, enum verb verb, enum fake_kind kind);
/* The record that a request writes to a node; NULL if it writes none. */
const char *repair_log_written(const struct request *request);
/* False unless the MachineDeployment says that it has an extra replica. */
bool repair_log_replacement(struct world *world, struct replacement_state *record);
/* NULL if there is none. */
const struct object *repair_log_policy(const struct memory_cluster *cluster, const char *uid);
const struct fake_object *repair_log_deployment(const struct world *world);

/* Fails the run at one more than any policy allows. No run lasts a day. */
void repair_log_count_attempt(struct world *world, const char *step, const char *node_uid);
void repair_log_forget_attempt(struct world *world, const char *step, const char *node_uid);

/* On Sick=True, with short timeouts and no step yet. */
struct policy *repair_policy_new(struct world *world, const char *key);
void repair_policy_apply(struct world *world, const char *name, const struct policy *policy);

/* Deletes every policy, and gives the operator time to undo its work. */
void repair_log_close(struct world *world);

/* Once settled: no node that has recovered is under repair, and no passing step has lasted. */
void repair_judge_progress(struct world *world);

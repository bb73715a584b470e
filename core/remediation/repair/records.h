/* What escalation keeps in annotations, so that a restart neither repeats nor loses a step.
 *
 * Each record is "v1" and then ";field=value" pairs, with times in milliseconds since 1970. Each
 * names a node's uid, since a name can come back on another machine. */
#pragma once

#include "core/model/annotations.h"
#include "core/model/node.h"

/* On a remediation object: the uid of the node that it is for. */
#define ANNOTATION_NODE_UID ANNOTATION_PREFIX "node-uid"

/* On a MachineDeployment that has an extra replica: the record, and a label to find it by. */
#define ANNOTATION_REPLACEMENT ANNOTATION_PREFIX "replacement"
#define LABEL_REPLACING ANNOTATION_PREFIX "replacing"

/* DESIGN.md has the diagram. */
enum stage {
    STAGE_WAITING, /* There is no record. */
    STAGE_DRAINING,
    STAGE_DRAINED,
    STAGE_REQUESTING,
    STAGE_REQUESTED,
    STAGE_WITHDRAWING,
    STAGE_SCALING,
    STAGE_PROVISIONING,
    STAGE_VACATING,
    STAGE_RETIRING,
    STAGE_REPLACED,
    STAGE_REVERTING,
    STAGE_COOLING,
    STAGE_FAILED,
    STAGE_COUNT,
};

const char *stage_name(enum stage stage);

/* In ANNOTATION_REPAIR. Strings that a stage does not use are "". */
struct repair_record {
    const char *node_uid;
    const char *policy_uid;
    enum stage stage;
    int64_t since_ms;
    int64_t failures; /* Replacements that never became healthy. */
    int64_t pause_ms; /* How long STAGE_COOLING lasts. */

    /* The template or the MachineDeployment, so that editing the policy strands nothing. */
    const char *api_version;
    const char *kind;
    const char *namespace;
    const char *name;
};

/* A record of STAGE_WAITING. */
struct repair_record repair_record_blank(const char *node_uid);
MUST_USE bool repair_record_parse(const char *text, struct arena *arena,
                                  struct repair_record *record);
const char *repair_record_format(const struct repair_record *record, struct arena *arena);

/* Whether this policy's remediation object for the node may exist, which keeps its taint on. */
bool node_has_remediation_out(const struct node *node, const char *policy_uid);

/* In ANNOTATION_REPLACEMENT. */
struct replacement_record {
    const char *node_name;
    const char *node_uid;
    const char *policy_uid;
    const char *old_machine;
    int64_t replicas; /* With the extra one. */
    int64_t since_ms;
    struct text_list machines_before;
};

MUST_USE bool replacement_record_parse(const char *text, struct arena *arena,
                                       struct replacement_record *record);
const char *replacement_record_format(const struct replacement_record *record, struct arena *arena);

/* From ANNOTATION_TAINTED: when the taint with this key was added, or TIME_UNSET. */
int64_t taint_clock_read(const struct node *node, const char *key);

/* The annotation for these keys and times, which must not be empty. */
struct taint_time {
    const char *key;
    int64_t added_ms;
};
const char *taint_clock_format(const char *node_uid, const struct taint_time *times, size_t count,
                               struct arena *arena);

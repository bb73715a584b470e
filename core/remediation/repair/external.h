/* Hands a node to another operator, by the medik8s remediation-template protocol. */
#pragma once

#include "core/remediation/repair/job.h"

/* Checks that a request could be made, and then moves to STAGE_REQUESTING. */
void external_begin(struct job *job);

/* One for each stage. */
void external_request(struct job *job);
void external_await(struct job *job);
void external_withdraw(struct job *job);

/* A record of this stage that names the policy's template. */
struct repair_record external_record(const struct job *job, enum stage stage);

/* Where the objects made from the record's template are. False if the caller must return;
 * `plural` is NULL if the kind is not served. */
bool external_locate(struct job *job, const struct repair_record *record, struct place *place);

/* The uid of the node that this policy made the object for, or NULL if it is another's. */
const char *external_node_uid(const struct item *object, const char *policy_uid);

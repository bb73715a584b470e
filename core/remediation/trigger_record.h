/* The annotation that lets first sight, flapping and latches outlast a restart. It holds only what
 * cannot be worked out from the node, so most nodes never get one.
 *
 * It is a record with the node's uid, and for each policy these fields, each after its taint's key
 * and a colon: `spec`, a hash of the triggers; `matched`; `since.N`, for entry N, or `cleared`,
 * each the start of a wait and the transition time that it was seen with; `patterns` and `entries`,
 * as sets of bits; `boot` and `fault`; `flaps` and `flapping`. */
#pragma once

#include "core/repair/record.h"
#include "core/trigger/debounce.h"

/* Whether the node's annotation has anything for this policy. */
bool trigger_record_mentions(const struct node *node, const struct policy *policy);

/* Before the first observation it restores everything. Later it adds only latches that another
 * leader may have seen. */
void trigger_record_read(const struct node *node, const struct policy *policy,
                         struct debounce_state *debounce);

/* Adds the policy's fields, if it has any. `tainted` is as the node will be. */
void trigger_record_write(struct record *record, const struct node *node,
                          const struct policy *policy, struct debounce_state *debounce,
                          const struct trigger_result *result, bool tainted, struct arena *arena);

/* Adds the policy's fields as the node has them, for a policy that cannot judge them now. */
void trigger_record_keep(struct record *record, const struct node *node,
                         const struct policy *policy, struct arena *arena);

/* Whether a repair may go on, and for a node that has none, whose would come first. */
#pragma once

#include "core/remediation/repair/job.h"

/* How a node stands with one policy. Either may be NULL, for one that is gone. */
enum standing standing_of(const struct remediation *remediation, const struct tracker *tracker,
                          const struct node_record *node, const char **objection);

/* When the policy's first step past the taint is due. The node must be tainted. */
int64_t standing_first_due_ms(const struct episode *episode);

/* Of the escalating policies whose taint is on the node: a clear one before any other, then the
 * one due first. With `must_repair`, only those that go further than a drain. May be NULL. */
struct tracker *standing_candidate(const struct remediation *remediation,
                                   const struct node_record *node, bool must_repair);

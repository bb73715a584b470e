/* When each escalating policy's taint was added, which is what every `after` runs from. */
#pragma once

#include "core/node/intent.h"
#include "core/remediation/tracker.h"

/* As recorded on the node, or else as first seen. The node must be tainted. */
int64_t episode_tainted_since_ms(const struct episode *episode);

/* Adds to the patch whatever makes the node's record agree with the taints that it will have. */
void taint_clock_intend(const struct vector *trackers, const struct node_record *record,
                        int64_t now_ms, struct intent *intent);

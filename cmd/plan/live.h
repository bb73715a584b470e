/* One look at a real cluster, which is sent nothing but reads. */
#pragma once

#include "adapters/kube/client.h"
#include "adapters/memory/cluster.h"

/* Copies it underneath what `cluster` already holds: a node that is there stays as it is, and an
 * object that is there keeps its spec, but takes the live one's identity, age and status.
 * `incomplete` is cleared for each kind that was listed whole. */
MUST_USE bool plan_live_read(struct kube_client *client, struct memory_cluster *cluster,
                             bool incomplete[KIND_COUNT], struct error *error);

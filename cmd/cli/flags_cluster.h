/* --kubeconfig and --context, for every command that reaches a cluster. */
#pragma once

#include "adapters/kube/client.h"
#include "cmd/cli/flags.h"

/* Fills a struct kube_source. */
extern const struct flag CLUSTER_FLAGS[];

/* Fills a const char *. */
extern const struct flag MANAGEMENT_FLAGS[];

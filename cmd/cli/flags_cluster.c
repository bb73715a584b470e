#include "cmd/cli/flags_cluster.h"

const struct flag CLUSTER_FLAGS[] = {
    {.name = "kubeconfig",
     .offset = offsetof(struct kube_source, kubeconfig),
     .placeholder = "FILE",
     .help = "How to reach the cluster. Without it: the files in $KUBECONFIG, then the pod's "
             "service account, then ~/.kube/config."},
    {.name = "context",
     .offset = offsetof(struct kube_source, context),
     .placeholder = "NAME",
     .help = "The kubeconfig's context to use, in place of its current one."},
    {0},
};

const struct flag MANAGEMENT_FLAGS[] = {
    {.name = "management-kubeconfig",
     .placeholder = "FILE",
     .help = "How to reach Cluster API's Machines, if they are in another cluster."},
    {0},
};

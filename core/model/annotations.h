/* The annotations that mean something to us. */
#pragma once

#define ANNOTATION_PREFIX "warden.scality.com/"

/* "true" on either stops every policy from acting on the node. */
#define ANNOTATION_VETO ANNOTATION_PREFIX "do-not-repair"
#define ANNOTATION_KARPENTER_VETO "karpenter.sh/do-not-repair"

/* kured is rebooting the node. */
#define ANNOTATION_KURED_REBOOT "weave.works/kured-reboot-in-progress"

/* Set only to move a node's version, and removed on sight whatever its value. */
#define ANNOTATION_SETTLE ANNOTATION_PREFIX "settle"

/* The keys that NodeConfigs have set on the node, with their earlier values. */
#define ANNOTATION_OWNERSHIP ANNOTATION_PREFIX "node-config"

/* Our records of escalation: when each taint was added, and how far a repair has come. */
#define ANNOTATION_TAINTED ANNOTATION_PREFIX "tainted"
#define ANNOTATION_REPAIR ANNOTATION_PREFIX "repair"

/* Which of the cordon and the load-balancer label a drain has set, and so is to undo. */
#define ANNOTATION_CORDONED ANNOTATION_PREFIX "cordoned"

/* The policies' memory of a node's faults. See core/remediation/trigger_record.h. */
#define ANNOTATION_TRIGGERS ANNOTATION_PREFIX "triggers"

/* Set by a person: the policies and maintenances, with commas between, that are to let the node go
 * and to ignore its present fault. */
#define ANNOTATION_RELEASED ANNOTATION_PREFIX "released"

/* On a node while it has a policy's NoExecute taint. The operator's own pods tolerate every such
 * taint, so that they can always remove one, and avoid the node by this label. */
#define LABEL_TAINTED ANNOTATION_PREFIX "tainted"

/* The machine steps that a node has had in the last day, which outlives its repairs. */
#define ANNOTATION_ATTEMPTS ANNOTATION_PREFIX "attempts"

/* "v1;boot=ID" asks the node's agent to reboot it, if that is still its bootID. */
#define ANNOTATION_REBOOT ANNOTATION_PREFIX "reboot"

#define CLUSTER_API_PREFIX "cluster.x-k8s.io/"
#define ANNOTATION_MACHINE CLUSTER_API_PREFIX "machine"
#define ANNOTATION_MACHINE_NAMESPACE CLUSTER_API_PREFIX "cluster-namespace"

/* On pods. The last is a label. */
#define ANNOTATION_MIRROR_POD "kubernetes.io/config.mirror"
#define ANNOTATION_SAFE_TO_EVICT "cluster-autoscaler.kubernetes.io/safe-to-evict"
#define ANNOTATION_SAFE_VOLUMES ANNOTATION_SAFE_TO_EVICT "-local-volumes"
#define ANNOTATION_DO_NOT_DISRUPT "karpenter.sh/do-not-disrupt"
#define LABEL_DRAIN CLUSTER_API_PREFIX "drain"

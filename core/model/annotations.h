/* The node annotations that mean something to us. */
#pragma once

#define ANNOTATION_PREFIX "warden.scality.com/"

/* "true" on either keeps every policy's hands off the node. */
#define ANNOTATION_VETO ANNOTATION_PREFIX "do-not-repair"
#define ANNOTATION_KARPENTER_VETO "karpenter.sh/do-not-repair"

/* Set only to move a node's version, and removed on sight whatever its value. */
#define ANNOTATION_SETTLE ANNOTATION_PREFIX "settle"

# Stands in for nodeselector-enforcer, in three policies: every pod's selector becomes one `purpose`
# label, whatever the pod asked for. Label the nodes first. Needs deploy/components/placement.
apiVersion: warden.scality.com/v1alpha1
kind: PodPlacementPolicy
metadata:
  name: purpose-system
spec:
  match:
    namespaceNamePatterns: [kube-system, istio-system, ingress] # kube-system needs its exact name.
  priority: 2
  nodeSelector:
    remove: ["*"]
    enforce: {purpose: system-processes}
  daemonSets: Skip # The network plugin and its like stay on every node.
---
apiVersion: warden.scality.com/v1alpha1
kind: PodPlacementPolicy
metadata:
  name: purpose-production
spec:
  match:
    namespaceNamePatterns: ['prod-.*']
  priority: 1
  nodeSelector:
    remove: ["*"]
    enforce: {purpose: production}
---
# Without `match` it takes every other namespace that is not labelled fail-open.
apiVersion: warden.scality.com/v1alpha1
kind: PodPlacementPolicy
metadata:
  name: purpose-non-production
spec:
  nodeSelector:
    remove: ["*"]
    enforce: {purpose: non-production}
  daemonSets: Skip # The network plugin may have a namespace of its own.

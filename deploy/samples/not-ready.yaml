# Needs no detector. Kubernetes lets pods back the moment a node is Ready again; this keeps a node
# that was away for five minutes on probation for ten more.
apiVersion: warden.scality.com/v1alpha1
kind: NodeRemediationPolicy
metadata:
  name: not-ready
spec:
  condition:
    type: Ready
    statuses: ["False", Unknown] # Going from one to the other is not recovery.
  debounce: {enter: 5m, exit: 10m}
  guard: {maxAffectedPercent: 50}
  remediations:
    taint: {key: example.com/probation, effect: PreferNoSchedule}

# Keeps new pods off a node whose filesystem keeps failing, and then moves its pods away.
# It needs the component `drain`.
apiVersion: warden.scality.com/v1alpha1
kind: NodeRemediationPolicy
metadata:
  name: corrupt-overlay
spec:
  condition:
    type: CorruptDockerOverlay2 # From node-problem-detector.
  # With a step past the taint, the guard is 20% or one node, and the budget 10%, unless set.
  remediations:
    taint:
      key: example.com/corrupt-overlay
      effect: NoSchedule # NoExecute would evict first, and ignore PodDisruptionBudgets.
    drain:
      after: 5m
      timeout: 30m
      onTimeout: Hold # Never overrides a PodDisruptionBudget. Delete does, at the timeout.

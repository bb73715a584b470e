# node-problem-detector sets KernelDeadlock when the kernel logs a hung container runtime. Nothing
# on such a node can be trusted to make progress, so its pods are evicted.
apiVersion: warden.scality.com/v1alpha1
kind: NodeRemediationPolicy
metadata:
  name: kernel-deadlock
spec:
  condition:
    type: KernelDeadlock
  debounce:
    enter: 2m
    exit: 5m # After a reboot, let the node prove itself before pods return.
  guard:
    # NoExecute ignores PodDisruptionBudgets, so always give it a guard.
    maxAffectedPercent: 20
    alwaysAllowNodes: 1 # One node of three is 33%, and should still be handled.
  priority: 50 # Goes ahead of milder faults when nodes wait for a budget.
  remediations:
    taint: {key: example.com/kernel-deadlock, effect: NoExecute}

# Reboots the nodes of one pool, one at a time, within the budgets that faults use.
# It needs the components `drain`, `agent` and `agent-reboot`.
apiVersion: warden.scality.com/v1alpha1
kind: NodeMaintenance
metadata:
  name: new-kernel
spec:
  nodeSelector:
    matchLabels:
      example.com/reboot: wanted
  reason: new kernel
  action: Reboot
  drain:
    timeout: 30m
  verify: 10m

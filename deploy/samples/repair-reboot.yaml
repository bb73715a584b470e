# Drains a node whose kubelet keeps restarting, and then has a medik8s remediator reboot it.
# It needs the components `drain` and `external`, and the remediator.
apiVersion: warden.scality.com/v1alpha1
kind: NodeRemediationPolicy
metadata:
  name: kubelet-restarts
spec:
  condition:
    type: FrequentKubeletRestart # From node-problem-detector.
  remediations:
    taint:
      key: example.com/kubelet-restarts
      effect: NoSchedule
    drain:
      timeout: 10m
      onTimeout: Delete # Otherwise a blocked drain puts the reboot off for ever.
    external:
      after: 10m # From the taint. The request also waits for the drain.
      templateRef:
        apiVersion: self-node-remediation.medik8s.io/v1alpha1
        kind: SelfNodeRemediationTemplate
        namespace: medik8s # Where the remediator is installed.
        name: self-node-remediation-automatic-strategy-template

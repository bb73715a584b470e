# Reboots the drained node. Needs the component `agent-reboot`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../base]
patches:
  - path: steps.yaml
    target: {kind: NodeRemediationPolicy, name: agent-machine|agent-services|agent-pod-network}

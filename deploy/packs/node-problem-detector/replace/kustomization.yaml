# Adds a Machine, and drains and removes the original once the new node is healthy. Needs the
# component `replace`, and nodes from a Cluster API MachineDeployment. Others are only drained.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../base]
patches:
  - path: steps.yaml
    target: {kind: NodeRemediationPolicy, name: npd-kernel|npd-services}

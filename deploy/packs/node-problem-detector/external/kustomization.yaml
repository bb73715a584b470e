# Has a medik8s remediator reboot the drained node. Needs the component `external`, and Self Node
# Remediation in the namespace medik8s.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../base]
patches:
  - path: steps.yaml
    target: {kind: NodeRemediationPolicy, name: npd-kernel|npd-services}

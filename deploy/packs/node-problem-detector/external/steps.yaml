apiVersion: warden.scality.com/v1alpha1
kind: NodeRemediationPolicy
metadata:
  name: each-target # See kustomization.yaml.
spec:
  remediations:
    external:
      templateRef:
        apiVersion: self-node-remediation.medik8s.io/v1alpha1
        kind: SelfNodeRemediationTemplate
        namespace: medik8s
        name: self-node-remediation-automatic-strategy-template

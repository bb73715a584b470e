apiVersion: warden.scality.com/v1alpha1
kind: NodeRemediationPolicy
metadata:
  name: each-target # See kustomization.yaml.
spec:
  remediations:
    replace: {strategy: SurgeFirst}

# The rights that a policy's drain needs. A policy with replace needs them too.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - rbac.yaml

# Lets policies use any remediator that follows the medik8s protocol.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - rbac.yaml

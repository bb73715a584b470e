# Puts PodPlacementPolicies into effect. From then on most namespaces can start no pod while the
# operator is down: see docs/placement.md first.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - rbac.yaml
  - webhooks.yaml

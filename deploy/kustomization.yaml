# Everything that node-warden needs: `kubectl apply -k deploy`. To set the image or to add a part
# of components/, use `make deploy IMG=... COMPONENTS=...` or an overlay of your own.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs:
      app.kubernetes.io/name: node-warden
resources:
  # BEGIN make generate: CRDs
  - crds/noderemediationpolicies.yaml
  - crds/noderemediationbudgets.yaml
  - crds/nodeconfigs.yaml
  - crds/podplacementpolicies.yaml
  - crds/nodemaintenances.yaml
  - crds/noderepairs.yaml
  # END make generate
  - base/namespace.yaml
  - base/rbac.yaml
  - base/rbac-certificate.yaml
  - base/user-roles.yaml
  - base/deployment.yaml
  - base/services.yaml
  - base/webhooks.yaml
  - base/kubelet-restriction.yaml
configurations:
  - base/namespace-fields.yaml

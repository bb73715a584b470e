# Health checks, as a patch for Argo CD's ConfigMap:
#   kubectl -n argocd patch configmap argocd-cm --patch "$(kubectl kustomize deploy/argocd)"
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
configMapGenerator:
  - name: argocd-cm
    options: {disableNameSuffixHash: true}
    files:
      # BEGIN make generate: health checks
      - resource.customizations.health.warden.scality.com_NodeRemediationPolicy=health.lua
      - resource.customizations.health.warden.scality.com_NodeRemediationBudget=health.lua
      - resource.customizations.health.config.snappcloud.io_NodeConfig=health.lua
      - resource.customizations.health.warden.scality.com_PodPlacementPolicy=health.lua
      - resource.customizations.health.warden.scality.com_NodeMaintenance=health.lua
      # END make generate

# Deletes the drained node's NodeClaim or Machine. Needs the component `replace`, and nodes from
# Karpenter or Cluster API. Others are only drained.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../base]
patches:
  - path: steps.yaml
    target: {kind: NodeRemediationPolicy, name: eks-gpu|eks-node}

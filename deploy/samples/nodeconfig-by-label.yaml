# A default for every Linux node, and an exception that wins where both match.
apiVersion: config.snappcloud.io/v1alpha1
kind: NodeConfig
metadata:
  name: standard-tier
spec:
  match:
    nodeSelector:
      matchLabels: {kubernetes.io/os: linux}
  merge:
    labels: {example.com/tier: standard}
  onDelete: Keep # Workloads select on this label, so it outlives the config.
---
apiVersion: config.snappcloud.io/v1alpha1
kind: NodeConfig
metadata:
  name: gpu-tier
spec:
  match:
    nodeSelector:
      matchExpressions:
        - {key: example.com/gpu, operator: Exists}
  priority: 10 # On these nodes standard-tier reports a Conflict, and stays Ready.
  merge:
    labels: {example.com/tier: gpu}
    taints:
      - {key: example.com/gpu, effect: NoSchedule}

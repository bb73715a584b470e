# Keeps the pods of production namespaces in their pool, and stops them from tolerating anything
# else, a remediation taint included. Needs deploy/components/placement.
apiVersion: warden.scality.com/v1alpha1
kind: PodPlacementPolicy
metadata:
  name: production
spec:
  match:
    namespaceNamePatterns: ['prod-.*']
  priority: 10
  mode: Enforce # Try Warn first: it changes and denies nothing, and kubectl prints the warnings.
  nodeSelector:
    default: {disk: ssd} # Added where the pod has no such key.
    enforce: {purpose: production} # Set, whatever the pod says.
    allowed: # Any other pair is denied, in required node affinity too.
      disk: [ssd, nvme]
      topology.kubernetes.io/zone: ["*"]
  tolerations:
    default:
      - {key: pool, operator: Equal, value: prod, effect: NoSchedule}
    allowed: [] # Only the default above, and what Kubernetes adds to every pod.

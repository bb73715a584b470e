# Each remediator ships a ClusterRole with this label, for its own kinds.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: node-warden-external
aggregationRule:
  clusterRoleSelectors:
    - matchLabels:
        rbac.ext-remediation/aggregate-to-ext-remediation: "true"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: node-warden-external
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: node-warden-external}
subjects:
  - {kind: ServiceAccount, name: node-warden, namespace: node-warden-system}

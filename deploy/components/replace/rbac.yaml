# With --management-kubeconfig, grant this role to that identity in the management cluster instead.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: node-warden-replace
rules:
  # It deletes no Machine itself: it marks one and lowers the replicas.
  - apiGroups: [cluster.x-k8s.io]
    resources: [machines, machinedeployments]
    verbs: [get, list, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: node-warden-replace
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: node-warden-replace}
subjects:
  - {kind: ServiceAccount, name: node-warden, namespace: node-warden-system}

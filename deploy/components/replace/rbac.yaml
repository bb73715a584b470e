# With --management-kubeconfig, grant the first four rules to that identity in the management cluster.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: node-warden-replace
rules:
  # SurgeFirst marks a Machine and lowers the replicas. Only DeleteFirst deletes one.
  - apiGroups: [cluster.x-k8s.io]
    resources: [machines]
    verbs: [get, list, patch, delete]
  - apiGroups: [cluster.x-k8s.io]
    resources: [machinedeployments]
    verbs: [get, list, patch]
  # With several MachineSets, the operator lowers the one that holds the Machine to go.
  - apiGroups: [cluster.x-k8s.io]
    resources: [machinesets]
    verbs: [list, patch]
  # To read whether a Cluster is paused, and to set the replicas in a ClusterClass topology.
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters]
    verbs: [get, patch]
  - apiGroups: [karpenter.sh]
    resources: [nodeclaims]
    verbs: [list, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: node-warden-replace
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: node-warden-replace}
subjects:
  - {kind: ServiceAccount, name: node-warden, namespace: node-warden-system}

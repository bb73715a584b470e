apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: node-warden-drain
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, delete] # Pods are deleted only under `onTimeout: Delete`.
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  - apiGroups: [""]
    resources: [nodes/status]
    verbs: [patch] # For three conditions. See restriction.yaml.
  - apiGroups: [storage.k8s.io]
    resources: [volumeattachments]
    verbs: [list] # To wait until the evicted pods' volumes have detached.
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get] # To tell which volumes belong to pods that stay.
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list] # For pods that tolerate the taint and come back.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: node-warden-drain
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: node-warden-drain}
subjects:
  - {kind: ServiceAccount, name: node-warden, namespace: node-warden-system}

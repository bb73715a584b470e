# What the operator may do. It reads through list and watch, so it needs no `get` on what it caches.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: node-warden
  namespace: node-warden-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: node-warden
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch, patch]
  # It patches an object, as opposed to its status, only to set a finalizer.
  # BEGIN make generate: watched kinds
  - apiGroups: [warden.scality.com]
    resources: [noderemediationpolicies]
    verbs: [list, watch, patch]
  - apiGroups: [warden.scality.com]
    resources: [noderemediationpolicies/status]
    verbs: [patch]
  - apiGroups: [warden.scality.com]
    resources: [noderemediationbudgets]
    verbs: [list, watch]
  - apiGroups: [warden.scality.com]
    resources: [noderemediationbudgets/status]
    verbs: [patch]
  - apiGroups: [config.snappcloud.io]
    resources: [nodeconfigs]
    verbs: [list, watch, patch]
  - apiGroups: [config.snappcloud.io]
    resources: [nodeconfigs/status]
    verbs: [patch]
  - apiGroups: [warden.scality.com]
    resources: [podplacementpolicies]
    verbs: [list, watch]
  - apiGroups: [warden.scality.com]
    resources: [podplacementpolicies/status]
    verbs: [patch]
  - apiGroups: [warden.scality.com]
    resources: [nodemaintenances]
    verbs: [list, watch, patch]
  - apiGroups: [warden.scality.com]
    resources: [nodemaintenances/status]
    verbs: [patch]
  # END make generate
  - apiGroups: [warden.scality.com]
    resources: [noderepairs]
    verbs: [get, list, create, patch, delete] # The history, which it prunes and never watches.
  # Kubernetes keeps the Events of cluster-scoped objects in `default`. A Role there would be moved
  # away by an overlay's `namespace:`.
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
  # To check who scrapes /metrics.
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: node-warden
  labels:
    app.kubernetes.io/component: operator-binding
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: node-warden}
subjects:
  - {kind: ServiceAccount, name: node-warden, namespace: node-warden-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: node-warden-leader-election
  namespace: node-warden-system
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create] # RBAC cannot limit this verb to a name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [595ed9ad.scality.com]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: node-warden-leader-election
  namespace: node-warden-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: node-warden-leader-election}
subjects:
  - {kind: ServiceAccount, name: node-warden, namespace: node-warden-system}

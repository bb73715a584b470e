# Roles for you to bind. None is aggregated into `edit` or `admin`: whoever can write a policy can
# evict every pod in the cluster.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: node-warden-viewer
rules:
  # BEGIN make generate: viewer
  - apiGroups: [warden.scality.com]
    resources: [noderemediationpolicies]
    verbs: [get, list, watch]
  - apiGroups: [warden.scality.com]
    resources: [noderemediationbudgets]
    verbs: [get, list, watch]
  - apiGroups: [config.snappcloud.io]
    resources: [nodeconfigs]
    verbs: [get, list, watch]
  - apiGroups: [warden.scality.com]
    resources: [podplacementpolicies]
    verbs: [get, list, watch]
  - apiGroups: [warden.scality.com]
    resources: [nodemaintenances]
    verbs: [get, list, watch]
  - apiGroups: [warden.scality.com]
    resources: [noderepairs]
    verbs: [get, list, watch]
  # END make generate
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: node-warden-editor
rules:
  # A status is patched to resume after a failure. Only the operator writes NodeRepairs.
  # BEGIN make generate: editor
  - apiGroups: [warden.scality.com]
    resources: [noderemediationpolicies]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [warden.scality.com]
    resources: [noderemediationpolicies/status]
    verbs: [patch]
  - apiGroups: [warden.scality.com]
    resources: [noderemediationbudgets]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [config.snappcloud.io]
    resources: [nodeconfigs]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [warden.scality.com]
    resources: [podplacementpolicies]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [warden.scality.com]
    resources: [nodemaintenances]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [warden.scality.com]
    resources: [nodemaintenances/status]
    verbs: [patch]
  - apiGroups: [warden.scality.com]
    resources: [noderepairs]
    verbs: [get, list, watch]
  # END make generate
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: node-warden-metrics-reader
rules:
  # The operator takes this in place of /metrics, which would open the API server's metrics too.
  - nonResourceURLs: [/node-warden/metrics]
    verbs: [get]

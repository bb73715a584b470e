apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: node-warden-placement
  labels:
    app.kubernetes.io/name: node-warden
rules:
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: node-warden-placement
  labels:
    app.kubernetes.io/name: node-warden
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: node-warden-placement}
subjects:
  - {kind: ServiceAccount, name: node-warden, namespace: node-warden-system}
---
# To fill in caBundle. The cert-manager component removes this right.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: node-warden-certificate-placement
  labels:
    app.kubernetes.io/name: node-warden
rules:
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [node-warden-placement]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: node-warden-certificate-placement
  labels:
    app.kubernetes.io/name: node-warden
roleRef:
  {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: node-warden-certificate-placement}
subjects:
  - {kind: ServiceAccount, name: node-warden, namespace: node-warden-system}

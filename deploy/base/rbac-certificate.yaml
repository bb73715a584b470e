# For --webhook-cert-secret: the operator keeps its own certificate in a Secret, and tells the API
# server to trust it. The cert-manager component removes these rights.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: node-warden-certificate
  namespace: node-warden-system
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create] # RBAC cannot limit this verb to a name.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [node-warden-webhook-cert]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: node-warden-certificate
  namespace: node-warden-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: node-warden-certificate}
subjects:
  - {kind: ServiceAccount, name: node-warden, namespace: node-warden-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: node-warden-certificate
rules:
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [node-warden]
    verbs: [get, patch]
  # It looks out for the placement component's. A 404 keeps the audit log quieter than a 403.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [node-warden-placement]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: node-warden-certificate
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: node-warden-certificate}
subjects:
  - {kind: ServiceAccount, name: node-warden, namespace: node-warden-system}

# The operator trusts the node annotations under warden.scality.com/: its own records, and the
# veto. A kubelet may otherwise write any annotation of its node, through the status too.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: node-warden-annotations
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - operations: [CREATE, UPDATE]
        apiGroups: [""]
        apiVersions: [v1]
        resources: [nodes, nodes/status]
  matchConditions:
    - name: from-a-kubelet
      expression: has(request.userInfo.groups) && 'system:nodes' in request.userInfo.groups
  variables:
    - name: before
      expression: >-
        oldObject != null && has(oldObject.metadata.annotations) ? oldObject.metadata.annotations : {}
    - name: after
      expression: >-
        has(object.metadata.annotations) ? object.metadata.annotations : {}
  validations:
    - expression: >-
        variables.after.all(key, !key.startsWith('warden.scality.com/') ||
          (key in variables.before && variables.before[key] == variables.after[key]))
      message: a kubelet may not set or change an annotation under warden.scality.com/
      reason: Forbidden
    - expression: >-
        variables.before.all(key, !key.startsWith('warden.scality.com/') || key in variables.after)
      message: a kubelet may not remove an annotation under warden.scality.com/
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: node-warden-annotations
spec:
  policyName: node-warden-annotations
  validationActions: [Deny]

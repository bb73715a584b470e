# Each hook is listed three times, since a failure policy belongs to a webhook and not to a
# namespace: closed for most, and open for kube-system and for namespaces labelled fail-open. The
# operator's own namespace is in none, so it can always start. A change that leaves the spec alone,
# such as a finalizer's, never waits for the operator. The operator fills in caBundle.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: node-warden-placement
  labels:
    app.kubernetes.io/name: node-warden
    app.kubernetes.io/component: admission-webhook
webhooks:
  - name: closed.mutate-pods.warden.scality.com
    failurePolicy: Fail
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [node-warden-system, kube-system]}
        - {key: warden.scality.com/placement, operator: NotIn, values: [fail-open]}
    rules:
      - {operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [pods]}
      - {operations: [CREATE, UPDATE], apiGroups: [apps], apiVersions: [v1], resources: [daemonsets]}
    matchConditions:
      - {name: new-spec, expression: "request.operation == 'CREATE' || object.spec != oldObject.spec"}
    clientConfig:
      service: {namespace: node-warden-system, name: node-warden-webhook, port: 9443, path: /mutate-pods}
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 5
    reinvocationPolicy: IfNeeded
  - name: kube-system.mutate-pods.warden.scality.com
    failurePolicy: Ignore
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: In, values: [kube-system]}
    rules:
      - {operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [pods]}
      - {operations: [CREATE, UPDATE], apiGroups: [apps], apiVersions: [v1], resources: [daemonsets]}
    matchConditions:
      - {name: new-spec, expression: "request.operation == 'CREATE' || object.spec != oldObject.spec"}
    clientConfig:
      service: {namespace: node-warden-system, name: node-warden-webhook, port: 9443, path: /mutate-pods}
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 3
    reinvocationPolicy: IfNeeded
  - name: open.mutate-pods.warden.scality.com
    failurePolicy: Ignore
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [node-warden-system, kube-system]}
        - {key: warden.scality.com/placement, operator: In, values: [fail-open]}
    rules:
      - {operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [pods]}
      - {operations: [CREATE, UPDATE], apiGroups: [apps], apiVersions: [v1], resources: [daemonsets]}
    matchConditions:
      - {name: new-spec, expression: "request.operation == 'CREATE' || object.spec != oldObject.spec"}
    clientConfig:
      service: {namespace: node-warden-system, name: node-warden-webhook, port: 9443, path: /mutate-pods}
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 3
    reinvocationPolicy: IfNeeded
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: node-warden-placement
  labels:
    app.kubernetes.io/name: node-warden
    app.kubernetes.io/component: admission-webhook
webhooks:
  - name: closed.validate-pods.warden.scality.com
    failurePolicy: Fail
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [node-warden-system, kube-system]}
        - {key: warden.scality.com/placement, operator: NotIn, values: [fail-open]}
    rules:
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [pods]}
      - {operations: [CREATE, UPDATE], apiGroups: [apps], apiVersions: [v1], resources: [daemonsets]}
    matchConditions:
      - {name: new-spec, expression: "request.operation == 'CREATE' || object.spec != oldObject.spec"}
    clientConfig:
      service: {namespace: node-warden-system, name: node-warden-webhook, port: 9443, path: /validate-pods}
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 5
  - name: kube-system.validate-pods.warden.scality.com
    failurePolicy: Ignore
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: In, values: [kube-system]}
    rules:
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [pods]}
      - {operations: [CREATE, UPDATE], apiGroups: [apps], apiVersions: [v1], resources: [daemonsets]}
    matchConditions:
      - {name: new-spec, expression: "request.operation == 'CREATE' || object.spec != oldObject.spec"}
    clientConfig:
      service: {namespace: node-warden-system, name: node-warden-webhook, port: 9443, path: /validate-pods}
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 3
  - name: open.validate-pods.warden.scality.com
    failurePolicy: Ignore
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [node-warden-system, kube-system]}
        - {key: warden.scality.com/placement, operator: In, values: [fail-open]}
    rules:
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [pods]}
      - {operations: [CREATE, UPDATE], apiGroups: [apps], apiVersions: [v1], resources: [daemonsets]}
    matchConditions:
      - {name: new-spec, expression: "request.operation == 'CREATE' || object.spec != oldObject.spec"}
    clientConfig:
      service: {namespace: node-warden-system, name: node-warden-webhook, port: 9443, path: /validate-pods}
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 3

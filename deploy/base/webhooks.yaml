# Creating fails closed. Updating fails open, so that a policy can be paused, or its finalizer
# removed, while the operator is down. So does creating a pack, which is installed together with the
# operator. A pause or a change of finalizers does not call the webhook at all, since one that hung
# would take 5 s an object. The operator fills in caBundle.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: node-warden
  labels:
    app.kubernetes.io/component: admission-webhook
webhooks:
  # BEGIN make generate: webhooks
  - name: create.noderemediationpolicy.warden.scality.com
    failurePolicy: Fail
    rules:
      - operations: [CREATE]
        apiGroups: [warden.scality.com]
        apiVersions: [v1alpha1]
        resources: [noderemediationpolicies]
    objectSelector:
      matchExpressions: [{key: warden.scality.com/pack, operator: DoesNotExist}]
    clientConfig:
      service:
        namespace: node-warden-system
        name: node-warden-webhook
        port: 9443
        path: /validate-warden-scality-com-v1alpha1-noderemediationpolicy
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 5
  - name: create-pack.noderemediationpolicy.warden.scality.com
    failurePolicy: Ignore
    rules:
      - operations: [CREATE]
        apiGroups: [warden.scality.com]
        apiVersions: [v1alpha1]
        resources: [noderemediationpolicies]
    objectSelector:
      matchExpressions: [{key: warden.scality.com/pack, operator: Exists}]
    clientConfig:
      service:
        namespace: node-warden-system
        name: node-warden-webhook
        port: 9443
        path: /validate-warden-scality-com-v1alpha1-noderemediationpolicy
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 5
  - name: update.noderemediationpolicy.warden.scality.com
    failurePolicy: Ignore
    rules:
      - operations: [UPDATE]
        apiGroups: [warden.scality.com]
        apiVersions: [v1alpha1]
        resources: [noderemediationpolicies]
    matchConditions:
      - {name: spec-changed, expression: object.spec != oldObject.spec}
      - name: more-than-a-pause
        expression: >-
          !has(object.spec.paused) || !object.spec.paused ||
          oldObject.spec.exists(k, !(k in object.spec)) ||
          object.spec.exists(k, k != 'paused' &&
          !(k in oldObject.spec && object.spec[k] == oldObject.spec[k]))
    clientConfig:
      service:
        namespace: node-warden-system
        name: node-warden-webhook
        port: 9443
        path: /validate-warden-scality-com-v1alpha1-noderemediationpolicy
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 5
  - name: create.noderemediationbudget.warden.scality.com
    failurePolicy: Fail
    rules:
      - operations: [CREATE]
        apiGroups: [warden.scality.com]
        apiVersions: [v1alpha1]
        resources: [noderemediationbudgets]
    clientConfig:
      service:
        namespace: node-warden-system
        name: node-warden-webhook
        port: 9443
        path: /validate-warden-scality-com-v1alpha1-noderemediationbudget
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 5
  - name: update.noderemediationbudget.warden.scality.com
    failurePolicy: Ignore
    rules:
      - operations: [UPDATE]
        apiGroups: [warden.scality.com]
        apiVersions: [v1alpha1]
        resources: [noderemediationbudgets]
    matchConditions:
      - {name: spec-changed, expression: object.spec != oldObject.spec}
    clientConfig:
      service:
        namespace: node-warden-system
        name: node-warden-webhook
        port: 9443
        path: /validate-warden-scality-com-v1alpha1-noderemediationbudget
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 5
  - name: create.nodeconfig.warden.scality.com
    failurePolicy: Fail
    rules:
      - operations: [CREATE]
        apiGroups: [config.snappcloud.io]
        apiVersions: [v1alpha1]
        resources: [nodeconfigs]
    clientConfig:
      service:
        namespace: node-warden-system
        name: node-warden-webhook
        port: 9443
        path: /validate-config-snappcloud-io-v1alpha1-nodeconfig
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 5
  - name: update.nodeconfig.warden.scality.com
    failurePolicy: Ignore
    rules:
      - operations: [UPDATE]
        apiGroups: [config.snappcloud.io]
        apiVersions: [v1alpha1]
        resources: [nodeconfigs]
    matchConditions:
      - {name: spec-changed, expression: object.spec != oldObject.spec}
    clientConfig:
      service:
        namespace: node-warden-system
        name: node-warden-webhook
        port: 9443
        path: /validate-config-snappcloud-io-v1alpha1-nodeconfig
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 5
  - name: create.podplacementpolicy.warden.scality.com
    failurePolicy: Fail
    rules:
      - operations: [CREATE]
        apiGroups: [warden.scality.com]
        apiVersions: [v1alpha1]
        resources: [podplacementpolicies]
    clientConfig:
      service:
        namespace: node-warden-system
        name: node-warden-webhook
        port: 9443
        path: /validate-warden-scality-com-v1alpha1-podplacementpolicy
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 5
  - name: update.podplacementpolicy.warden.scality.com
    failurePolicy: Ignore
    rules:
      - operations: [UPDATE]
        apiGroups: [warden.scality.com]
        apiVersions: [v1alpha1]
        resources: [podplacementpolicies]
    matchConditions:
      - {name: spec-changed, expression: object.spec != oldObject.spec}
    clientConfig:
      service:
        namespace: node-warden-system
        name: node-warden-webhook
        port: 9443
        path: /validate-warden-scality-com-v1alpha1-podplacementpolicy
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 5
  - name: create.nodemaintenance.warden.scality.com
    failurePolicy: Fail
    rules:
      - operations: [CREATE]
        apiGroups: [warden.scality.com]
        apiVersions: [v1alpha1]
        resources: [nodemaintenances]
    clientConfig:
      service:
        namespace: node-warden-system
        name: node-warden-webhook
        port: 9443
        path: /validate-warden-scality-com-v1alpha1-nodemaintenance
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 5
  - name: update.nodemaintenance.warden.scality.com
    failurePolicy: Ignore
    rules:
      - operations: [UPDATE]
        apiGroups: [warden.scality.com]
        apiVersions: [v1alpha1]
        resources: [nodemaintenances]
    matchConditions:
      - {name: spec-changed, expression: object.spec != oldObject.spec}
      - name: more-than-a-pause
        expression: >-
          !has(object.spec.paused) || !object.spec.paused ||
          oldObject.spec.exists(k, !(k in object.spec)) ||
          object.spec.exists(k, k != 'paused' &&
          !(k in oldObject.spec && object.spec[k] == oldObject.spec[k]))
    clientConfig:
      service:
        namespace: node-warden-system
        name: node-warden-webhook
        port: 9443
        path: /validate-warden-scality-com-v1alpha1-nodemaintenance
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 5
  # END make generate

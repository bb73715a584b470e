apiVersion: v1
kind: Namespace
metadata:
  name: node-warden-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
    # The pod webhooks pass this namespace over by name. Under another name it can still start pods.
    warden.scality.com/placement: fail-open

# A NetworkPolicy cannot name the API server, so the webhook stays open to all, and so does egress.
# The kubelet's probes come from the pod's own node, which is always let in.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: node-warden
  namespace: node-warden-system
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: node-warden
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: webhook
    # Label the namespace that Prometheus runs in: kubectl label namespace NAME metrics=enabled
    - ports:
        - port: metrics
      from:
        - namespaceSelector:
            matchLabels: {metrics: enabled}

# Prometheus's ServiceAccount needs `get` on /metrics, as in the node-warden-metrics-reader role.
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: node-warden
  namespace: node-warden-system
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: node-warden
      app.kubernetes.io/component: metrics
  endpoints:
    - port: metrics
      scheme: https
      bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
      tlsConfig:
        # The certificate is self-signed. To verify one of your own, see --metrics-cert-path.
        insecureSkipVerify: true

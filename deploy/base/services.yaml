apiVersion: v1
kind: Service
metadata:
  name: node-warden-webhook
  namespace: node-warden-system
spec:
  selector:
    app.kubernetes.io/name: node-warden
  ports:
    - {name: webhook, port: 9443, targetPort: webhook}
---
apiVersion: v1
kind: Service
metadata:
  name: node-warden-metrics
  namespace: node-warden-system
  labels:
    app.kubernetes.io/component: metrics
spec:
  selector:
    app.kubernetes.io/name: node-warden
  publishNotReadyAddresses: true # A replica that is not ready is the one worth scraping.
  ports:
    - {name: metrics, port: 8443, targetPort: metrics}

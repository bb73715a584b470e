# `make chart` fills in the words between @ signs, and adds the manifests of deploy/.
apiVersion: v2
name: node-warden
description: A Kubernetes operator that isolates, drains and repairs unhealthy nodes
type: application
version: "@VERSION@"
appVersion: "@VERSION@"
kubeVersion: ">=1.30.0-0"

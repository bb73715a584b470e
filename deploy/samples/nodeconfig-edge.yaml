# Gives the edge nodes their role and keeps other pods off them, soon after each one joins.
# Deleting this puts every key back as it was. Try it first: node-warden plan --live -f THIS_FILE
apiVersion: config.snappcloud.io/v1alpha1
kind: NodeConfig
metadata:
  name: edge
spec:
  match:
    nodeNamePatterns: ['edge-\d+'] # The whole name must match, so not old-edge-1.
  merge:
    labels:
      node-role.kubernetes.io/edge: "true"
    annotations:
      example.com/owner: network
    taints:
      - {key: example.com/edge, effect: NoSchedule}

# Stands in for the PodNodeSelector and PodTolerationRestriction admission plugins: each namespace's
# scheduler.alpha.kubernetes.io annotations decide. Needs deploy/components/placement.
apiVersion: warden.scality.com/v1alpha1
kind: PodPlacementPolicy
metadata:
  name: namespace-annotations
spec:
  priority: -1 # Any other policy that matches a namespace takes its place there.
  namespaceAnnotations: true

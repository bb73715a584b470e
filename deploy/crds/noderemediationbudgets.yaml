# Written by `make generate` from adapters/codec/schema. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: noderemediationbudgets.warden.scality.com
spec:
  group: warden.scality.com
  scope: Cluster
  names:
    kind: NodeRemediationBudget
    listKind: NodeRemediationBudgetList
    plural: noderemediationbudgets
    singular: noderemediationbudget
    shortNames: [nrb]
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Selected
      type: integer
      jsonPath: .status.selectedCount
    - name: Allowed
      type: integer
      jsonPath: .status.allowedCount
    - name: Used
      type: integer
      jsonPath: .status.usedCount
    - name: Waiting
      type: integer
      jsonPath: .status.waitingCount
    - name: State
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].reason
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    schema:
      openAPIV3Schema:
        description: Caps how many nodes of a pool are under remediation, across policies.
        type: object
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: What is asked for.
            type: object
            x-kubernetes-preserve-unknown-fields: true
            properties:
              nodeSelector:
                description: The nodes of the pool. Absent or empty selects all.
                type: object
                x-kubernetes-preserve-unknown-fields: true
                x-kubernetes-map-type: atomic
                properties:
                  matchLabels:
                    description: Labels that must all be there.
                    type: object
                    additionalProperties:
                      type: string
                  matchExpressions:
                    description: Requirements that must all be met.
                    type: array
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      required: [key, operator]
                      properties:
                        key:
                          description: A label's key.
                          type: string
                        operator:
                          description: In, NotIn, Exists or DoesNotExist.
                          type: string
                        values:
                          description: At least one for In and NotIn, and none otherwise.
                          type: array
                          items:
                            type: string
              policySelector:
                description: The policies that it limits and counts, by their labels. Absent or empty selects all.
                type: object
                x-kubernetes-preserve-unknown-fields: true
                x-kubernetes-map-type: atomic
                properties:
                  matchLabels:
                    description: Labels that must all be there.
                    type: object
                    additionalProperties:
                      type: string
                  matchExpressions:
                    description: Requirements that must all be met.
                    type: array
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      required: [key, operator]
                      properties:
                        key:
                          description: A label's key.
                          type: string
                        operator:
                          description: In, NotIn, Exists or DoesNotExist.
                          type: string
                        values:
                          description: At least one for In and NotIn, and none otherwise.
                          type: array
                          items:
                            type: string
              topologyKey:
                description: A node label. The limit holds for each of its values, and once for the nodes without it.
                type: string
              appliesTo:
                description: All limits taints and steps. Steps leaves free the taints that evict nothing. The default is All.
                type: string
                enum: [All, Steps]
              budgets:
                description: The smallest active entry is the limit. With none active, this budget sets no limit.
                type: array
                maxItems: 50
                default:
                - nodes: "10%"
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  required: [nodes]
                  properties:
                    nodes:
                      description: A count, or a percentage of the selected nodes, rounded up.
                      x-kubernetes-int-or-string: true
                    schedule:
                      description: 'When the entry becomes active: five-field cron or a macro such as @daily. Without it the entry is always active.'
                      type: string
                    duration:
                      description: How long the entry stays active each time, such as 8h.
                      type: string
                    timeZone:
                      description: The zone of the schedule, by its name in the tz database, such as Europe/Paris. Without it, UTC.
                      type: string
              windows:
                description: Outside all of these, nothing that the budget applies to starts. With none, it is always open.
                type: array
                maxItems: 20
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  required: [schedule, duration]
                  properties:
                    schedule:
                      description: 'When the window opens: five-field cron or a macro such as @daily.'
                      type: string
                    duration:
                      description: How long it stays open each time, such as 8h.
                      type: string
                    timeZone:
                      description: The zone of the schedule, by its name in the tz database, such as Europe/Paris. Without it, UTC.
                      type: string
            default: {}
          status:
            description: What the operator sees.
            type: object
            default:
              observedGeneration: -1
            properties:
              observedGeneration:
                description: The generation of the spec that this is about.
                type: integer
                format: int64
              selectedCount:
                description: Nodes that the selector picks.
                type: integer
                format: int32
                minimum: -2147483648
                maximum: 2147483647
              allowedCount:
                description: How many of them may be under remediation now, over all topology values.
                type: integer
                format: int32
                minimum: -2147483648
                maximum: 2147483647
              usedCount:
                description: How many hold a slot, for a taint or a step that it applies to.
                type: integer
                format: int32
                minimum: -2147483648
                maximum: 2147483647
              waitingCount:
                description: How many are due for a taint and wait for room.
                type: integer
                format: int32
                minimum: -2147483648
                maximum: 2147483647
              conditions:
                description: Ready and Stalled follow kstatus.
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [type]
                items:
                  type: object
                  required: [type, status, reason, message, lastTransitionTime]
                  properties:
                    type:
                      description: Such as Ready.
                      type: string
                      maxLength: 316
                    status:
                      description: Whether it holds.
                      type: string
                      enum: ["True", "False", Unknown]
                    reason:
                      description: Why, in one word.
                      type: string
                      minLength: 1
                      maxLength: 1024
                    message:
                      description: Why, for a person.
                      type: string
                      maxLength: 32768
                    observedGeneration:
                      description: The generation of the spec that this is about.
                      type: integer
                      format: int64
                      minimum: 0
                    lastTransitionTime:
                      description: When the status last changed.
                      type: string
                      format: date-time

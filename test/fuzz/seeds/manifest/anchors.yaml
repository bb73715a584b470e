%YAML 1.1
---
apiVersion: v1
kind: List
items:
  - &first
    apiVersion: v1
    kind: Node
    metadata: {name: 'n1', labels: &labels {pool: "a\u00e9"}}
  - <<: [*first]
    metadata:
      name: !!str 2
      labels: {<<: *labels, zone: b}
...
---
apiVersion: v1
kind: ConfigMap
scalars: [~, yes, Off, 0x1F, 0o17, 017, 1_000, -1.5e3, 2026-01-01, !!float 1, !!int "3"]
? folded
: >-
  two
  lines
literal: |
  kept # as it is

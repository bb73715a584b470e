# Every replica exports every series, so the rules fold the replicas into one alert. Without the
# Prometheus Operator, what stands under `spec` is a plain rule file.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: node-warden
  namespace: node-warden-system
spec:
  groups:
    - name: node-warden
      rules:
        - alert: NodeWardenDown
          expr: absent(node_warden_leader == 1)
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: No replica of node-warden is leading, so no taint is added or removed.
        - alert: NodeWardenWatchDown
          expr: min without (instance, pod) (node_warden_watch_up) == 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: A replica of node-warden cannot watch {{ $labels.kind }}. Its log says why.
        - alert: NodeWardenGuardTripped
          expr: max without (instance, pod) (node_warden_guard_tripped) == 1
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: So many nodes match policy {{ $labels.policy }} that it has stopped tainting them.
        - alert: NodeWardenNoSignal
          expr: max without (instance, pod) (node_warden_signal_present) == 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: No node reports the condition of policy {{ $labels.policy }}. Check its spelling and its detector.
        - alert: NodeWardenNodesHeld
          expr: max without (instance, pod, state) (node_warden_policy_nodes{state="held"}) > 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: Policy {{ $labels.policy }} cannot act on nodes whose condition has no lastTransitionTime.
        - alert: NodeWardenRemediationTooOld
          expr: max without (instance, pod) (node_warden_oldest_remediation_age_seconds) > 6 * 3600
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: Policy {{ $labels.policy }} has kept a node tainted for over six hours.
        - alert: NodeWardenBudgetExhausted
          expr: max without (instance, pod) (node_warden_budget_exhausted) == 1
          for: 1h
          labels: {severity: warning}
          annotations:
            summary: Sick nodes have been waiting for room in budget {{ $labels.budget }} for an hour.
        - alert: NodeWardenCertificateExpiring
          expr: min without (instance, pod) (node_warden_certificate_expiry_timestamp_seconds) - time() < 7 * 86400
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: A certificate of node-warden expires within a week and has not been renewed.

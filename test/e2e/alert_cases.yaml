# promtool's unit tests of deploy/components/prometheus/alerts.yaml, run by test_alerts.py.
# Each rule is seen silent, then firing once for both replicas.
rule_files: [rules.yaml]
tests:
  - name: no leader, then no replica at all
    interval: 1m
    input_series:
      - {series: 'node_warden_leader{pod="a"}', values: 1x9 0x10 1x9 stale}
      - {series: 'node_warden_leader{pod="b"}', values: 0x30 stale}
    alert_rule_test:
      - {alertname: NodeWardenDown, eval_time: 14m}
      - alertname: NodeWardenDown
        eval_time: 16m
        exp_alerts: &down
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No replica of node-warden is leading, so no taint is added or removed.
      - {alertname: NodeWardenDown, eval_time: 25m}
      - {alertname: NodeWardenDown, eval_time: 40m, exp_alerts: *down}

  - name: one replica loses a watch
    interval: 1m
    input_series:
      - {series: 'node_warden_watch_up{pod="a", kind="Node"}', values: 1x30}
      - {series: 'node_warden_watch_up{pod="b", kind="Node"}', values: 1x9 0x20}
      - {series: 'node_warden_watch_up{pod="b", kind="NodeRemediationPolicy"}', values: 1x30}
    alert_rule_test:
      - {alertname: NodeWardenWatchDown, eval_time: 19m}
      - alertname: NodeWardenWatchDown
        eval_time: 21m
        exp_alerts:
          - exp_labels: {severity: warning, kind: Node}
            exp_annotations:
              summary: A replica of node-warden cannot watch Node. Its log says why.

  - name: a guard trips
    interval: 1m
    input_series:
      - {series: 'node_warden_guard_tripped{pod="a", policy="p"}', values: 0x9 1x20}
      - {series: 'node_warden_guard_tripped{pod="b", policy="p"}', values: 0x9 1x20}
      - {series: 'node_warden_guard_tripped{pod="a", policy="calm"}', values: 0x30}
    alert_rule_test:
      - {alertname: NodeWardenGuardTripped, eval_time: 14m}
      - alertname: NodeWardenGuardTripped
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: critical, policy: p}
            exp_annotations:
              summary: So many nodes match policy p that it has stopped tainting them.

  - name: a condition that nobody reports
    interval: 1m
    input_series:
      - {series: 'node_warden_signal_present{pod="a", policy="p"}', values: 0x30}
      - {series: 'node_warden_signal_present{pod="b", policy="p"}', values: 0x30}
      - {series: 'node_warden_signal_present{pod="a", policy="heard"}', values: 1x30}
    alert_rule_test:
      - {alertname: NodeWardenNoSignal, eval_time: 14m}
      - alertname: NodeWardenNoSignal
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, policy: p}
            exp_annotations:
              summary: No node reports the condition of policy p. Check its spelling and its detector.

  - name: held nodes
    interval: 1m
    input_series:
      - {series: 'node_warden_policy_nodes{pod="a", policy="p", state="held"}', values: 0x9 2x30}
      - {series: 'node_warden_policy_nodes{pod="b", policy="p", state="held"}', values: 0x9 2x30}
      - {series: 'node_warden_policy_nodes{pod="a", policy="p", state="selected"}', values: 9x40}
    alert_rule_test:
      - {alertname: NodeWardenNodesHeld, eval_time: 24m}
      - alertname: NodeWardenNodesHeld
        eval_time: 26m
        exp_alerts:
          - exp_labels: {severity: warning, policy: p}
            exp_annotations:
              summary: Policy p cannot act on nodes whose condition has no lastTransitionTime.

  - name: a taint grows old
    interval: 1m
    input_series:
      - {series: 'node_warden_oldest_remediation_age_seconds{pod="a", policy="p"}', values: 0+60x400}
      - {series: 'node_warden_oldest_remediation_age_seconds{pod="b", policy="p"}', values: 0+60x400}
    alert_rule_test:
      - {alertname: NodeWardenRemediationTooOld, eval_time: 6h}
      - alertname: NodeWardenRemediationTooOld
        eval_time: 6h10m
        exp_alerts:
          - exp_labels: {severity: warning, policy: p}
            exp_annotations:
              summary: Policy p has kept a node tainted for over six hours.

  - name: nodes wait for one budget of two
    interval: 1m
    input_series:
      - {series: 'node_warden_budget_exhausted{pod="a", budget="workers"}', values: 1x90}
      - {series: 'node_warden_budget_exhausted{pod="b", budget="workers"}', values: 1x90}
      - {series: 'node_warden_budget_exhausted{pod="a", budget="idle"}', values: 0x90}
    alert_rule_test:
      - {alertname: NodeWardenBudgetExhausted, eval_time: 59m}
      - alertname: NodeWardenBudgetExhausted
        eval_time: 61m
        exp_alerts:
          - exp_labels: {severity: warning, budget: workers}
            exp_annotations:
              summary: Sick nodes have been waiting for room in budget workers for an hour.

  - name: a certificate with a week and an hour to live
    interval: 1m
    input_series:
      - {series: 'node_warden_certificate_expiry_timestamp_seconds{pod="a"}', values: 608400x90}
      - {series: 'node_warden_certificate_expiry_timestamp_seconds{pod="b"}', values: 9000000x90}
    alert_rule_test:
      - {alertname: NodeWardenCertificateExpiring, eval_time: 70m}
      - alertname: NodeWardenCertificateExpiring
        eval_time: 80m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A certificate of node-warden expires within a week and has not been renewed.

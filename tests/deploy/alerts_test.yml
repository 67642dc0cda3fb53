rule_files: [../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m

tests:
  - name: CccNoWorkerReady, one ready worker is enough
    interval: 1m
    input_series:
      - {series: 'ccc_ready{job="ccc-router", instance="a"}', values: 0x30}
      - {series: 'ccc_ready{job="ccc-router", instance="b"}', values: 1x10 0x20}
    alert_rule_test:
      - {alertname: CccNoWorkerReady, eval_time: 14m, exp_alerts: []}
      - alertname: CccNoWorkerReady
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No worker is routing comments.}

  - name: CccWorkerDown, a restart is no outage
    interval: 1m
    input_series:
      - {series: 'up{job="ccc-router", instance="a"}', values: 0 0 1 1 0x20}
    alert_rule_test:
      - {alertname: CccWorkerDown, eval_time: 7m, exp_alerts: []}
      - alertname: CccWorkerDown
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, job: ccc-router, instance: a}
            exp_annotations: {summary: A worker does not answer.}

  - name: CccWorkerStuck, at once
    interval: 1m
    input_series:
      - {series: 'ccc_stuck{job="ccc-router", instance="a"}', values: 0 0 1 1}
    alert_rule_test:
      - {alertname: CccWorkerStuck, eval_time: 1m, exp_alerts: []}
      - alertname: CccWorkerStuck
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, job: ccc-router, instance: a}
            exp_annotations: {summary: A worker makes no progress on its batch.}

  - name: CccWorkerNotReady, a rebuild may take a while
    interval: 1m
    input_series:
      - {series: 'ccc_ready{job="ccc-router", instance="a"}', values: 0x30}
    alert_rule_test:
      - {alertname: CccWorkerNotReady, eval_time: 10m, exp_alerts: []}
      - alertname: CccWorkerNotReady
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, job: ccc-router, instance: a}
            exp_annotations: {summary: A worker is still joining or rebuilding its cache.}

  - name: CccBrokerUnreachable, after two minutes
    interval: 1m
    input_series:
      - {series: 'ccc_broker_silence_seconds{job="ccc-router", instance="a"}', values: 1+60x5}
    alert_rule_test:
      - {alertname: CccBrokerUnreachable, eval_time: 1m, exp_alerts: []}
      - alertname: CccBrokerUnreachable
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, job: ccc-router, instance: a}
            exp_annotations: {summary: A worker gets no answer from Kafka.}

  - name: CccDecisionsLate, the worst worker counts
    interval: 1m
    input_series:
      - {series: 'ccc_oldest_undecided_seconds{job="ccc-router", instance="a"}', values: 0x20}
      - {series: 'ccc_oldest_undecided_seconds{job="ccc-router", instance="b"}', values: 0+60x20}
    alert_rule_test:
      - {alertname: CccDecisionsLate, eval_time: 6m, exp_alerts: []}
      - alertname: CccDecisionsLate
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, job: ccc-router}
            exp_annotations: {summary: Comments wait for over two minutes.}

  - name: CccDeadLetters, a single one shows
    interval: 1m
    input_series:
      - {series: 'ccc_dead_letters_total{job="ccc-router", cause="invalid_json"}', values: 3x20 4x10}
    alert_rule_test:
      - {alertname: CccDeadLetters, eval_time: 20m, exp_alerts: []}
      - alertname: CccDeadLetters
        eval_time: 23m
        exp_alerts:
          - exp_labels: {severity: warning, job: ccc-router, cause: invalid_json}
            exp_annotations: {summary: Some records could not be routed.}

  - name: CccModelNotLoading, until it is mended
    interval: 1m
    input_series:
      - {series: 'ccc_model_loads_failing{job="ccc-router", instance="a"}', values: 1x5 0x5}
    alert_rule_test:
      - {alertname: CccModelNotLoading, eval_time: 8m, exp_alerts: []}
      - alertname: CccModelNotLoading
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning, job: ccc-router, instance: a}
            exp_annotations: {summary: A worker or server refuses a model or the registry.}

  - name: CccModelsDiffer, a canary is no difference
    interval: 1m
    input_series:
      - {series: 'ccc_model{job="ccc-router", instance="a", role="live", model="x"}', values: 1x30}
      - {series: 'ccc_model{job="ccc-router", instance="a", role="canary", model="y"}', values: 1x30}
      - {series: 'ccc_model{job="ccc-router", instance="b", role="live", model="y"}', values: _x10 1x20}
    alert_rule_test:
      - {alertname: CccModelsDiffer, eval_time: 9m, exp_alerts: []}
      - alertname: CccModelsDiffer
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, job: ccc-router}
            exp_annotations: {summary: Workers or servers have different live models.}

  - name: CccReviewShareOffBudget, too many
    interval: 1m
    input_series:
      - {series: 'ccc_joins_total{job="ccc-router", status="found"}', values: 0+100x120}
      - {series: 'ccc_decisions_total{job="ccc-router", route="review_thread"}', values: 0+20x120}
      - {series: 'ccc_reviews_total{job="ccc-router", route="review_thread", reason="context_sensitive"}', values: 0+20x120}
      - {series: 'ccc_review_budget{job="ccc-router"}', values: 0.1x120}
    alert_rule_test:
      - {alertname: CccReviewShareOffBudget, eval_time: 20m, exp_alerts: []}
      - alertname: CccReviewShareOffBudget
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning, job: ccc-router}
            exp_annotations: {summary: Thread review is far from its budget.}

  - name: CccReviewShareOffBudget, too few
    interval: 1m
    input_series:
      - {series: 'ccc_joins_total{job="ccc-router", status="found"}', values: 0+100x120}
      - {series: 'ccc_decisions_total{job="ccc-router", route="review_thread"}', values: 0+2x120}
      - {series: 'ccc_review_budget{job="ccc-router"}', values: 0.1x120}
    alert_rule_test:
      - {alertname: CccReviewShareOffBudget, eval_time: 20m, exp_alerts: []}
      - alertname: CccReviewShareOffBudget
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning, job: ccc-router}
            exp_annotations: {summary: Thread review is far from its budget.}

  - name: CccReviewShareOffBudget, roots do not count
    interval: 1m
    input_series:
      - {series: 'ccc_joins_total{job="ccc-router", status="found"}', values: 0+100x120}
      - {series: 'ccc_joins_total{job="ccc-router", status="root"}', values: 0+900x120}
      - {series: 'ccc_decisions_total{job="ccc-router", route="review_thread"}', values: 0+10x120}
      - {series: 'ccc_reviews_total{job="ccc-router", route="review_thread", reason="toxic"}', values: 0+10x120}
      - {series: 'ccc_review_budget{job="ccc-router"}', values: 0.1x120}
    alert_rule_test:
      - {alertname: CccReviewShareOffBudget, eval_time: 90m, exp_alerts: []}

  - name: CccReviewShareOffBudget, what no budget holds back is no excess
    interval: 1m
    input_series:
      - {series: 'ccc_joins_total{job="ccc-router", status="found"}', values: 0+100x120}
      - {series: 'ccc_decisions_total{job="ccc-router", route="review_thread"}', values: 0+9x120}
      - {series: 'ccc_reviews_total{job="ccc-router", route="review_thread", reason="toxic"}', values: 0+1x120}
      - {series: 'ccc_reviews_total{job="ccc-router", route="review_thread", reason="reported"}', values: 0+4x120}
      - {series: 'ccc_reviews_total{job="ccc-router", route="review_thread", reason="may_be_harmful_in_context"}', values: 0+4x120}
      - {series: 'ccc_review_budget{job="ccc-router"}', values: 0.02x120}
    alert_rule_test:
      - {alertname: CccReviewShareOffBudget, eval_time: 90m, exp_alerts: []}

  - name: CccReviewShareOffBudget, a quiet forum proves nothing
    interval: 1m
    input_series:
      - {series: 'ccc_joins_total{job="ccc-router", status="found"}', values: 0+20x120}
      - {series: 'ccc_decisions_total{job="ccc-router", route="review_thread"}', values: 0+1x120}
      - {series: 'ccc_reviews_total{job="ccc-router", route="review_thread", reason="toxic"}', values: 0+1x120}
      - {series: 'ccc_review_budget{job="ccc-router"}', values: 0.02x120}
    alert_rule_test:
      - {alertname: CccReviewShareOffBudget, eval_time: 90m, exp_alerts: []}

  - name: CccParentsMissing, over half
    interval: 1m
    input_series:
      - {series: 'ccc_joins_total{job="ccc-router", status="found"}', values: 0+10x120}
      - {series: 'ccc_joins_total{job="ccc-router", status="missing"}', values: 0+90x120}
    alert_rule_test:
      - {alertname: CccParentsMissing, eval_time: 20m, exp_alerts: []}
      - alertname: CccParentsMissing
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning, job: ccc-router}
            exp_annotations: {summary: Most replies are decided without their parent.}

  - name: CccServeDown, a restart is no outage
    interval: 1m
    input_series:
      - {series: 'up{job="ccc-serve", instance="a"}', values: 0 1 1 0x10}
    alert_rule_test:
      - {alertname: CccServeDown, eval_time: 4m, exp_alerts: []}
      - alertname: CccServeDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, job: ccc-serve, instance: a}
            exp_annotations: {summary: A server does not answer.}

  - name: CccServeFailing, a few bad requests are usual
    interval: 1m
    input_series:
      - {series: 'ccc_serve_requests_total{job="ccc-serve", code="200"}', values: 0+100x60}
      - {series: 'ccc_serve_requests_total{job="ccc-serve", code="400"}', values: 0+1x60}
      - {series: 'ccc_serve_requests_total{job="ccc-serve", code="429"}', values: 0x30 0+20x30}
    alert_rule_test:
      - {alertname: CccServeFailing, eval_time: 30m, exp_alerts: []}
      - alertname: CccServeFailing
        eval_time: 50m
        exp_alerts:
          - exp_labels: {severity: critical, job: ccc-serve}
            exp_annotations: {summary: Over 5% of requests get no score.}

  - name: CccPolicyRefused, not while the file is being saved
    interval: 1m
    input_series:
      - {series: 'ccc_policy_refused{job="ccc-router"}', values: 0 1 0 1x5}
    alert_rule_test:
      - {alertname: CccPolicyRefused, eval_time: 2m, exp_alerts: []}
      - alertname: CccPolicyRefused
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, job: ccc-router}
            exp_annotations: {summary: A worker or server refuses the policy file.}

  - name: CccActDown, also once its name no longer resolves
    interval: 1m
    input_series:
      - {series: 'up{job="ccc-act"}', values: 1x5 stale}
      - {series: 'ccc_act_connected{job="ccc-act"}', values: 1x5 stale}
    alert_rule_test:
      - {alertname: CccActDown, eval_time: 8m, exp_alerts: []}
      - alertname: CccActDown
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, job: ccc-act}
            exp_annotations: {summary: Verdicts are not being read.}

  - name: CccActionsLate, a short outage is none
    interval: 1m
    input_series:
      - {series: 'ccc_oldest_action_seconds{job="ccc-act"}', values: 0+60x10}
    alert_rule_test:
      - {alertname: CccActionsLate, eval_time: 4m, exp_alerts: []}
      - alertname: CccActionsLate
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, job: ccc-act}
            exp_annotations: {summary: The forum has not taken an action for over five minutes.}

  - name: CccActionsRefused, and not for those that are delivered
    interval: 1m
    input_series:
      - {series: 'ccc_actions_total{job="ccc-act", outcome="delivered"}', values: 0+5x20}
      - {series: 'ccc_actions_total{job="ccc-act", outcome="refused"}', values: 0x10 1x10}
    alert_rule_test:
      - {alertname: CccActionsRefused, eval_time: 9m, exp_alerts: []}
      - alertname: CccActionsRefused
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: critical, job: ccc-act}
            exp_annotations: {summary: The forum refuses actions.}

# docs/ops/runbook.md has an entry for each alert, under its name.
groups:
  - name: ccc-router
    rules:
      - record: job:ccc_replies:increase1h
        expr: sum by (job) (increase(ccc_joins_total{status!="root"}[1h]))

      - record: job:ccc_reviewed_share:ratio_rate1h
        expr: |
          sum by (job) (increase(ccc_decisions_total{route="review_thread"}[1h]))
            / job:ccc_replies:increase1h

      # Less the replies that no budget holds back: those reported, or changed by their parent.
      - record: job:ccc_budgeted_share:ratio_rate1h
        expr: |
          sum by (job) (
            increase(ccc_reviews_total{route="review_thread", reason!~"reported|may_be_.*"}[1h])
          ) / job:ccc_replies:increase1h

      - alert: CccNoWorkerReady
        expr: absent(ccc_ready{job="ccc-router"} == 1)
        for: 5m
        labels: {severity: critical}
        annotations: {summary: No worker is routing comments.}

      - alert: CccWorkerDown
        expr: up{job="ccc-router"} == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: A worker does not answer.}

      - alert: CccWorkerStuck
        expr: ccc_stuck == 1
        labels: {severity: critical}
        annotations: {summary: A worker makes no progress on its batch.}

      - alert: CccWorkerNotReady
        expr: ccc_ready == 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: A worker is still joining or rebuilding its cache.}

      - alert: CccBrokerUnreachable
        expr: ccc_broker_silence_seconds > 120
        labels: {severity: critical}
        annotations: {summary: A worker gets no answer from Kafka.}

      - alert: CccDecisionsLate
        expr: max by (job) (ccc_oldest_undecided_seconds) > 120
        for: 5m
        labels: {severity: critical}
        annotations: {summary: Comments wait for over two minutes.}

      - alert: CccDeadLetters
        expr: sum by (job, cause) (increase(ccc_dead_letters_total[15m])) > 0
        labels: {severity: warning}
        annotations: {summary: Some records could not be routed.}

      - alert: CccModelNotLoading
        expr: ccc_model_loads_failing > 0
        for: 1m
        labels: {severity: warning}
        annotations: {summary: A worker or server refuses a model or the registry.}

      - alert: CccPolicyRefused
        expr: ccc_policy_refused == 1
        for: 1m
        labels: {severity: warning}
        annotations: {summary: A worker or server refuses the policy file.}

      - alert: CccModelsDiffer
        expr: count by (job) (count by (job, model) (ccc_model{role="live"})) > 1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: Workers or servers have different live models.}

      # With fewer than 50 reviews due in the hour, chance alone would set it off.
      - alert: CccReviewShareOffBudget
        expr: |
          (
            job:ccc_budgeted_share:ratio_rate1h > 1.5 * max by (job) (ccc_review_budget)
              or job:ccc_reviewed_share:ratio_rate1h < 0.5 * max by (job) (ccc_review_budget)
          ) and job:ccc_replies:increase1h * max by (job) (ccc_review_budget) > 50
        for: 30m
        labels: {severity: warning}
        annotations: {summary: Thread review is far from its budget.}

      - alert: CccParentsMissing
        expr: |
          sum by (job) (increase(ccc_joins_total{status="missing"}[1h]))
            / job:ccc_replies:increase1h > 0.5
            and job:ccc_replies:increase1h > 500
        for: 30m
        labels: {severity: warning}
        annotations: {summary: Most replies are decided without their parent.}

  - name: ccc-serve
    rules:
      - alert: CccServeDown
        expr: up{job="ccc-serve"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: A server does not answer.}

      # Perspective's clients mostly publish a post that got no score, so every failure counts.
      - alert: CccServeFailing
        expr: |
          sum by (job) (rate(ccc_serve_requests_total{code!="200"}[10m]))
            / sum by (job) (rate(ccc_serve_requests_total[10m])) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations: {summary: Over 5% of requests get no score.}

  - name: ccc-act
    rules:
      # A target that is found by name vanishes when it stops, so the past says that it should run.
      - alert: CccActDown
        expr: |
          max by (job) (max_over_time(up{job="ccc-act"}[1d]))
            unless max by (job) (ccc_act_connected) == 1
        for: 5m
        labels: {severity: critical}
        annotations: {summary: Verdicts are not being read.}

      - alert: CccActionsLate
        expr: max by (job) (ccc_oldest_action_seconds) > 300
        labels: {severity: critical}
        annotations: {summary: The forum has not taken an action for over five minutes.}

      - alert: CccActionsRefused
        expr: sum by (job) (increase(ccc_actions_total{outcome="refused"}[15m])) > 0
        labels: {severity: critical}
        annotations: {summary: The forum refuses actions.}

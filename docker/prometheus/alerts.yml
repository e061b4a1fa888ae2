groups:
  - name: agentcore
    rules:
      - alert: ProcessDown
        expr: up{job=~"agentcore-.*"} == 0 or absent(up{job="agentcore-worker"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: '{{ or $labels.instance $labels.job }} does not answer.'

      - alert: RequestsFailing
        expr: sum(rate(http_requests_total{status=~"5.."}[5m])) / sum(rate(http_requests_total[5m])) > 0.05
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Over 5% of requests fail. Check /health and the log of the API.

      - alert: RunsFailing
        expr: sum(rate(agent_runs_total{status="failed"}[10m])) / sum(rate(agent_runs_total[10m])) > 0.1
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: Over 10% of runs fail. The workers log each cause as "Run failed".

      - alert: ModelFailing
        expr: >-
          sum by (model) (rate(llm_inference_duration_seconds_count{outcome!~"ok|aborted"}[10m]))
          / sum by (model) (rate(llm_inference_duration_seconds_count[10m])) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: 'Over 25% of attempts at {{ $labels.model }} fail.'

      - alert: RunsWaiting
        expr: max(agent_queue_depth{state="queued"}) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Runs have been waiting for a worker for 5 minutes. Start more, or raise WORKER_CONCURRENCY.

      - alert: TakeoversContinue
        expr: sum(rate(agent_run_takeovers_total[5m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Runs have kept changing workers for 15 minutes. Look for a worker that crashes or stalls.

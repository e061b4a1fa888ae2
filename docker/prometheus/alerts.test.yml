# promtool test rules docker/prometheus/alerts.test.yml
rule_files: [alerts.yml]

tests:
  - name: a healthy installation with one deploy raises nothing
    interval: 1m
    input_series:
      - { series: 'up{job="agentcore-worker", instance="worker:8001"}', values: '1x9 0 1x20' }
      - { series: 'http_requests_total{status="200"}', values: '0+100x30' }
      - { series: 'http_requests_total{status="503"}', values: '0+1x30' }
      - { series: 'agent_runs_total{status="completed"}', values: '0+50x30' }
      - { series: 'agent_runs_total{status="failed"}', values: '0+1x30' }
      - { series: 'llm_inference_duration_seconds_count{model="m", outcome="ok"}', values: '0+50x30' }
      - { series: 'llm_inference_duration_seconds_count{model="m", outcome="aborted"}', values: '0+50x30' }
      - { series: 'agent_queue_depth{state="queued"}', values: '0x9 7 0x20' }
      - { series: 'agent_queue_depth{state="needs_approval"}', values: '3x30' }
      - { series: 'agent_run_takeovers_total', values: '0x9 200x20' }
    promql_expr_test:
      - { expr: 'count(count_over_time(ALERTS{alertstate="firing"}[30m]))', eval_time: 30m, exp_samples: [] }

  - name: every alert fires on its fault
    interval: 1m
    input_series:
      - { series: 'up{job="agentcore-worker", instance="worker:8001"}', values: '0x30' }
      - { series: 'http_requests_total{status="200"}', values: '0+100x30' }
      - { series: 'http_requests_total{status="503"}', values: '0+10x30' }
      - { series: 'agent_runs_total{status="completed"}', values: '0+50x30' }
      - { series: 'agent_runs_total{status="failed"}', values: '0+10x30' }
      - { series: 'llm_inference_duration_seconds_count{model="m", outcome="ok"}', values: '0+50x30' }
      - { series: 'llm_inference_duration_seconds_count{model="m", outcome="rate_limited"}', values: '0+50x30' }
      - { series: 'agent_queue_depth{state="queued"}', values: '7x30' }
      - { series: 'agent_run_takeovers_total', values: '0+2x30' }
    promql_expr_test:
      - { expr: 'count(ALERTS{alertstate="firing"})', eval_time: 30m, exp_samples: [{ labels: '{}', value: 6 }] }

  - name: workers that have left the DNS are down
    interval: 1m
    input_series:
      - { series: 'up{job="agentcore-api", instance="api:8000"}', values: '1x10' }
    alert_rule_test:
      - alertname: ProcessDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: { job: agentcore-worker, severity: critical }
            exp_annotations: { summary: agentcore-worker does not answer. }

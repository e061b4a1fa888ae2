global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: agentcore-api
    static_configs:
      - targets: ['api:8000']
  - job_name: agentcore-worker
    static_configs:
      - targets: ['worker:8001']

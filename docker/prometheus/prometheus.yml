global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: agentcore-api
    authorization: { credentials_file: /tmp/metrics-token }
    static_configs:
      - targets: ['api:8000']
  - job_name: agentcore-worker
    authorization: { credentials_file: /tmp/metrics-token }
    # Each replica by its own address. The name alone would lead to any one of them, and mix up their counters.
    dns_sd_configs: [{ names: [worker], type: A, port: 8001 }]

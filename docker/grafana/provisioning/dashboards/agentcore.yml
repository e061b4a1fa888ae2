apiVersion: 1

providers:
  - name: AgentCore
    type: file
    options:
      path: /var/lib/grafana/dashboards

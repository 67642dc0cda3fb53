apiVersion: 1
providers:
  - name: ccc-router
    type: file
    options:
      path: /etc/grafana/dashboards

apiVersion: 1
providers:
  - name: facecase
    type: file
    options:
      path: /etc/grafana/dashboards

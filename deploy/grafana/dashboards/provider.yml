apiVersion: 1
providers:
  - name: nearbayes
    type: file
    options: {path: /etc/grafana/provisioning/dashboards}

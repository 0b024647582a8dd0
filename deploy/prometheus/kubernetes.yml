# A job for a Prometheus inside the cluster. docs/deploy.md says where its two files come from.
scrape_configs:
  - job_name: facecase
    scheme: https
    authorization:
      credentials_file: /etc/prometheus/facecase/token
    tls_config:
      ca_file: /etc/prometheus/facecase/certificate.pem
      server_name: localhost # the certificate always has this name, and never the pod's address
    kubernetes_sd_configs:
      - role: pod
    relabel_configs:
      - source_labels:
          - __meta_kubernetes_pod_label_app_kubernetes_io_instance
          - __meta_kubernetes_pod_container_port_name
        regex: facecase;https
        action: keep
      - source_labels: [__meta_kubernetes_pod_name]
        target_label: instance

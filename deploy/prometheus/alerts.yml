groups:
  - name: facecase
    rules:
      - alert: FacecaseDown
        expr: up{job="facecase"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "facecase on {{ $labels.instance }} does not answer"
      - alert: FacecaseProcessDown
        expr: facecase_process_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The {{ $labels.process }} process is not running"
      - alert: FacecaseRestarting
        expr: increase(facecase_process_restarts_total[15m]) > 3
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.process }} process keeps restarting"
      - alert: FacecaseRedisDown
        expr: facecase_redis_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Redis is away, so events wait in memory and reviews are not applied"
      - alert: FacecaseCameraDown
        expr: facecase_camera_up == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "Camera {{ $labels.camera }} is down"
      - alert: FacecaseOverloaded
        expr: rate(facecase_frames_dropped_total[5m]) > 0.25 * rate(facecase_frames_analysed_total[5m])
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Camera {{ $labels.camera }} loses frames because the machine is too slow"
      - alert: FacecaseSlow
        expr: histogram_quantile(0.95, rate(facecase_delay_seconds_bucket[5m])) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Frames from {{ $labels.camera }} take over a second to match"
      - alert: FacecaseFacesUnclear
        expr: >-
          sum without (status) (increase(facecase_decisions_total{status="unclear"}[6h]))
          > 10 + 0.5 * sum without (status) (increase(facecase_decisions_total[6h]))
        labels: {severity: warning}
        annotations:
          summary: "Most faces at {{ $labels.camera }} are unclear; `facecase doctor` says why"
      - alert: FacecaseReceiverBehind
        expr: facecase_receiver_delay_seconds > 300
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Events wait for {{ $labels.receiver }}"

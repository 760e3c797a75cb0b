groups:
  - name: nearbayes
    rules:
      - alert: NearbayesDown
        expr: up{job="nearbayes"} == 0 or absent(up{job="nearbayes"})
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "A replica doesn't answer, or there is none."}

      - alert: NearbayesFailing
        expr: |
          sum(rate(nearbayes_requests_total{status=~"5..", route!~".*/ready"}[5m]))
            / sum(rate(nearbayes_requests_total[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "Over 1% of requests get 500 (see the log) or 503 (add replicas)."}

      - alert: NearbayesSlow
        expr: |
          histogram_quantile(0.99, sum by (route, le) (
            rate(nearbayes_request_duration_seconds_bucket{route=~"/predict/(cancer|sms)"}[5m])
          )) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "The 99th percentile of single predictions is over 100 ms."}

      - alert: NearbayesModelRefused
        expr: sum by (model) (increase(nearbayes_failed_reloads_total[1h])) > 0
        labels: {severity: warning}
        annotations: {summary: "A new model was refused. Mend its folder before the next restart."}

      - alert: NearbayesVersionsDiffer
        expr: count by (model) (sum by (model, version) (nearbayes_model_workers)) > 1
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "Workers serve different versions of one model."}

      - alert: NearbayesUnfamiliarInput
        expr: |
          sum by (model) (increase(nearbayes_warnings_total{warning=~"unfamiliar_.*"}[1h]))
            / (sum by (model) (increase(nearbayes_predictions_total[1h])) > 100) > 0.2
        for: 30m
        labels: {severity: warning}
        annotations: {summary: "Over a fifth of inputs are unlike the training data."}

      - record: model:nearbayes:mean_probability
        expr: |
          sum by (model) (increase(nearbayes_probability_sum[1h]))
            / (sum by (model) (increase(nearbayes_probability_count[1h])) > 100)

      - alert: NearbayesDrift
        expr: |
          abs(model:nearbayes:mean_probability - model:nearbayes:mean_probability offset 1d) > 0.15
        for: 1h
        labels: {severity: warning}
        annotations: {summary: "The mean probability has moved by over 0.15 since yesterday."}

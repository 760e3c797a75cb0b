groups:
  - name: nearbayes
    rules:
      - alert: NearbayesDown
        expr: up{job="nearbayes"} == 0 or absent(up{job="nearbayes"})
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "A replica doesn't answer, or there is none."}

      # Predictions only: probes and scrapes would outnumber those of a quiet service.
      - record: nearbayes:failed_predictions:ratio30m
        expr: |
          sum(rate(nearbayes_requests_total{route=~"/predict/.+|.+/infer", status=~"5.."}[30m]))
            / sum(rate(nearbayes_requests_total{route=~"/predict/.+|.+/infer", status=~"[25].."}[30m]))

      - record: nearbayes:failed_predictions:ratio5m
        expr: |
          sum(rate(nearbayes_requests_total{route=~"/predict/.+|.+/infer", status=~"5.."}[5m]))
            / sum(rate(nearbayes_requests_total{route=~"/predict/.+|.+/infer", status=~"[25].."}[5m]))

      # The long window stands in while the short one holds no request at all.
      - alert: NearbayesFailing
        expr: |
          (nearbayes:failed_predictions:ratio5m >= 0 or nearbayes:failed_predictions:ratio30m) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "Over 1% of predictions get 500 (see the log) or 503 (add replicas)."}

      - alert: NearbayesSlow
        expr: |
          histogram_quantile(0.99, sum by (route, le) (
            rate(nearbayes_request_duration_seconds_bucket{route=~"/predict/(cancer|sms)"}[5m])
          )) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "The 99th percentile of single predictions is over 100 ms."}

      - alert: NearbayesModelRefused
        expr: sum by (model) (increase(nearbayes_failed_reloads_total{model!="corrections"}[1h])) > 0
        labels: {severity: warning}
        annotations: {summary: "A new model was refused. Mend its folder before the next restart."}

      - alert: NearbayesCorrectionsRefused
        expr: sum(increase(nearbayes_failed_reloads_total{model="corrections"}[1h])) > 0
        labels: {severity: warning}
        annotations: {summary: "A corrections file was refused, so its new rows don't apply."}

      - alert: NearbayesVersionsDiffer
        expr: count by (model) (sum by (model, version) (nearbayes_model_workers)) > 1
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "Workers serve different versions of a model or of the corrections."}

  # Signs of a stale model. A ratio over an hour needs more than 100 predictions.
  # Answers under flag=scam have that label, and are held against their own past and baseline.
  - name: nearbayes-staleness
    rules:
      - alert: NearbayesModelOld
        expr: time() - min by (model) (nearbayes_model_trained_timestamp_seconds{model="sms"}) > 180 * 86400
        labels: {severity: info}
        annotations: {summary: "The SMS model is over 180 days old, and scams change. Retrain it."}

      - record: model:nearbayes:corrected_ratio
        expr: |
          sum by (model) (increase(nearbayes_corrections_total[1h]))
            / (sum by (model) (increase(nearbayes_predictions_total[1h])) > 100)

      - alert: NearbayesManyCorrections
        expr: model:nearbayes:corrected_ratio > 0.1
        for: 6h
        labels: {severity: info}
        annotations: {summary: "Corrections decide over a tenth of answers. Retrain with them."}

      - alert: NearbayesUnfamiliarInput
        expr: |
          sum by (model) (increase(nearbayes_warnings_total{warning=~"unfamiliar_.*"}[1h]))
            / (sum by (model) (increase(nearbayes_predictions_total[1h])) > 100) > 0.2
        for: 30m
        labels: {severity: warning}
        annotations: {summary: "Over a fifth of inputs are unlike the training data."}

      - record: model:nearbayes:mean_probability
        expr: |
          sum by (model, flag) (increase(nearbayes_probability_sum[1h]))
            / (sum by (model, flag) (increase(nearbayes_probability_count[1h])) > 100)

      - alert: NearbayesDrift
        expr: |
          abs(model:nearbayes:mean_probability - model:nearbayes:mean_probability offset 1d) > 0.15
        for: 1h
        labels: {severity: warning}
        annotations: {summary: "The mean probability has moved by over 0.15 since yesterday."}

      # Upwards only: most traffic has fewer positives than training data does.
      - alert: NearbayesAboveBaseline
        expr: model:nearbayes:mean_probability - max by (model, flag) (nearbayes_baseline_probability) > 0.15
        for: 1h
        labels: {severity: warning}
        annotations: {summary: "The mean probability is over 0.15 above the card's."}

      - record: model:nearbayes:unsure_ratio
        expr: |
          (sum by (model, flag) (increase(nearbayes_probability_bucket{le="0.8"}[1h]))
            - sum by (model, flag) (increase(nearbayes_probability_bucket{le="0.2"}[1h])))
            / (sum by (model, flag) (increase(nearbayes_probability_count[1h])) > 100)

      # No mix of the two labels is more unsure than the more unsure of them.
      - alert: NearbayesUnsure
        expr: model:nearbayes:unsure_ratio - max by (model, flag) (nearbayes_baseline_unsure_ratio) > 0.1
        for: 1h
        labels: {severity: warning}
        annotations: {summary: "More answers are between 0.2 and 0.8 than the card explains."}

      - record: category:nearbayes:ratio
        expr: |
          sum by (flag, category) (increase(nearbayes_categories_total[1h]))
            / on (flag) group_left () (sum by (flag) (increase(nearbayes_categories_total[1h])) > 100)

      - alert: NearbayesCategoryShift
        expr: abs(category:nearbayes:ratio - category:nearbayes:ratio offset 1w) > 0.15
        for: 6h
        labels: {severity: info}
        annotations: {summary: "A category's share has moved by over 0.15 since last week."}

# For `promtool test rules`: each alert fires on its own fault, and none on a healthy service.
# `count by (alertname)` names the alerts that fire without repeating their summaries.
rule_files: [alerts.yml]
evaluation_interval: 5m
group_eval_order: [nearbayes, nearbayes-staleness]
tests:
  - name: sick
    interval: 1m
    input_series:
      - {series: 'up{job="nearbayes"}', values: 0x1700}
      - {series: 'nearbayes_requests_total{route="/predict/sms", status="503"}', values: 0+9x1700}
      - {series: 'nearbayes_request_duration_seconds_bucket{route="/predict/sms", le="1.0"}', values: 0+9x1700}
      - {series: 'nearbayes_request_duration_seconds_bucket{route="/predict/sms", le="+Inf"}', values: 0+9x1700}
      - {series: 'nearbayes_failed_reloads_total{model="sms"}', values: 0x1680 1x20}
      - {series: 'nearbayes_model_workers{model="sms", version="a"}', values: 1x1700}
      - {series: 'nearbayes_model_workers{model="sms", version="b"}', values: 1x1700}
      - {series: 'nearbayes_warnings_total{model="sms", warning="unfamiliar_text"}', values: 0+5x1700}
      - {series: 'nearbayes_predictions_total{model="sms"}', values: 0+9x1700}
      - {series: 'nearbayes_probability_count{model="sms"}', values: 0+9x1700}
      - {series: 'nearbayes_probability_sum{model="sms"}', values: 0+1x1500 1505+5x200}
    promql_expr_test:
      - expr: &firing count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 1700m
        exp_samples:
          - {labels: '{alertname="NearbayesDown"}', value: 1}
          - &failing {labels: '{alertname="NearbayesFailing"}', value: 1}
          - {labels: '{alertname="NearbayesSlow"}', value: 1}
          - {labels: '{alertname="NearbayesModelRefused"}', value: 1}
          - {labels: '{alertname="NearbayesVersionsDiffer"}', value: 1}
          - {labels: '{alertname="NearbayesUnfamiliarInput"}', value: 1}
          - {labels: '{alertname="NearbayesDrift"}', value: 1}

  - name: quiet, with one prediction in 20 minutes, and each fails until one succeeds
    interval: 1m
    input_series:
      - {series: 'up{job="nearbayes"}', values: 1x60}
      - {series: 'nearbayes_requests_total{route="/health/live", status="200"}', values: 0+6x60}
      - {series: 'nearbayes_requests_total{route="/health/ready", status="200"}', values: 0+30x60}
      - {series: 'nearbayes_requests_total{route="/metrics", status="200"}', values: 0+4x60}
      - {series: 'nearbayes_requests_total{route="/v2/models/sms/infer", status="500"}', values: 0x7 1x19 2x32}
      - {series: 'nearbayes_requests_total{route="/v2/models/sms/infer", status="200"}', values: 0x47 1x12}
    promql_expr_test:
      - {expr: *firing, eval_time: 15m, exp_samples: [*failing]}
      - {expr: *firing, eval_time: 45m, exp_samples: [*failing]}
      - {expr: *firing, eval_time: 50m, exp_samples: []}

  - name: stale, too slowly to differ from yesterday
    interval: 5m
    input_series:
      - {series: 'up{job="nearbayes"}', values: 1x2200}
      - {series: 'nearbayes_model_trained_timestamp_seconds{model="sms"}', values: -15000000x2200}
      - {series: 'nearbayes_failed_reloads_total{model="corrections"}', values: 0x2195 1x5}
      - {series: 'nearbayes_predictions_total{model="sms"}', values: 0+100x2200}
      - {series: 'nearbayes_corrections_total{model="sms", kind="host"}', values: 0+20x2200}
      - {series: 'nearbayes_categories_total{model="sms", category="service"}', values: 0+90x1000 90050+50x1200}
      - {series: 'nearbayes_categories_total{model="sms", category="scam"}', values: 0+10x1000 10050+50x1200}
      - {series: 'nearbayes_probability_count{model="sms"}', values: 0+100x2200}
      - {series: 'nearbayes_probability_sum{model="sms"}', values: 0+30x700 21040+40x699 49050+50x800}
      - {series: 'nearbayes_probability_bucket{model="sms", le="0.2"}', values: 0+30x2200}
      - {series: 'nearbayes_probability_bucket{model="sms", le="0.8"}', values: 0+70x2200}
      - {series: 'nearbayes_baseline_probability{model="sms"}', values: 0.32x2200}
      - {series: 'nearbayes_baseline_unsure_ratio{model="sms", label="spam"}', values: 0.2x2200}
    promql_expr_test:
      - expr: *firing
        eval_time: 11000m
        exp_samples:
          - {labels: '{alertname="NearbayesModelOld"}', value: 1}
          - {labels: '{alertname="NearbayesCorrectionsRefused"}', value: 1}
          - {labels: '{alertname="NearbayesManyCorrections"}', value: 1}
          - {labels: '{alertname="NearbayesCategoryShift"}', value: 2}
          - {labels: '{alertname="NearbayesAboveBaseline"}', value: 1}
          - {labels: '{alertname="NearbayesUnsure"}', value: 1}

  - name: healthy, with much less spam than the card was measured on
    interval: 2m
    input_series:
      - {series: 'up{job="nearbayes"}', values: 1x5500}
      - {series: 'nearbayes_requests_total{route="/predict/sms", status="200"}', values: 0+100x5500}
      - {series: 'nearbayes_requests_total{route="/predict/sms", status="422"}', values: 0+9x5500}
      - {series: 'nearbayes_requests_total{route="/predict/sms", status="503"}', values: 0x5500}
      - {series: 'nearbayes_requests_total{route="/health/ready", status="503"}', values: 0+9x5500}
      - {series: 'nearbayes_request_duration_seconds_bucket{route="/predict/sms", le="0.001"}', values: 0+9x5500}
      - {series: 'nearbayes_request_duration_seconds_bucket{route="/predict/sms", le="+Inf"}', values: 0+9x5500}
      - {series: 'nearbayes_failed_reloads_total{model="sms"}', values: 0x5500}
      - {series: 'nearbayes_failed_reloads_total{model="corrections"}', values: 0x5500}
      - {series: 'nearbayes_model_workers{model="sms", version="a"}', values: 2x5500}
      - {series: 'nearbayes_model_trained_timestamp_seconds{model="sms"}', values: 0x5500}
      - {series: 'nearbayes_warnings_total{model="sms", warning="unfamiliar_text"}', values: 0+10x5500}
      - {series: 'nearbayes_predictions_total{model="sms"}', values: 0+100x5500}
      - {series: 'nearbayes_corrections_total{model="sms", kind="host"}', values: 0+2x5500}
      - {series: 'nearbayes_categories_total{model="sms", category="service"}', values: 0+98x5500}
      - {series: 'nearbayes_categories_total{model="sms", category="scam"}', values: 0+2x5500}
      - {series: 'nearbayes_probability_count{model="sms"}', values: 0+100x5500}
      - {series: 'nearbayes_probability_sum{model="sms"}', values: 0+5x5500}
      - {series: 'nearbayes_probability_bucket{model="sms", le="0.2"}', values: 0+79x5500}
      - {series: 'nearbayes_probability_bucket{model="sms", le="0.8"}', values: 0+99x5500}
      - {series: 'nearbayes_baseline_probability{model="sms"}', values: 0.32x5500}
      - {series: 'nearbayes_baseline_unsure_ratio{model="sms", label="ham"}', values: 0.08x5500}
      - {series: 'nearbayes_baseline_unsure_ratio{model="sms", label="spam"}', values: 0.2x5500}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 11000m, exp_samples: []}

  - name: healthy, while nine tenths of the traffic move to flag=scam, where promotions score low
    interval: 10m
    input_series:
      - {series: 'up{job="nearbayes"}', values: 1x1100}
      - {series: 'nearbayes_probability_count{model="sms"}', values: 0+1000x1000 1000100+100x99}
      - {series: 'nearbayes_probability_sum{model="sms"}', values: 0+400x1000 400040+40x99}
      - {series: 'nearbayes_categories_total{model="sms", category="service"}', values: 0+600x1000 600060+60x99}
      - {series: 'nearbayes_categories_total{model="sms", category="promotion"}', values: 0+400x1000 400040+40x99}
      - {series: 'nearbayes_probability_count{model="sms", flag="scam"}', values: 0x1000 900+900x99}
      - {series: 'nearbayes_probability_sum{model="sms", flag="scam"}', values: 0x1000 18+18x99}
      - {series: 'nearbayes_categories_total{model="sms", flag="scam", category="service"}', values: 0x1000 360+360x99}
      - {series: 'nearbayes_categories_total{model="sms", flag="scam", category="promotion"}', values: 0x1000 540+540x99}
      - {series: 'nearbayes_baseline_probability{model="sms"}', values: 0.4x1100}
      - {series: 'nearbayes_baseline_probability{model="sms", flag="scam"}', values: 0.2x1100}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 10200m, exp_samples: []}
      - {expr: ALERTS, eval_time: 10900m, exp_samples: []}

  - name: a wave of scams under flag=scam, which the other traffic and its baseline would hide
    interval: 10m
    input_series:
      - {series: 'up{job="nearbayes"}', values: 1x1100}
      - {series: 'nearbayes_probability_count{model="sms"}', values: 0+900x1100}
      - {series: 'nearbayes_probability_sum{model="sms"}', values: 0+270x1100}
      - {series: 'nearbayes_probability_bucket{model="sms", le="0.2"}', values: 0+600x1100}
      - {series: 'nearbayes_probability_bucket{model="sms", le="0.8"}', values: 0+700x1100}
      - {series: 'nearbayes_categories_total{model="sms", category="service"}', values: 0+900x1100}
      - {series: 'nearbayes_probability_count{model="sms", flag="scam"}', values: 0+100x1100}
      - {series: 'nearbayes_probability_sum{model="sms", flag="scam"}', values: 0+2x1000 2040+40x99}
      - {series: 'nearbayes_probability_bucket{model="sms", flag="scam", le="0.2"}', values: 0+98x1000 98045+45x99}
      - {series: 'nearbayes_probability_bucket{model="sms", flag="scam", le="0.8"}', values: 0+99x1000 99080+80x99}
      - {series: 'nearbayes_categories_total{model="sms", flag="scam", category="service"}', values: 0+98x1000 98060+60x99}
      - {series: 'nearbayes_categories_total{model="sms", flag="scam", category="scam"}', values: 0+2x1000 2040+40x99}
      - {series: 'nearbayes_baseline_probability{model="sms"}', values: 0.4x1100}
      - {series: 'nearbayes_baseline_probability{model="sms", flag="scam"}', values: 0.2x1100}
      - {series: 'nearbayes_baseline_unsure_ratio{model="sms", label="spam"}', values: 0.3x1100}
      - {series: 'nearbayes_baseline_unsure_ratio{model="sms", flag="scam", label="spam"}', values: 0.2x1100}
    promql_expr_test:
      - expr: count by (alertname, flag) (ALERTS{alertstate="firing"})
        eval_time: 10900m
        exp_samples:
          - {labels: '{alertname="NearbayesDrift", flag="scam"}', value: 1}
          - {labels: '{alertname="NearbayesAboveBaseline", flag="scam"}', value: 1}
          - {labels: '{alertname="NearbayesUnsure", flag="scam"}', value: 1}
          - {labels: '{alertname="NearbayesCategoryShift", flag="scam"}', value: 2}

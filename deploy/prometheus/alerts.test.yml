# For `promtool test rules`: every alert fires on a sick service, and none on a healthy one.
rule_files: [alerts.yml]
evaluation_interval: 5m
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
      - {expr: 'count(ALERTS{alertstate="firing"})', eval_time: 1700m, exp_samples: [{value: 7}]}
  - name: healthy
    interval: 1m
    input_series:
      - {series: 'up{job="nearbayes"}', values: 1x1700}
      - {series: 'nearbayes_requests_total{route="/predict/sms", status="422"}', values: 0+9x1700}
      - {series: 'nearbayes_requests_total{route="/health/ready", status="503"}', values: 0+9x1700}
      - {series: 'nearbayes_request_duration_seconds_bucket{route="/predict/sms", le="0.001"}', values: 0+9x1700}
      - {series: 'nearbayes_request_duration_seconds_bucket{route="/predict/sms", le="+Inf"}', values: 0+9x1700}
      - {series: 'nearbayes_failed_reloads_total{model="sms"}', values: 0x1700}
      - {series: 'nearbayes_model_workers{model="sms", version="a"}', values: 2x1700}
      - {series: 'nearbayes_warnings_total{model="sms", warning="unfamiliar_text"}', values: 0+1x1700}
      - {series: 'nearbayes_predictions_total{model="sms"}', values: 0+9x1700}
      - {series: 'nearbayes_probability_count{model="sms"}', values: 0+9x1700}
      - {series: 'nearbayes_probability_sum{model="sms"}', values: 0+1x1700}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 1700m, exp_samples: []}

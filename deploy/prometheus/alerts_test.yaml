# For `promtool test rules`: "well" must raise nothing, and "ill" every alert.
rule_files: [alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="agenttap", instance="well"}', values: 1x30}
      - {series: 'up{job="agenttap", instance="ill"}', values: 0x30}
      - {series: 'agenttap_packets_total{instance="well"}', values: 0+100000x30}
      - {series: 'agenttap_packets_total{instance="ill"}', values: 0+100000x30}
      - {series: 'agenttap_kernel_drops_total{instance="well"}', values: 0+10x30}
      - {series: 'agenttap_kernel_drops_total{instance="ill"}', values: 0+1000x30}
      - {series: 'agenttap_interface_drops_total{instance="well"}', values: 0x30}
      - {series: 'agenttap_interface_drops_total{instance="ill"}', values: 0x30}
      - {series: 'agenttap_interface_silence_seconds{instance="well"}', values: 1x30}
      - {series: 'agenttap_interface_silence_seconds{instance="ill"}', values: 0+60x30}
      - {series: 'agenttap_feed_age_seconds{instance="well"}', values: 60x30}
      - {series: 'agenttap_feed_age_seconds{instance="ill"}', values: 0+60x30}
      - {series: 'agenttap_redis_up{instance="well"}', values: 1x30}
      - {series: 'agenttap_redis_up{instance="ill"}', values: 0x30}
      - {series: 'agenttap_sink_lag_seconds{instance="well"}', values: 2x30}
      - {series: 'agenttap_sink_lag_seconds{instance="ill"}', values: 0+60x30}
      - {series: 'agenttap_sink_dropped_total{instance="well"}', values: 7x30}
      - {series: 'agenttap_sink_dropped_total{instance="ill"}', values: 0x30}
      - {series: 'agenttap_sink_rejected_total{instance="well"}', values: 0x30}
      - {series: 'agenttap_sink_rejected_total{instance="ill"}', values: 0+1x30}
      - {series: 'agenttap_queue_drops_total{instance="well", thread="0"}', values: 0x30}
      - {series: 'agenttap_queue_drops_total{instance="ill", thread="0"}', values: 0+1x30}
      - {series: 'agenttap_future_events_total{instance="well"}', values: 3x30}
      - {series: 'agenttap_future_events_total{instance="ill"}', values: 0+1x30}
      - {series: 'agenttap_health_conditions{instance="well", condition="reload-failed"}', values: 0x30}
      - {series: 'agenttap_health_conditions{instance="ill", condition="reload-failed"}', values: 1x30}
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples: [{labels: '{instance="ill"}', value: 10}]

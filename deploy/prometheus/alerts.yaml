# Prometheus alert rules for sensors that are scraped as the job "agenttap".
groups:
  - name: agenttap
    rules:
      - alert: AgenttapDown
        expr: up{job="agenttap"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer, so its network may be unwatched."
      - alert: AgenttapPacketLoss
        expr: >
          (rate(agenttap_kernel_drops_total[5m]) + rate(agenttap_interface_drops_total[5m]))
          > 0.001 * rate(agenttap_packets_total[5m])
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} drops over 0.1% of the packets on {{ $labels.interface }}."
      - alert: AgenttapInterfaceSilent
        expr: agenttap_interface_silence_seconds > 300
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has had no packet on {{ $labels.interface }} for 5 minutes."
      - alert: AgenttapFeedDead
        expr: agenttap_feed_age_seconds > 900
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has had nothing from {{ $labels.feed }} for 15 minutes."
      - alert: AgenttapRedisUnavailable
        expr: agenttap_redis_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot use Redis, so its alerts wait."
      - alert: AgenttapStoreUnavailable
        expr: agenttap_store_up == 0 unless agenttap_redis_up
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot write to its state folder, so its alerts wait."
      - alert: AgenttapSinkBehind
        expr: agenttap_sink_lag_seconds > 300
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has records for {{ $labels.sink }} that are 5 minutes old."
      - alert: AgenttapSinkLostRecords
        expr: increase(agenttap_sink_dropped_total[15m]) + increase(agenttap_sink_rejected_total[15m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} could not deliver some records to {{ $labels.sink }}."
      - alert: AgenttapMemoryFull
        expr: >
          increase(agenttap_evictions_total[15m]) + increase(agenttap_facts_dropped_total[15m]) > 0
          or sum without (thread) (increase(agenttap_queue_drops_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is losing state; raise limits.memory."
      - alert: AgenttapClockSkew
        expr: increase(agenttap_future_events_total[15m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} gets records from the future; check the clocks."
      - alert: AgenttapNeedsAttention
        expr: agenttap_health_conditions{condition=~"reload-failed|checkpoint-failed|feed-unusable"} > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} reports {{ $labels.condition }}; see its log."

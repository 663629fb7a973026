# Prometheus alert rules. They work with /metrics and with /metrics?totals=true.
groups:
  - name: rowcast
    rules:
      - alert: RowcastDown
        expr: up{job="rowcast"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: The API or its database is down.

      - alert: RowcastHasNoWorker
        expr: rowcast_workers == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No worker is running, so nothing is matched or sent.

      - alert: RowcastMatchingIsBehind
        expr: rowcast_unmatched_age_seconds > 60
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Matching is stuck, or slower than your writes.

      - alert: RowcastSendingIsHeld
        expr: rowcast_sending_held == 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: The database was restored and not adopted, or ROWCAST_HOLD is set.

      - alert: RowcastLostEvents
        expr: increase(rowcast_lost_events_total[15m]) > 0
        labels: { severity: critical }
        annotations:
          summary: Writes went on without their events.

      - alert: RowcastEventsLackData
        expr: increase(rowcast_capture_faults_total[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: Writes were recorded without their data.

      - alert: RowcastPublicEventsWait
        expr: rowcast_lookup_age_seconds > 60
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: A slow or failing lookup holds back a store's public events.

      - alert: RowcastDeliveriesAreOverdue
        expr: rowcast_overdue_seconds > 600
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A receiver is down, or slower than its events.

      - alert: RowcastDeadLetters
        expr: increase(rowcast_dead_letters_total[1h]) > 0
        labels: { severity: warning }
        annotations:
          summary: Deliveries were given up.

      - alert: RowcastSubscriberDisabled
        expr: rowcast_disabled > 0
        labels: { severity: warning }
        annotations:
          summary: Rowcast has switched off a subscription, flow or function.

      - alert: RowcastProjectionStopped
        expr: rowcast_stopped_projections > 0
        labels: { severity: warning }
        annotations:
          summary: An error has stopped a projection.

# For `promtool test rules`. Every series is healthy for ten minutes, and then goes wrong.
rule_files: [alerts.yml]

tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="rowcast"}', values: 1x9 0x30 }
      - { series: 'rowcast_workers', values: 2x9 0x30 }
      - { series: 'rowcast_unmatched_age_seconds', values: 60x9 61x30 }
      - { series: 'rowcast_sending_held{reason="restored"}', values: 0x9 1x30 }
      - { series: 'rowcast_lost_events_total', values: 3x9 4x30 }
      - { series: 'rowcast_capture_faults_total{store="acme"}', values: 3x9 4x30 }
      - { series: 'rowcast_lookup_age_seconds{store="acme"}', values: 60x9 61x30 }
      - { series: 'rowcast_overdue_seconds{id="crm"}', values: 600x9 601x30 }
      - { series: 'rowcast_dead_letters_total{id="crm"}', values: 3x9 4x30 }
      - { series: 'rowcast_disabled{id="crm"}', values: 0x9 1x30 }
      - { series: 'rowcast_stopped_projections', values: 0x9 1x30 }

    alert_rule_test:
      - { alertname: RowcastDown, eval_time: 11m, exp_alerts: [] }
      - alertname: RowcastDown
        eval_time: 12m
        exp_alerts:
          - exp_labels: { severity: critical, job: rowcast }
            exp_annotations:
              summary: The API or its database is down.

      - { alertname: RowcastHasNoWorker, eval_time: 11m, exp_alerts: [] }
      - alertname: RowcastHasNoWorker
        eval_time: 12m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: No worker is running, so nothing is matched or sent.

      - { alertname: RowcastMatchingIsBehind, eval_time: 14m, exp_alerts: [] }
      - alertname: RowcastMatchingIsBehind
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: Matching is stuck, or slower than your writes.

      - { alertname: RowcastSendingIsHeld, eval_time: 14m, exp_alerts: [] }
      - alertname: RowcastSendingIsHeld
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: critical, reason: restored }
            exp_annotations:
              summary: The database was restored and not adopted, or ROWCAST_HOLD is set.

      - { alertname: RowcastLostEvents, eval_time: 9m, exp_alerts: [] }
      - alertname: RowcastLostEvents
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: Writes went on without their events.

      - { alertname: RowcastEventsLackData, eval_time: 9m, exp_alerts: [] }
      - alertname: RowcastEventsLackData
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: warning, store: acme }
            exp_annotations:
              summary: Writes were recorded without their data.

      - { alertname: RowcastPublicEventsWait, eval_time: 14m, exp_alerts: [] }
      - alertname: RowcastPublicEventsWait
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning, store: acme }
            exp_annotations:
              summary: A slow or failing lookup holds back a store's public events.

      - { alertname: RowcastDeliveriesAreOverdue, eval_time: 19m, exp_alerts: [] }
      - alertname: RowcastDeliveriesAreOverdue
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, id: crm }
            exp_annotations:
              summary: A receiver is down, or slower than its events.

      - { alertname: RowcastDeadLetters, eval_time: 9m, exp_alerts: [] }
      - alertname: RowcastDeadLetters
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: warning, id: crm }
            exp_annotations:
              summary: Deliveries were given up.

      - { alertname: RowcastSubscriberDisabled, eval_time: 9m, exp_alerts: [] }
      - alertname: RowcastSubscriberDisabled
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: warning, id: crm }
            exp_annotations:
              summary: Rowcast has switched off a subscription, flow or function.

      - { alertname: RowcastProjectionStopped, eval_time: 9m, exp_alerts: [] }
      - alertname: RowcastProjectionStopped
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: An error has stopped a projection.

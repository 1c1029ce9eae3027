# Example alert rules. They assume that the scrape job is named "leakbell". docs/web.md lists every metric.
groups:
  - name: leakbell
    rules:
      - alert: LeakbellDown
        expr: up{job="leakbell"} == 0 or absent(up{job="leakbell"})
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: leakbell cannot be scraped, so it may not be watching
          description: Check that the worker is running.

      - alert: LeakbellNotReady
        expr: leakbell_ready == 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: leakbell cannot poll or cannot deliver
          description: Run "leakbell status" for the cause and the fix.

      - alert: LeakbellProblem
        expr: leakbell_problems{blocking="false"} > 0
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "leakbell has a health problem: {{ $labels.cause }}"
          description: Run "leakbell status" for the cause and the fix.

      # Keep the limit at three times the interval that "leakbell plan" shows, or more.
      - alert: LeakbellStealerPollsLate
        expr: leakbell_last_success_age_seconds{source="stealer"} > 3 * 3600
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A domain's infostealer logs have not been checked for {{ $value | humanizeDuration }}
          description: Run "leakbell plan" to see whether credits or the throttle hold it back.

      - alert: LeakbellPollsFailing
        expr: |
          sum without (source, outcome) (increase(leakbell_polls_total{outcome!~"ok|plan|quota"}[1h]))
            / sum without (source, outcome) (increase(leakbell_polls_total[1h])) > 0.5
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: Most of leakbell's polls are failing
          description: The worker's log gives the reason for each.

      # The worker stops at its reserve, 10% by default. Less than half of that left means another user of the key.
      - alert: LeakbellCreditsLow
        expr: leakbell_credits_remaining{quota="daily"} / leakbell_credits_limit < 0.05
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The API key has {{ $value | humanizePercentage }} of its daily credits left
          description: Polls wait until the quota resets.

      - alert: LeakbellOutboxStuck
        expr: leakbell_outbox_oldest_age_seconds > 30 * 60
        labels: { severity: critical }
        annotations:
          summary: An alert has waited {{ $value | humanizeDuration }} for delivery
          description: Run "leakbell outbox" to see why.

      - alert: LeakbellMessagesParked
        expr: leakbell_outbox_depth{state="parked"} > 0
        labels: { severity: critical }
        annotations:
          summary: A channel has refused messages for good
          description: Fix the cause, then run "leakbell outbox retry".

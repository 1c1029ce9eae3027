export const firstSchema = `
  -- Every identity ever seen. Rows are never deleted; pruning and erasure only clear "finding".
  CREATE TABLE seen (id TEXT PRIMARY KEY, finding INTEGER) STRICT, WITHOUT ROWID;

  -- "seq" is the order of arrival and is never reused, so that a digest can cover a range of it.
  CREATE TABLE findings (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    domain TEXT NOT NULL,
    group_key TEXT NOT NULL,
    subject TEXT NOT NULL,
    account TEXT NOT NULL,
    site TEXT,
    severity INTEGER NOT NULL,
    company_login INTEGER NOT NULL,
    reasons TEXT NOT NULL,
    details TEXT NOT NULL,
    occurred_at INTEGER,
    first_seen_at INTEGER NOT NULL,
    baseline INTEGER NOT NULL,
    ignored INTEGER NOT NULL,
    status TEXT NOT NULL
  ) STRICT;
  CREATE INDEX findings_by_account ON findings (account, site);
  CREATE INDEX findings_by_group ON findings (group_key, severity, company_login);

  CREATE TABLE triage (finding INTEGER NOT NULL, at INTEGER NOT NULL, status TEXT NOT NULL, note TEXT) STRICT;
  CREATE INDEX triage_by_finding ON triage (finding);

  -- Running counts, so that no summary has to scan the findings. New findings are added a page at
  -- a time, which is much faster than a trigger; the triggers below follow the rarer changes.
  CREATE TABLE group_counts (
    group_key TEXT NOT NULL,
    severity INTEGER NOT NULL,
    status TEXT NOT NULL,
    baseline INTEGER NOT NULL,
    domain TEXT NOT NULL,
    kind TEXT NOT NULL,
    count INTEGER NOT NULL,
    first_seq INTEGER NOT NULL,
    last_seq INTEGER NOT NULL,
    occurred_at INTEGER NOT NULL,
    PRIMARY KEY (group_key, severity, status, baseline)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX groups_by_arrival ON group_counts (last_seq);
  CREATE INDEX groups_needing_action ON group_counts (first_seq)
    WHERE status = 'open' AND severity >= 2 AND baseline = 0;

  CREATE TABLE totals (
    domain TEXT NOT NULL,
    kind TEXT NOT NULL,
    severity INTEGER NOT NULL,
    status TEXT NOT NULL,
    baseline INTEGER NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (domain, kind, severity, status, baseline)
  ) STRICT, WITHOUT ROWID;

  -- New findings by UTC day, without history and ignored ones.
  CREATE TABLE daily_counts (
    day TEXT NOT NULL,
    domain TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (day, domain)
  ) STRICT, WITHOUT ROWID;

  CREATE TRIGGER count_status_change AFTER UPDATE OF status ON findings BEGIN
    UPDATE group_counts SET count = count - 1
      WHERE (group_key, severity, status, baseline) = (old.group_key, old.severity, old.status, old.baseline);
    INSERT INTO group_counts
      VALUES (new.group_key, new.severity, new.status, new.baseline, new.domain, new.kind, 1, new.seq, new.seq,
        coalesce(new.occurred_at, 0))
      ON CONFLICT DO UPDATE
      SET count = count + 1, first_seq = min(first_seq, new.seq), last_seq = max(last_seq, new.seq);
    DELETE FROM group_counts WHERE group_key = old.group_key AND count = 0;
    UPDATE totals SET count = count - 1
      WHERE (domain, kind, severity, status, baseline) = (old.domain, old.kind, old.severity, old.status, old.baseline);
    INSERT INTO totals VALUES (new.domain, new.kind, new.severity, new.status, new.baseline, 1)
      ON CONFLICT DO UPDATE SET count = count + 1;
  END;

  CREATE TRIGGER forget_finding AFTER DELETE ON findings BEGIN
    UPDATE seen SET finding = NULL WHERE id = old.id;
    DELETE FROM triage WHERE finding = old.seq;
    UPDATE group_counts SET count = count - 1
      WHERE (group_key, severity, status, baseline) = (old.group_key, old.severity, old.status, old.baseline);
    DELETE FROM group_counts WHERE group_key = old.group_key AND count = 0;
    UPDATE totals SET count = count - 1
      WHERE (domain, kind, severity, status, baseline) = (old.domain, old.kind, old.severity, old.status, old.baseline);
  END;

  CREATE TABLE streams (
    source TEXT NOT NULL,
    domain TEXT NOT NULL,
    lane TEXT NOT NULL,
    interval_ms INTEGER NOT NULL,
    checked_at INTEGER,
    waiting_since INTEGER,
    paused_until INTEGER NOT NULL,
    due_at INTEGER AS (max(paused_until, coalesce(waiting_since, checked_at + interval_ms))),
    progress TEXT NOT NULL,
    UNIQUE (source, domain)
  ) STRICT;
  CREATE INDEX streams_by_due ON streams (lane, due_at);

  CREATE TABLE baselines (
    source TEXT NOT NULL,
    domain TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    ended_at INTEGER,
    summarised INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (source, domain)
  ) STRICT, WITHOUT ROWID;

  -- The outbox: an item is a finding that waits for a channel, until it is sealed into a message.
  CREATE TABLE items (
    channel TEXT NOT NULL,
    finding INTEGER NOT NULL,
    group_key TEXT NOT NULL,
    severity INTEGER NOT NULL,
    queued_at INTEGER NOT NULL,
    held_by TEXT,
    held_until INTEGER NOT NULL,
    PRIMARY KEY (channel, finding)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX items_by_group ON items (channel, group_key);
  CREATE INDEX items_by_severity ON items (channel, severity DESC);
  CREATE INDEX items_by_holder ON items (held_by, severity) WHERE held_by IS NOT NULL;

  CREATE TABLE messages (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    channel TEXT NOT NULL,
    type TEXT NOT NULL,
    priority INTEGER NOT NULL,
    thread TEXT,
    notice TEXT,
    created_at INTEGER NOT NULL,
    state TEXT NOT NULL DEFAULT 'pending',
    attempts INTEGER NOT NULL DEFAULT 0,
    next_attempt_at INTEGER NOT NULL DEFAULT 0,
    last_error TEXT,
    accepted TEXT NOT NULL DEFAULT '[]',
    refused TEXT NOT NULL DEFAULT '[]',
    was_parked INTEGER NOT NULL DEFAULT 0,
    settled_at INTEGER
  ) STRICT;
  CREATE INDEX messages_by_state ON messages (state, channel, priority DESC);
  CREATE INDEX messages_by_age ON messages (channel, created_at);
  CREATE INDEX messages_by_thread ON messages (channel, thread) WHERE state = 'pending';

  -- Groups that a pager has been told about, and not yet told to resolve.
  CREATE TABLE incidents (
    channel TEXT NOT NULL,
    group_key TEXT NOT NULL,
    PRIMARY KEY (channel, group_key)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT, WITHOUT ROWID;
`;

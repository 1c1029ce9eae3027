// What waits for a channel, and what a pager has open, went by findings and groups. It now goes by cases.

export const outbox = `
  ALTER TABLE items RENAME TO old_items;
  CREATE TABLE items (
    id INTEGER PRIMARY KEY,
    channel TEXT NOT NULL,
    case_id INTEGER NOT NULL,
    domain TEXT NOT NULL,
    severity INTEGER NOT NULL,
    overdue INTEGER NOT NULL,
    queued_at INTEGER NOT NULL,
    held_by TEXT,
    held_until INTEGER NOT NULL,
    batch TEXT,
    count INTEGER AS (json_array_length(findings)) STORED,
    findings TEXT NOT NULL
  ) STRICT;
  INSERT INTO items
  SELECT NULL, channel, case_id, domain, old_items.severity, 0, queued_at, held_by, held_until, NULL, json_array(seq)
  FROM old_items JOIN findings ON seq = finding ORDER BY seq;
  DROP TABLE old_items;
  CREATE INDEX items_by_case ON items (case_id, channel);
  CREATE INDEX items_in_line ON items (channel, held_until, severity DESC, batch);
  CREATE INDEX items_by_holder ON items (held_by, batch, severity) WHERE held_by IS NOT NULL;
  CREATE INDEX items_by_batch ON items (channel, batch) WHERE batch IS NOT NULL;
  CREATE TABLE read_tallies (holder TEXT PRIMARY KEY, tally TEXT NOT NULL) STRICT, WITHOUT ROWID;

  DROP INDEX messages_by_age;
  CREATE INDEX alerts_by_age ON messages (channel, settled_at, state) WHERE type = 'alert';

  CREATE TABLE told (
    case_id INTEGER NOT NULL,
    channel TEXT NOT NULL,
    severity INTEGER NOT NULL,
    event INTEGER NOT NULL,
    first_message TEXT NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (case_id, channel)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX told_by_message ON told (message);

  ALTER TABLE incidents RENAME COLUMN group_key TO key;
  ALTER TABLE incidents ADD COLUMN delivered INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE incidents ADD COLUMN acknowledged INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE incidents ADD COLUMN scope TEXT;
  UPDATE incidents SET delivered = (channel, key) NOT IN (
    SELECT channel, thread FROM messages WHERE type = 'alert' AND thread IS NOT NULL
  );
  CREATE TABLE incident_cases (
    channel TEXT NOT NULL,
    incident TEXT NOT NULL,
    case_id INTEGER NOT NULL,
    severity INTEGER,
    PRIMARY KEY (channel, incident, case_id)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX incidents_by_case ON incident_cases (case_id);
  INSERT INTO incident_cases
  SELECT channel, key, id, NULL FROM incidents JOIN case_groups ON group_key = key JOIN cases ON id = case_id
  WHERE NOT history AND status IN ('open', 'acknowledged');
`;

// The tables that came with cases, in the order in which `cases.ts` fills them.

export const CASE_TABLES = `
  CREATE TABLE cases (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    domain TEXT NOT NULL,
    first_seq INTEGER NOT NULL,
    history INTEGER NOT NULL,
    join_key TEXT,
    incident_key TEXT,
    severity INTEGER NOT NULL,
    status TEXT NOT NULL,
    owner TEXT,
    version INTEGER NOT NULL,
    opened_at INTEGER NOT NULL,
    alerted_at INTEGER,
    due_at INTEGER,
    overdue_at INTEGER,
    acknowledged_at INTEGER,
    closed_at INTEGER
  ) STRICT;
  CREATE INDEX cases_to_join ON cases (join_key) WHERE join_key IS NOT NULL;
  CREATE INDEX cases_by_incident ON cases (incident_key) WHERE incident_key IS NOT NULL;

  -- "finding" is set when a decision was about that one alone. "state" is the case as the event left it, and
  -- "news" the worst severity among the findings that it brought.
  CREATE TABLE events (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    case_id INTEGER NOT NULL,
    at INTEGER NOT NULL,
    actor TEXT NOT NULL,
    type TEXT NOT NULL,
    note TEXT,
    finding INTEGER,
    state TEXT,
    news INTEGER
  ) STRICT;
  CREATE INDEX events_by_case ON events (case_id);
  CREATE INDEX changes ON events (seq) WHERE state IS NOT NULL;

  ALTER TABLE findings ADD COLUMN case_id INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE triage ADD COLUMN actor TEXT;
  DROP INDEX findings_by_group;
`;

const cellOf = (row: 'old' | 'new') =>
  `${row}.case_id, ${row}.group_key, ${row}.severity, ${row}.status, ${row}.reasons`;
const totalOf = (row: 'old' | 'new', history: string) =>
  `${row}.domain, ${row}.kind, ${row}.severity, ${row}.status, ${row}.${history}`;

const UNCOUNT_FINDING = `
  UPDATE case_counts SET count = count - 1 WHERE (case_id, group_key, severity, status, reasons) = (${cellOf('old')});
  DELETE FROM case_counts WHERE (case_id, group_key, severity, status, reasons) = (${cellOf('old')}) AND count = 0;
  UPDATE totals SET count = count - 1 WHERE (domain, kind, severity, status, baseline) = (${totalOf('old', 'baseline')});
`;

export const CASE_COUNTS = `
  CREATE INDEX findings_by_case ON findings (case_id, severity, company_login);

  -- Running counts, so that a case of 200,000 findings is described as quickly as a small one.
  CREATE TABLE case_counts (
    case_id INTEGER NOT NULL,
    group_key TEXT NOT NULL,
    severity INTEGER NOT NULL,
    status TEXT NOT NULL,
    reasons TEXT NOT NULL,
    baseline INTEGER NOT NULL,
    domain TEXT NOT NULL,
    kind TEXT NOT NULL,
    count INTEGER NOT NULL,
    occurred_at INTEGER NOT NULL,
    PRIMARY KEY (case_id, group_key, severity, status, reasons)
  ) STRICT, WITHOUT ROWID;
  INSERT INTO case_counts
  SELECT case_id, group_key, severity, status, reasons, baseline, domain, kind, count(*), coalesce(max(occurred_at), 0)
  FROM findings GROUP BY 1, 2, 3, 4, 5;

  CREATE TABLE case_groups (group_key TEXT NOT NULL, case_id INTEGER NOT NULL, PRIMARY KEY (group_key, case_id))
    STRICT, WITHOUT ROWID;
  INSERT INTO case_groups SELECT DISTINCT group_key, case_id FROM case_counts ORDER BY 1, 2;
  CREATE TRIGGER forget_group AFTER DELETE ON case_counts
  WHEN NOT EXISTS (SELECT 1 FROM case_counts WHERE case_id = old.case_id AND group_key = old.group_key) BEGIN
    DELETE FROM case_groups WHERE group_key = old.group_key AND case_id = old.case_id;
  END;

  DROP TRIGGER count_status_change;
  DROP TRIGGER forget_finding;
  DROP TABLE group_counts;

  CREATE TRIGGER recount_finding AFTER UPDATE OF status, reasons ON findings BEGIN
    INSERT INTO case_counts VALUES (${cellOf('new')}, new.baseline, new.domain, new.kind, 1, coalesce(new.occurred_at, 0))
      ON CONFLICT DO UPDATE SET count = count + 1;
    INSERT INTO totals VALUES (${totalOf('new', 'baseline')}, 1) ON CONFLICT DO UPDATE SET count = count + 1;
    ${UNCOUNT_FINDING}
  END;

  CREATE TRIGGER forget_finding AFTER DELETE ON findings BEGIN
    UPDATE seen SET finding = NULL WHERE id = old.id;
    DELETE FROM triage WHERE finding = old.seq;
    ${UNCOUNT_FINDING}
  END;
`;

const COUNT_CASE = `INSERT INTO case_totals VALUES (${totalOf('new', 'history')}, 1) ON CONFLICT DO UPDATE SET count = count + 1;`;
const UNCOUNT_CASE = `
  UPDATE case_totals SET count = count - 1 WHERE (domain, kind, severity, status, history) = (${totalOf('old', 'history')});
  DELETE FROM case_totals WHERE (domain, kind, severity, status, history) = (${totalOf('old', 'history')}) AND count = 0;
`;

export const CASE_TOTALS = `
  CREATE INDEX cases_to_do ON cases (severity DESC) WHERE status = 'open' AND history = 0;
  CREATE INDEX cases_in_progress ON cases (severity DESC) WHERE status = 'acknowledged';
  CREATE INDEX cases_by_deadline ON cases (overdue_at, due_at) WHERE status = 'open' AND due_at IS NOT NULL;

  CREATE TABLE case_totals (
    domain TEXT NOT NULL,
    kind TEXT NOT NULL,
    severity INTEGER NOT NULL,
    status TEXT NOT NULL,
    history INTEGER NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (domain, kind, severity, status, history)
  ) STRICT, WITHOUT ROWID;
  INSERT INTO case_totals SELECT domain, kind, severity, status, history, count(*) FROM cases GROUP BY 1, 2, 3, 4, 5;

  CREATE TRIGGER count_case AFTER INSERT ON cases BEGIN ${COUNT_CASE} END;
  CREATE TRIGGER recount_case AFTER UPDATE OF domain, severity, status ON cases BEGIN ${COUNT_CASE} ${UNCOUNT_CASE} END;
`;

export const OUTBOX_BY_CASE = `
  -- An item now holds up to a hundred findings, so that a dump is few rows. An "overdue" one stands for its case.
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
  SELECT NULL, channel, case_id, domain, old_items.severity, 0, queued_at, held_by, held_until, batch, json_array(seq)
  FROM old_items JOIN findings ON seq = finding ORDER BY seq;
  DROP TABLE old_items;
  CREATE INDEX items_by_case ON items (case_id, channel);
  CREATE INDEX items_in_line ON items (channel, held_until, severity DESC, batch);
  CREATE INDEX items_by_holder ON items (held_by, batch, severity) WHERE held_by IS NOT NULL;
  CREATE INDEX items_by_batch ON items (channel, batch) WHERE batch IS NOT NULL;
  DELETE FROM read_tallies;

  -- What each channel has been told of a case: how bad it was, through which event, and in which messages.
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

  -- An incident covers the findings of its cases that are in "scope" and have at least "severity". That is -1 for
  -- the case itself, and null until a worker has read it from the channel's config.
  DROP TRIGGER forget_incident;
  ALTER TABLE incidents RENAME COLUMN group_key TO key;
  ALTER TABLE incidents ADD COLUMN acknowledged INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE incidents ADD COLUMN scope TEXT;
  CREATE TABLE incident_cases (
    channel TEXT NOT NULL,
    incident TEXT NOT NULL,
    case_id INTEGER NOT NULL,
    severity INTEGER,
    PRIMARY KEY (channel, incident, case_id)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX incidents_by_case ON incident_cases (case_id);
  INSERT OR IGNORE INTO incident_cases
  SELECT channel, incident, id, NULL FROM incident_groups JOIN case_groups USING (group_key) JOIN cases ON id = case_id
  WHERE NOT history AND status IN ('open', 'acknowledged');
  DROP TABLE incident_groups;
  CREATE TRIGGER forget_incident AFTER DELETE ON incidents BEGIN
    DELETE FROM incident_cases WHERE channel = old.channel AND incident = old.key;
  END;

  CREATE TRIGGER forget_case AFTER DELETE ON cases BEGIN
    DELETE FROM events WHERE case_id = old.id;
    DELETE FROM told WHERE case_id = old.id;
    DELETE FROM items WHERE case_id = old.id;
    ${UNCOUNT_CASE}
  END;
`;

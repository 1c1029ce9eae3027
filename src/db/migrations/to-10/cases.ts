import type Sqlite from 'better-sqlite3';
import { dayPart, keyOf, normalise, personOf } from '../released-keys.ts';

// Every finding gets the case that it would have joined. No case gets a deadline, so nothing alerts again.

const FINDINGS_PER_READ = 2000;
const DAY = 86_400_000;

interface Row {
  seq: number;
  id: string;
  kind: string;
  domain: string;
  groupKey: string;
  subject: string;
  details: string;
  occurredAt: number | null;
  firstSeenAt: number;
  baseline: number;
  ignored: number;
  triagedAt: number | null;
}

export function cases(connection: Sqlite.Database): void {
  connection.function('person_of', { deterministic: true }, personOf);
  connection.exec(String.raw`UPDATE findings SET account = person_of(subject) WHERE account GLOB '*[\+]*@*'`);
  connection.exec(TABLES);
  fileFindings(connection);
  connection.exec([FINDING_COUNTS, STATES, EVENTS, CASE_COUNTS].join(''));
}

function fileFindings(connection: Sqlite.Database): void {
  const select = connection.prepare<[number], Row>(`
    SELECT seq, id, kind, domain, group_key AS groupKey, subject, details, occurred_at AS occurredAt,
      first_seen_at AS firstSeenAt, baseline, ignored, (SELECT min(at) FROM triage WHERE finding = seq) AS triagedAt
    FROM findings WHERE seq > ? ORDER BY seq LIMIT ${FINDINGS_PER_READ}
  `);
  // Until all are filed, "acknowledged_at" holds when somebody first acted on a batch.
  const joinable = connection.prepare<
    [string, string],
    { id: number; openedAt: number; actedAt: number | null }
  >(`
    SELECT id, opened_at AS openedAt, acknowledged_at AS actedAt FROM cases
    WHERE join_key = ? AND domain = ? ORDER BY id DESC LIMIT 1
  `);
  const open = connection.prepare(`
    INSERT INTO cases (kind, domain, first_seq, history, join_key, incident_key, opened_at, severity, status, version)
    VALUES (:kind, :domain, :seq, :baseline, :joinKey, :incidentKey, :firstSeenAt, 0, 'open', 1)
  `);
  const act = connection.prepare(
    'UPDATE cases SET acknowledged_at = min(coalesce(acknowledged_at, :at), :at) WHERE id = :id',
  );
  const file = connection.prepare('UPDATE findings SET case_id = ? WHERE seq = ?');

  for (let rows = select.all(0); rows.length > 0; rows = select.all(rows.at(-1)?.seq ?? 0)) {
    for (const row of rows) {
      const { kind, firstSeenAt, triagedAt } = row;
      const isBatch = kind === 'combolist';
      const joinKey = keyOf('case', kind, `${row.baseline}${row.ignored}`, ...caseParts(row).map(normalise));
      const last = joinable.get(joinKey, row.domain);
      const joins =
        last &&
        (!isBatch || Math.abs(firstSeenAt - last.openedAt) < DAY) &&
        firstSeenAt <= (last.actedAt ?? Infinity);
      const id = joins
        ? last.id
        : open.run({ ...row, joinKey, incidentKey: keyAtPager(row) }).lastInsertRowid;
      file.run(id, row.seq);
      if (triagedAt !== null && isBatch) act.run({ id, at: triagedAt });
    }
  }
  connection.exec(`
    UPDATE cases SET join_key = NULL, acknowledged_at = NULL WHERE acknowledged_at IS NOT NULL;
  `);
}

/** What the findings of one case have in common, beside their kind. */
function caseParts({ id, kind, subject, details, occurredAt }: Row): string[] {
  const { logId, hostname, breach } = JSON.parse(details);
  if (kind === 'stealer')
    return logId === undefined ? [dayPart(occurredAt), hostname ?? subject] : [String(logId)];
  if (kind === 'combolist') return [];
  if (kind === 'breach') return [breach];
  return [kind === 'lookalike' ? subject : id];
}

/** Where the group was the case already, a later finding joins the incident that may be open under its key. */
function keyAtPager(row: Row): string | null {
  if (row.baseline) return null;
  return !row.ignored && (row.kind === 'stealer' || row.kind === 'breach')
    ? row.groupKey
    : keyOf('case', 'incident', row.id);
}

const TABLES = `
  DROP TRIGGER count_status_change;
  DROP TRIGGER forget_finding;
  DROP TABLE group_counts;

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

  CREATE TABLE events (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    case_id INTEGER NOT NULL,
    at INTEGER NOT NULL,
    actor TEXT NOT NULL,
    type TEXT NOT NULL,
    note TEXT,
    finding INTEGER,
    state TEXT,
    news INTEGER,
    domain TEXT NOT NULL DEFAULT ''
  ) STRICT;
  CREATE INDEX events_by_case ON events (case_id);
  CREATE INDEX changes ON events (seq) WHERE state IS NOT NULL;

  ALTER TABLE findings ADD COLUMN case_id INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE triage ADD COLUMN actor TEXT;
  DROP INDEX findings_by_group;
`;

const FINDING_COUNTS = `
  CREATE INDEX findings_by_case ON findings (case_id, severity, company_login);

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
`;

const STATES = `
  UPDATE cases SET alerted_at = iif(history, NULL, opened_at), (severity, status) = (
    SELECT max(severity), CASE WHEN max(status = 'open') THEN 'open' WHEN max(status = 'acknowledged') THEN 'acknowledged'
      WHEN max(status = 'resolved') THEN 'resolved' ELSE 'dismissed' END
    FROM case_counts WHERE case_id = cases.id
  );

  -- One decision was stored once for each finding that it touched.
  CREATE TEMP TABLE decisions AS
  SELECT case_id, at, triage.status, note, count(*) AS findings, min(finding) AS finding, max(triage.rowid) AS place
  FROM triage CROSS JOIN findings ON seq = finding GROUP BY 1, 2, 3, 4;
  CREATE INDEX temp.decisions_by_case ON decisions (case_id, place);

  UPDATE cases SET
    acknowledged_at = (SELECT min(at) FROM decisions WHERE case_id = cases.id AND status = 'acknowledged'),
    closed_at = iif(status = 'acknowledged', NULL, coalesce((SELECT max(at) FROM decisions WHERE case_id = cases.id), opened_at))
  WHERE status <> 'open';
  UPDATE cases SET join_key = NULL WHERE history AND id IN (SELECT case_id FROM decisions);
`;

// A decision changed the case if it took in all its findings, or was the last word and agrees with them.
const EVENTS = `
  INSERT INTO events (case_id, domain, at, actor, type) SELECT id, domain, opened_at, 'leakbell', 'opened' FROM cases;
  INSERT INTO events (case_id, domain, at, actor, type, note, finding)
  SELECT case_id, domain, at, 'unknown', type, note, iif(findings = 1, finding, NULL) FROM (
    SELECT decisions.*, domain, iif(
      findings = (SELECT sum(count) FROM case_counts WHERE case_id = cases.id) OR (
        decisions.status = cases.status AND cases.status <> 'open'
          AND place = (SELECT max(place) FROM decisions WHERE case_id = cases.id)
      ),
      iif(decisions.status = 'open', 'reopened', decisions.status), 'noted'
    ) AS type
    FROM decisions JOIN cases ON id = case_id
  ) WHERE type <> 'noted' OR note IS NOT NULL ORDER BY place;
  DROP TABLE decisions;
  CREATE INDEX events_by_domain ON events (domain);
`;

const CASE_COUNTS = `
  CREATE INDEX cases_by_domain ON cases (domain);
  CREATE INDEX cases_in_line ON cases (severity, status, history);
  CREATE INDEX cases_owned ON cases (status) WHERE owner IS NOT NULL;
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

  CREATE TABLE case_days (
    day TEXT NOT NULL,
    domain TEXT NOT NULL,
    severity INTEGER NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (day, severity, domain)
  ) STRICT, WITHOUT ROWID;
  INSERT INTO case_days SELECT date(opened_at / 1000, 'unixepoch'), domain, severity, count(*)
  FROM cases WHERE NOT history GROUP BY 1, 2, 3;
`;

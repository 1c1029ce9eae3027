import type Sqlite from 'better-sqlite3';
import { incidentKeyOf, joinKeyOf, takesMore } from '../../../cases/joining.ts';
import type { Sighting } from '../../../findings/finding.ts';
import { traitsOf } from '../../../findings/kinds/kinds.ts';
import { CASE_COUNTS, CASE_TABLES, CASE_TOTALS, OUTBOX_BY_CASE } from './case-tables.ts';

// Every finding gets the case that it would have joined. No case gets a deadline, so nothing alerts again.

const FINDINGS_PER_READ = 2000;

type Row = Omit<Sighting, 'details'> & {
  seq: number;
  details: string;
  firstSeenAt: number;
  baseline: number;
  ignored: number;
  triagedAt: number | null;
};

export function cases(connection: Sqlite.Database): void {
  connection.exec(CASE_TABLES);
  fileFindings(connection);
  connection.exec([CASE_COUNTS, STATES, CASE_TOTALS, EVENTS, OUTBOX_BY_CASE].join(''));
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
      const arrival = { baseline: row.baseline === 1, ignored: row.ignored === 1 };
      const joinKey = joinKeyOf({ ...row, details: JSON.parse(row.details) } as Sighting, arrival);
      const last = joinable.get(joinKey, row.domain);
      const joins =
        last && takesMore({ kind, ...last }, firstSeenAt) && firstSeenAt <= (last.actedAt ?? Infinity);
      const id = joins
        ? last.id
        : open.run({ ...row, joinKey, incidentKey: keyAtPager(row) }).lastInsertRowid;
      file.run(id, row.seq);
      if (triagedAt !== null && traitsOf(kind).caseIs === 'batch') act.run({ id, at: triagedAt });
    }
  }
  connection.exec(`
    UPDATE cases SET join_key = NULL, acknowledged_at = NULL WHERE acknowledged_at IS NOT NULL;
  `);
}

/** Where the group was the case already, a later finding joins the incident that may be open under its key. */
function keyAtPager(row: Row): string | null {
  if (row.baseline) return null;
  return !row.ignored && (row.kind === 'stealer' || row.kind === 'breach')
    ? row.groupKey
    : incidentKeyOf(row);
}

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
  INSERT INTO events (case_id, at, actor, type) SELECT id, opened_at, 'leakbell', 'opened' FROM cases;
  INSERT INTO events (case_id, at, actor, type, note, finding)
  SELECT case_id, at, 'unknown', type, note, iif(findings = 1, finding, NULL) FROM (
    SELECT decisions.*, iif(
      findings = (SELECT sum(count) FROM case_counts WHERE case_id = cases.id) OR (
        decisions.status = cases.status AND cases.status <> 'open'
          AND place = (SELECT max(place) FROM decisions WHERE case_id = cases.id)
      ),
      iif(decisions.status = 'open', 'reopened', decisions.status), 'noted'
    ) AS type
    FROM decisions JOIN cases ON id = case_id
  ) WHERE type <> 'noted' OR note IS NOT NULL ORDER BY place;
  DROP TABLE decisions;
`;

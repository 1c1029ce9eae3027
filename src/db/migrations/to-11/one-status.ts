// Findings lose their own status and their group. Each follows its case, unless a mark keeps the status that it had.
// Their two columns go when `foreignKeys` rebuilds the table.

const MARK = "coalesce((SELECT status FROM marks WHERE finding = seq ORDER BY id DESC), 'open')";
const statusOf = (mark: string) =>
  `iif(${mark} IN ('resolved', 'dismissed') OR cases.status = 'open', ${mark}, cases.status)`;

const MARKS = `
  CREATE TABLE marks (
    id INTEGER PRIMARY KEY,
    case_id INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
    finding INTEGER REFERENCES findings ON DELETE CASCADE,
    account TEXT,
    through_seq INTEGER NOT NULL,
    status TEXT NOT NULL,
    version INTEGER NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0,
    at INTEGER NOT NULL,
    actor TEXT,
    note TEXT
  ) STRICT;
  CREATE INDEX marks_by_case ON marks (case_id, account, finding);
  CREATE INDEX marks_by_finding ON marks (finding);

  -- A decision about a whole case was stored once for each of its findings. The case's event tells it now.
  INSERT INTO marks
  SELECT NULL, case_id, seq, NULL, seq, triage.status, 0, 0, at, actor, note FROM triage CROSS JOIN findings ON seq = finding
  WHERE NOT EXISTS (
    SELECT 1 FROM events INDEXED BY events_by_case
    WHERE case_id = findings.case_id AND at = triage.at AND finding IS NULL
      AND type = iif(triage.status = 'open', 'reopened', triage.status) AND (triage.note IS NULL OR note = triage.note)
  ) ORDER BY triage.rowid;

  -- Whatever would now have another status, such as what was closed before its case reopened, is marked too.
  -- An open finding of an acknowledged case cannot be kept apart, and is in progress with it.
  INSERT INTO marks
  SELECT NULL, case_id, seq, NULL, seq, findings.status, 0, 0, coalesce(at, first_seen_at), actor, note
  FROM findings CROSS JOIN cases ON cases.id = case_id
    LEFT JOIN triage ON triage.rowid = (SELECT max(rowid) FROM triage WHERE finding = seq)
  WHERE ${statusOf(MARK)} <> iif(findings.status = 'open', cases.status, findings.status);

  DROP TABLE triage;
  DROP TABLE case_groups;
  DROP INDEX cases_by_incident;
`;

const COUNTS = `
  DROP TABLE case_counts;
  CREATE TABLE case_counts (
    case_id INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
    domain TEXT NOT NULL,
    severity INTEGER NOT NULL,
    mark TEXT NOT NULL,
    reasons TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (case_id, domain, severity, mark, reasons)
  ) STRICT, WITHOUT ROWID;
  INSERT INTO case_counts
  SELECT case_id, domain, severity, ${MARK}, reasons, count(*) FROM findings NOT INDEXED GROUP BY 1, 2, 3, 4, 5;

  DROP TABLE totals;
  CREATE TABLE totals (
    organisation TEXT NOT NULL,
    domain TEXT NOT NULL,
    kind TEXT NOT NULL,
    severity INTEGER NOT NULL,
    status TEXT NOT NULL,
    baseline INTEGER NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (organisation, domain, kind, severity, status, baseline)
  ) STRICT, WITHOUT ROWID;
  INSERT INTO totals
  SELECT organisation, domain, kind, case_counts.severity, ${statusOf('mark')}, history, sum(count)
  FROM case_counts CROSS JOIN cases ON id = case_id GROUP BY 1, 2, 3, 4, 5, 6;
`;

export const oneStatus = MARKS + COUNTS;

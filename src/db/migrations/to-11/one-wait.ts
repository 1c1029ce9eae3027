import { hash } from 'node:crypto';
import { type Change, rebuildTable } from '../step.ts';

// Holds and batches become one wait and summaries, and the outbox begins to read cases' events.

const REFUSALS = `
  -- The attempts that surely did not arrive. A message with no others may be replaced.
  ALTER TABLE messages ADD COLUMN refusals INTEGER NOT NULL DEFAULT 0;
  -- For a message that replaced others: since when the oldest of those had waited.
  ALTER TABLE messages ADD COLUMN waiting_since INTEGER;

  -- Only the last attempt's outcome was kept.
  UPDATE messages SET refusals = 1 WHERE attempts = 1 AND state = 'parked' AND last_error GLOB 'HTTP 4[0-9][0-9]:*';
`;

const SUMMARIES = `
  CREATE TABLE summaries (
    id INTEGER PRIMARY KEY,
    channel TEXT NOT NULL,
    read TEXT,
    reason TEXT NOT NULL,
    first_cases TEXT NOT NULL DEFAULT '[]',
    told_at INTEGER,
    severity INTEGER NOT NULL DEFAULT 0,
    incident TEXT
  ) STRICT;
  CREATE TEMP TABLE batches AS
  SELECT min(id) AS id, channel, batch, max(held_by) AS read FROM items WHERE batch IS NOT NULL GROUP BY channel, batch;
  INSERT INTO summaries (id, channel, read, reason)
  SELECT id, channel, iif(read IS NULL, NULL, sha256(read)), substr(batch, 1, instr(batch, '-') - 1) FROM batches;
  DROP TABLE read_tallies;
  DELETE FROM state WHERE key GLOB 'summaries/*';
`;

const ITEMS = `(
  id INTEGER PRIMARY KEY,
  channel TEXT NOT NULL,
  case_id INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
  domain TEXT NOT NULL,
  severity INTEGER NOT NULL,
  overdue INTEGER NOT NULL,
  queued_at INTEGER NOT NULL,
  due_at INTEGER NOT NULL,
  read TEXT,
  summary INTEGER REFERENCES summaries,
  count INTEGER AS (json_array_length(findings)) STORED,
  findings TEXT NOT NULL
) STRICT`;

// Only what was held for a summary goes on waiting. A webhook's items were held too, and sent all the same.
const ITEM_ROWS = `
  SELECT id, channel, case_id, domain, severity, overdue, queued_at, iif(batch IS NULL, 0, held_until),
    iif(batch IS NULL, NULL, held_by),
    (SELECT id FROM batches WHERE (channel, batch) = (old.channel, old.batch)), findings
  FROM old WHERE case_id IN (SELECT id FROM cases)
`;

const TOLD = `(
  id INTEGER PRIMARY KEY,
  case_id INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
  channel TEXT NOT NULL,
  message TEXT NOT NULL,
  severity INTEGER NOT NULL,
  event INTEGER NOT NULL,
  from_seq INTEGER,
  through_seq INTEGER,
  overdue INTEGER NOT NULL
) STRICT`;

// An undelivered alert that is the only word of a case stands for all that the case had then. Of any other, the
// findings are not known, so it is sent as it is.
const TOLD_ROWS = `
  SELECT NULL, case_id, channel, sent, severity, event, 0, iif(first_message = message, (
    SELECT max(findings.seq) FROM messages CROSS JOIN findings
    WHERE messages.id = sent AND type = 'alert' AND state <> 'delivered'
      AND findings.case_id = old.case_id AND first_seen_at <= created_at
  ), NULL), EXISTS (
    SELECT 1 FROM messages, cases WHERE messages.id = sent AND cases.id = case_id AND overdue_at <= created_at
  )
  FROM old JOIN (
    SELECT case_id, channel, first_message AS sent FROM old
    UNION SELECT case_id, channel, message FROM old
    UNION SELECT case_id, channel, message FROM alert_log WHERE message IS NOT NULL
  ) USING (case_id, channel)
  WHERE case_id IN (SELECT id FROM cases) ORDER BY sent <> first_message, case_id
`;

const INCIDENT_CASES = `(
  channel TEXT NOT NULL,
  incident TEXT NOT NULL,
  case_id INTEGER NOT NULL,
  severity INTEGER NOT NULL,
  PRIMARY KEY (channel, incident, case_id),
  FOREIGN KEY (channel, incident) REFERENCES incidents ON DELETE CASCADE
) STRICT, WITHOUT ROWID`;

// The first release did not record which findings a pager was told of, so its incidents last while any is left.
const INCIDENT_CASE_ROWS = `
  SELECT channel, incident, case_id, coalesce(severity, 0) FROM old
  WHERE (channel, incident) IN (SELECT channel, key FROM incidents)
`;

const lacks = (statuses: string) => `NOT EXISTS (
  SELECT 1 FROM incident_cases AS paged JOIN cases ON id = case_id
  WHERE (paged.channel, incident) = (incidents.channel, key) AND status IN (${statuses})
)`;

const tellPagers = (type: string, where: string) => `
  INSERT INTO messages (id, channel, type, priority, thread, notice, created_at)
  SELECT 'msg_' || lower(hex(randomblob(16))), channel, '${type}', 15, key,
    json_object('type', '${type}', 'incident', key), (SELECT coalesce(max(created_at), 0) FROM messages)
  FROM incidents WHERE ${where};
`;

const FINISHED = lacks("'open', 'acknowledged'");
const TAKEN_UP = `NOT acknowledged AND ${lacks("'open'")}`;

export const oneWait: Change = (connection) => {
  connection.function('sha256', (text) => hash('sha256', String(text)));
  connection.exec(`
    DROP INDEX items_in_line;
    DROP INDEX items_by_holder;
    DROP INDEX items_by_batch;
    ${REFUSALS}
    ${SUMMARIES}
  `);
  rebuildTable(connection, 'items', ITEMS, ITEM_ROWS);
  rebuildTable(connection, 'told', TOLD, TOLD_ROWS);
  rebuildTable(connection, 'incident_cases', INCIDENT_CASES, INCIDENT_CASE_ROWS);
  connection.exec(`
    DROP TABLE batches;
    CREATE INDEX items_in_line ON items (channel, due_at, severity DESC, summary);
    CREATE INDEX items_by_read ON items (read, summary, severity) WHERE read IS NOT NULL;
    CREATE INDEX items_by_summary ON items (summary) WHERE summary IS NOT NULL;
    CREATE INDEX told_by_case ON told (case_id, channel);
    CREATE INDEX refused_messages ON messages (channel) WHERE state = 'pending' AND refusals > 0;

    ${tellPagers('resolved', FINISHED)}
    DELETE FROM incidents WHERE ${FINISHED};
    DELETE FROM incident_cases WHERE (channel, incident) NOT IN (SELECT channel, key FROM incidents);
    ${tellPagers('acknowledged', TAKEN_UP)}
    UPDATE incidents SET acknowledged = 1 WHERE ${TAKEN_UP};

    INSERT INTO state SELECT 'case-events', json_object('throughEvent', coalesce(max(seq), 0)) FROM events;
  `);
};

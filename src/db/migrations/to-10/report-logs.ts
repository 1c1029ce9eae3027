// Reports count from two logs, which start with what the first release's data shows of the past.

const CASE_LOG = `
  CREATE TABLE case_log (
    domain TEXT NOT NULL,
    case_id INTEGER NOT NULL,
    kind TEXT NOT NULL,
    history INTEGER NOT NULL,
    severity INTEGER NOT NULL,
    status TEXT NOT NULL,
    owner TEXT,
    due_at INTEGER,
    version INTEGER NOT NULL,
    event INTEGER,
    at INTEGER,
    actor TEXT NOT NULL,
    type TEXT NOT NULL,
    restores INTEGER
  ) STRICT;
  CREATE INDEX case_log_by_case ON case_log (domain, case_id);
  CREATE INDEX case_removals ON case_log (at) WHERE type = 'removed';
`;

const STATUS_BY_TYPE = `CASE last.type
  WHEN 'opened' THEN iif((SELECT ignored FROM findings WHERE seq = first_seq), 'dismissed', 'open')
  WHEN 'reopened' THEN 'open' ELSE last.type END`;

// Openings and the first release's decisions kept no state. Their status follows from their type.
const PAST_EVENTS = `
  INSERT INTO case_log
  SELECT cases.domain, id, kind, history,
    CASE state ->> 'severity' WHEN 'low' THEN 0 WHEN 'medium' THEN 1 WHEN 'high' THEN 2 WHEN 'critical' THEN 3 ELSE severity END,
    (
      SELECT coalesce(last.state ->> 'status', ${STATUS_BY_TYPE}) FROM events AS last
      WHERE last.case_id = id AND last.seq <= events.seq AND (last.state IS NOT NULL OR last.type NOT IN ('alerted', 'noted'))
      ORDER BY last.seq DESC
    ),
    state ->> 'owner', iif(state IS NULL, due_at, state ->> 'dueAt'), 0, seq, at, actor, type, NULL
  FROM events JOIN cases ON id = case_id ORDER BY seq;

  -- In the first release, a finding that joined a closed group opened it again without a trace.
  INSERT INTO case_log
  SELECT cases.domain, id, cases.kind, cases.history, cases.severity, cases.status, cases.owner, cases.due_at,
    cases.version, NULL, max(last.at, (SELECT max(first_seen_at) FROM findings WHERE case_id = id)),
    'leakbell', iif(cases.status = 'open', 'reopened', cases.status), NULL
  FROM cases JOIN case_log AS last
    ON last.rowid = (SELECT max(rowid) FROM case_log WHERE domain = cases.domain AND case_id = id)
  WHERE last.status <> cases.status;
`;

const ALERT_LOG = `
  CREATE TABLE alert_log (
    domain TEXT NOT NULL,
    case_id INTEGER NOT NULL,
    channel TEXT NOT NULL,
    queued_at INTEGER NOT NULL,
    message TEXT,
    delivered_at INTEGER
  ) STRICT;
  CREATE INDEX alert_log_by_domain ON alert_log (domain, queued_at);
  CREATE INDEX alerts_on_their_way ON alert_log (message) WHERE message IS NOT NULL;
  CREATE UNIQUE INDEX alerts_unsealed ON alert_log (case_id, channel, domain) WHERE message IS NULL AND delivered_at IS NULL;

  INSERT INTO alert_log
  SELECT domain, case_id, channel, min(queued_at), NULL, NULL FROM items WHERE NOT overdue GROUP BY 1, 2, 3;
  INSERT INTO alert_log
  SELECT DISTINCT domain, case_id, channel, created_at, messages.id, NULL
  FROM messages, json_tree(notice) AS field CROSS JOIN seen ON seen.id = field.atom CROSS JOIN findings ON findings.seq = finding
  WHERE state <> 'delivered' AND messages.type IN ('alert', 'findings') AND field.key = 'id';
`;

export const reportLogs = [CASE_LOG, PAST_EVENTS, ALERT_LOG].join('');

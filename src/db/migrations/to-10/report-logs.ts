// What reports count. None of it names an exposed person, so it outlives erasure and pruning.

const CASE_LOG = `
  -- A case as each event left it. Two types have no event: "rated", when history turned out worse, and "removed".
  -- An undo "restores" an earlier version.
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

const stateOf = (row: string) =>
  `${row}.domain, ${row}.id, ${row}.kind, ${row}.history, ${row}.severity, ${row}.status, ${row}.owner, ${row}.due_at, ${row}.version`;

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
  SELECT ${stateOf('cases')}, NULL, max(last.at, (SELECT max(first_seen_at) FROM findings WHERE case_id = id)),
    'leakbell', iif(cases.status = 'open', 'reopened', cases.status), NULL
  FROM cases JOIN case_log AS last
    ON last.rowid = (SELECT max(rowid) FROM case_log WHERE domain = cases.domain AND case_id = id)
  WHERE last.status <> cases.status;
`;

const CASE_TRIGGERS = `
  -- A case is stored before its event.
  CREATE TRIGGER log_event AFTER INSERT ON events BEGIN
    INSERT INTO case_log SELECT ${stateOf('cases')}, new.seq, new.at, new.actor, new.type, new.state ->> 'restores'
    FROM cases WHERE id = new.case_id;
  END;
  CREATE TRIGGER log_history AFTER UPDATE OF severity ON cases WHEN new.history AND new.severity > old.severity BEGIN
    INSERT INTO case_log
    VALUES (${stateOf('new')}, NULL, (SELECT first_seen_at FROM findings ORDER BY seq DESC), 'leakbell', 'rated', NULL);
  END;
  -- Whoever removes the case has the clock, and fills in the time.
  CREATE TRIGGER log_removal AFTER DELETE ON cases BEGIN
    INSERT INTO case_log VALUES (${stateOf('old')}, NULL, NULL, 'leakbell', 'removed', NULL);
  END;
  CREATE TRIGGER move_case_log AFTER UPDATE OF domain ON cases WHEN new.domain <> old.domain BEGIN
    UPDATE case_log SET domain = new.domain WHERE domain = old.domain AND case_id = old.id;
  END;
`;

const ALERT_LOG = `
  -- Word of a case for one channel. "message" is null until it is sealed.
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

  CREATE TRIGGER log_alert AFTER INSERT ON items WHEN NOT new.overdue BEGIN
    INSERT OR IGNORE INTO alert_log VALUES (new.domain, new.case_id, new.channel, new.queued_at, NULL, NULL);
  END;
`;

const OTHERS = `
  -- Written before an account's findings are removed: in how many cases it was when each of them came.
  -- "person" only tells one account from another.
  CREATE TABLE repeats (
    finding INTEGER PRIMARY KEY,
    domain TEXT NOT NULL,
    person INTEGER NOT NULL,
    at INTEGER NOT NULL,
    cases INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX repeats_by_domain ON repeats (domain, at);

  -- Written before findings are removed from a case that spans domains: since when it had one at each.
  CREATE TABLE case_reach (case_id INTEGER NOT NULL, domain TEXT NOT NULL, at INTEGER NOT NULL, PRIMARY KEY (case_id, domain))
    STRICT, WITHOUT ROWID;

  -- One row: pruning has removed findings from before this time.
  CREATE TABLE pruned (id INTEGER PRIMARY KEY CHECK (id = 1), before INTEGER NOT NULL) STRICT;

  -- The months that a channel needs no further report for. Its earliest is the one before it began to take them.
  CREATE TABLE reported_months (channel TEXT NOT NULL, month TEXT NOT NULL, at INTEGER NOT NULL, PRIMARY KEY (channel, month))
    STRICT, WITHOUT ROWID;
`;

export const reportLogs = [CASE_LOG, PAST_EVENTS, CASE_TRIGGERS, ALERT_LOG, OTHERS].join('');

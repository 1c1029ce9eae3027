// The tables of schema 10 that the first release had nothing to put in.

export const emptyTables = `
  CREATE TABLE actions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    case_id INTEGER,
    organisation TEXT NOT NULL,
    action TEXT NOT NULL,
    actor TEXT NOT NULL,
    username TEXT NOT NULL,
    account_id TEXT,
    sign_in_name TEXT,
    state TEXT NOT NULL DEFAULT 'waiting',
    reason TEXT,
    sends INTEGER NOT NULL DEFAULT 0,
    queued_at INTEGER NOT NULL,
    asked_at INTEGER,
    sent_at INTEGER,
    event INTEGER,
    erased INTEGER NOT NULL DEFAULT 0
  ) STRICT;
  CREATE INDEX actions_by_case ON actions (case_id);
  CREATE INDEX actions_unsettled ON actions (organisation) WHERE state IN ('waiting', 'sent');
  CREATE INDEX actions_asked ON actions (organisation, asked_at) WHERE asked_at IS NOT NULL;
  CREATE INDEX actions_sent ON actions (organisation, sent_at) WHERE sent_at IS NOT NULL;

  CREATE TABLE watches (
    id INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    domain TEXT NOT NULL,
    target TEXT NOT NULL,
    list TEXT NOT NULL
  ) STRICT;
  CREATE INDEX watches_by_domain ON watches (domain);
  CREATE TABLE coverage (watch INTEGER NOT NULL, at INTEGER NOT NULL, state TEXT NOT NULL, PRIMARY KEY (watch, at))
    STRICT, WITHOUT ROWID;
  CREATE TABLE coverage_recorded (id INTEGER PRIMARY KEY CHECK (id = 1), at INTEGER NOT NULL) STRICT;
  CREATE TABLE promised_delays (source TEXT NOT NULL, at INTEGER NOT NULL, ms INTEGER NOT NULL) STRICT;
  CREATE TABLE late_checks (source TEXT NOT NULL, list TEXT NOT NULL, due_at INTEGER NOT NULL, at INTEGER NOT NULL) STRICT;

  CREATE TABLE repeats (
    finding INTEGER PRIMARY KEY,
    domain TEXT NOT NULL,
    person INTEGER NOT NULL,
    at INTEGER NOT NULL,
    cases INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX repeats_by_domain ON repeats (domain, at);
  CREATE TABLE case_reach (case_id INTEGER NOT NULL, domain TEXT NOT NULL, at INTEGER NOT NULL, PRIMARY KEY (case_id, domain))
    STRICT, WITHOUT ROWID;
  CREATE TABLE pruned (id INTEGER PRIMARY KEY CHECK (id = 1), before INTEGER NOT NULL) STRICT;
  CREATE TABLE reported_months (channel TEXT NOT NULL, month TEXT NOT NULL, at INTEGER NOT NULL, PRIMARY KEY (channel, month))
    STRICT, WITHOUT ROWID;
`;

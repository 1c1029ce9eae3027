-- Today's schema. A new database is made from this file, and a test holds the migrations to it, column order included.
-- Times are milliseconds since 1970. A severity is a rank, from 0 (low) to 3 (critical).

-- == Small records ==

-- Slots: one JSON value for each key.
CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT, WITHOUT ROWID;

-- == Findings ==

-- Every identity ever seen. Rows are never deleted: pruning and erasure only clear "finding".
CREATE TABLE seen (
  id TEXT PRIMARY KEY,
  finding INTEGER,
  -- Null for an id of an earlier release, until it holds the tag of the account that took it over. Empty for any other.
  heir TEXT
) STRICT, WITHOUT ROWID;

CREATE TABLE findings (
  -- The order of arrival. It is never reused, so that a digest can cover a range of it.
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL,
  kind TEXT NOT NULL,
  domain TEXT NOT NULL,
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
  -- Checked at the commit, since a page's findings are stored before their new cases.
  case_id INTEGER NOT NULL REFERENCES cases DEFERRABLE INITIALLY DEFERRED,
  -- Set for a combolist or breach row that is not news, or is news for a special reason.
  novelty TEXT
) STRICT;
CREATE INDEX findings_by_account ON findings (account, site);
CREATE INDEX findings_by_case ON findings (case_id, severity, company_login);

-- One row: the key for the tags of masked usernames. It never leaves the database.
CREATE TABLE mask_key (key BLOB NOT NULL) STRICT;
INSERT INTO mask_key VALUES (randomblob(32));

-- One row: pruning has removed findings from before this time.
CREATE TABLE pruned (id INTEGER PRIMARY KEY CHECK (id = 1), before INTEGER NOT NULL) STRICT;

-- == Cases ==

CREATE TABLE cases (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  kind TEXT NOT NULL,
  organisation TEXT NOT NULL,
  first_seq INTEGER NOT NULL,
  history INTEGER NOT NULL,
  -- Null once no finding may join the case.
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
  closed_at INTEGER,
  self_resolved INTEGER NOT NULL DEFAULT 0,
  -- Set while a lookalike is on the block list.
  confirmed_at INTEGER
) STRICT;
CREATE INDEX cases_confirmed ON cases (id) WHERE confirmed_at IS NOT NULL;
CREATE INDEX cases_to_join ON cases (join_key) WHERE join_key IS NOT NULL;
CREATE INDEX cases_by_deadline ON cases (overdue_at, due_at) WHERE status = 'open' AND due_at IS NOT NULL;
CREATE INDEX cases_in_line ON cases (severity, status, history);
CREATE INDEX cases_owned ON cases (status) WHERE owner IS NOT NULL;
CREATE INDEX cases_by_organisation ON cases (organisation);

CREATE TABLE events (
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  case_id INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
  at INTEGER NOT NULL,
  actor TEXT NOT NULL,
  type TEXT NOT NULL,
  note TEXT,
  -- Set when a decision was about this finding alone.
  finding INTEGER,
  -- The case as the event left it.
  state TEXT,
  -- The worst severity among the findings that the event brought.
  news INTEGER,
  -- Always that of the case.
  organisation TEXT NOT NULL,
  -- Set when it is about one account.
  account TEXT
) STRICT;
CREATE INDEX events_by_case ON events (case_id);
CREATE INDEX changes ON events (seq) WHERE state IS NOT NULL;
CREATE INDEX events_by_organisation ON events (organisation);

-- A finding has the status of its case, unless a mark gives it another: see findings/status.ts.
CREATE TABLE marks (
  id INTEGER PRIMARY KEY,
  case_id INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
  -- A mark is of one finding or of one account. With neither, it is of all that the case had closed when it reopened.
  finding INTEGER REFERENCES findings ON DELETE CASCADE,
  account TEXT,
  -- It covers no finding that was stored later.
  through_seq INTEGER NOT NULL,
  -- With 'open', what it covers follows the case again.
  status TEXT NOT NULL,
  -- That of the case before the decision, so the marks of one decision share it.
  version INTEGER NOT NULL,
  undone INTEGER NOT NULL DEFAULT 0,
  at INTEGER NOT NULL,
  actor TEXT,
  note TEXT
) STRICT;
CREATE INDEX marks_by_case ON marks (case_id, account, finding);
CREATE INDEX marks_by_finding ON marks (finding);

-- The machine of an infection, and whether the vendor's record of it has been read.
CREATE TABLE machines (
  case_id INTEGER PRIMARY KEY REFERENCES cases ON DELETE CASCADE,
  log_id INTEGER NOT NULL,
  dated_at INTEGER NOT NULL,
  state TEXT NOT NULL,
  tries INTEGER NOT NULL DEFAULT 0,
  retry_at INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX machines_waiting ON machines (dated_at) WHERE state = 'waiting';

-- Company logins only. "account" is as in findings, and "host" is empty once it has been erased.
CREATE TABLE machine_logins (
  case_id INTEGER NOT NULL REFERENCES machines ON DELETE CASCADE,
  account TEXT NOT NULL,
  username TEXT NOT NULL,
  host TEXT NOT NULL,
  label TEXT,
  UNIQUE (case_id, username, host)
) STRICT;
CREATE INDEX machine_logins_by_account ON machine_logins (account);

-- Whose each domain has been. "until" is set when another organisation takes it.
CREATE TABLE tenures (
  domain TEXT NOT NULL,
  organisation TEXT NOT NULL,
  since INTEGER NOT NULL,
  until INTEGER,
  watched INTEGER NOT NULL
) STRICT;
CREATE UNIQUE INDEX current_tenures ON tenures (domain) WHERE until IS NULL;

-- == Running counts, so that no summary has to scan the findings or the cases ==
-- findings/counts.ts writes those of findings, and cases/table.ts those of cases.

-- The findings of a case. "mark" is the status of their mark, and 'open' without one.
CREATE TABLE case_counts (
  case_id INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
  domain TEXT NOT NULL,
  severity INTEGER NOT NULL,
  mark TEXT NOT NULL,
  reasons TEXT NOT NULL,
  count INTEGER NOT NULL,
  PRIMARY KEY (case_id, domain, severity, mark, reasons)
) STRICT, WITHOUT ROWID;

-- All findings, by the status that they have now.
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

-- New findings by UTC day, without history and ignored ones.
CREATE TABLE daily_counts (
  day TEXT NOT NULL,
  organisation TEXT NOT NULL,
  domain TEXT NOT NULL,
  count INTEGER NOT NULL,
  PRIMARY KEY (day, organisation, domain)
) STRICT, WITHOUT ROWID;

CREATE TABLE case_totals (
  organisation TEXT NOT NULL,
  kind TEXT NOT NULL,
  severity INTEGER NOT NULL,
  status TEXT NOT NULL,
  history INTEGER NOT NULL,
  count INTEGER NOT NULL,
  PRIMARY KEY (organisation, kind, severity, status, history)
) STRICT, WITHOUT ROWID;

-- The cases that are not history, by the UTC day on which they opened and their severity now.
CREATE TABLE case_days (
  day TEXT NOT NULL,
  organisation TEXT NOT NULL,
  severity INTEGER NOT NULL,
  count INTEGER NOT NULL,
  PRIMARY KEY (day, severity, organisation)
) STRICT, WITHOUT ROWID;

-- == Accounts ==

-- Each account's exposure, as last worked out from its leaks, marks and answers.
CREATE TABLE accounts (
  id INTEGER PRIMARY KEY,
  organisation TEXT NOT NULL,
  name TEXT NOT NULL,
  domain TEXT NOT NULL,
  state TEXT NOT NULL,
  severity INTEGER NOT NULL,
  leaked_at INTEGER NOT NULL,
  -- When the directory should next be asked.
  due_at INTEGER,
  UNIQUE (organisation, name)
) STRICT;
CREATE INDEX accounts_in_line ON accounts (organisation, state, severity, leaked_at);
CREATE INDEX accounts_due ON accounts (organisation, iif(state = 'exposed', severity, -1), due_at) WHERE due_at IS NOT NULL;

-- The same within each of its cases.
CREATE TABLE case_accounts (
  case_id INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
  state TEXT NOT NULL,
  severity INTEGER NOT NULL,
  account_id INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  domain TEXT NOT NULL,
  PRIMARY KEY (case_id, state, severity, account_id)
) STRICT, WITHOUT ROWID;
CREATE UNIQUE INDEX cases_of_account ON case_accounts (account_id, case_id);

CREATE TABLE account_totals (
  organisation TEXT NOT NULL,
  domain TEXT NOT NULL,
  state TEXT NOT NULL,
  severity INTEGER NOT NULL,
  count INTEGER NOT NULL,
  PRIMARY KEY (organisation, domain, state, severity)
) STRICT, WITHOUT ROWID;

CREATE TABLE case_account_totals (
  case_id INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
  domain TEXT NOT NULL,
  state TEXT NOT NULL,
  severity INTEGER NOT NULL,
  count INTEGER NOT NULL,
  PRIMARY KEY (case_id, domain, state, severity)
) STRICT, WITHOUT ROWID;

-- Aliases, and tagged addresses that are accounts of their own. This table and the next go by name, and not by the id
-- of an account, since a sighting is looked up before it is stored.
CREATE TABLE account_names (
  organisation TEXT NOT NULL,
  name TEXT NOT NULL,
  account TEXT NOT NULL,
  PRIMARY KEY (organisation, name)
) STRICT, WITHOUT ROWID;
CREATE INDEX names_by_account ON account_names (organisation, account);

-- The last that the directory and the people file said, as JSON.
CREATE TABLE account_answers (
  organisation TEXT NOT NULL,
  name TEXT NOT NULL,
  source TEXT NOT NULL,
  answer TEXT NOT NULL,
  PRIMARY KEY (organisation, name, source)
) STRICT, WITHOUT ROWID;
CREATE INDEX answers_by_id ON account_answers (organisation, answer ->> 'id') WHERE answer ->> 'id' IS NOT NULL;

-- Logins that were still exposed when retention removed their findings.
CREATE TABLE kept_leaks (
  organisation TEXT NOT NULL,
  account TEXT NOT NULL,
  username TEXT NOT NULL,
  kind TEXT NOT NULL,
  site TEXT NOT NULL,
  domain TEXT NOT NULL,
  label TEXT,
  company_login INTEGER NOT NULL,
  severity INTEGER NOT NULL,
  dated_at INTEGER NOT NULL,
  seen_at INTEGER NOT NULL,
  -- A person's decision.
  status TEXT,
  closed_at INTEGER,
  -- Since when none of the account's kept leaks has been exposed.
  ended_at INTEGER,
  UNIQUE (organisation, account, username, kind, site)
) STRICT;
CREATE INDEX kept_leaks_ended ON kept_leaks (ended_at) WHERE ended_at IS NOT NULL;

-- How many accounts moved from one severity to another, where -1 is not exposed. It names nobody, and is never pruned.
CREATE TABLE exposure_log (
  organisation TEXT NOT NULL,
  at INTEGER NOT NULL,
  domain TEXT NOT NULL,
  severity_before INTEGER NOT NULL,
  severity INTEGER NOT NULL,
  state TEXT NOT NULL,
  count INTEGER NOT NULL,
  PRIMARY KEY (organisation, at, domain, severity_before, severity, state)
) STRICT, WITHOUT ROWID;

-- Each change of password that followed an alert. The same holds for it.
CREATE TABLE verified_changes (
  organisation TEXT NOT NULL,
  domain TEXT NOT NULL,
  severity INTEGER NOT NULL,
  alerted_at INTEGER NOT NULL,
  changed_at INTEGER NOT NULL,
  verified_at INTEGER NOT NULL
) STRICT;

-- == Alerts ==

-- Cases that one channel gets as one message. "read" is null once their read has ended, and until then a hash of its name.
CREATE TABLE summaries (
  id INTEGER PRIMARY KEY,
  channel TEXT NOT NULL,
  read TEXT,
  reason TEXT NOT NULL,
  -- The read's first eleven infections. Ten or fewer are told one by one.
  first_cases TEXT NOT NULL DEFAULT '[]',
  told_at INTEGER,
  severity INTEGER NOT NULL DEFAULT 0,
  incident TEXT
) STRICT;

-- An item is up to a hundred findings that wait for a channel, until they are sealed into a message.
CREATE TABLE items (
  id INTEGER PRIMARY KEY,
  channel TEXT NOT NULL,
  case_id INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
  domain TEXT NOT NULL,
  severity INTEGER NOT NULL,
  -- An overdue item stands for its whole case.
  overdue INTEGER NOT NULL,
  queued_at INTEGER NOT NULL,
  -- 0 once that time has come, or its read has ended.
  due_at INTEGER NOT NULL,
  read TEXT,
  summary INTEGER REFERENCES summaries,
  count INTEGER AS (json_array_length(findings)) STORED,
  findings TEXT NOT NULL
) STRICT;
CREATE INDEX items_by_case ON items (case_id, channel);
CREATE INDEX items_in_line ON items (channel, due_at, severity DESC, summary);
CREATE INDEX items_by_read ON items (read, summary, severity) WHERE read IS NOT NULL;
CREATE INDEX items_by_summary ON items (summary) WHERE summary IS NOT NULL;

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
  settled_at INTEGER,
  -- The attempts that surely did not arrive. A message with no others may be replaced.
  refusals INTEGER NOT NULL DEFAULT 0,
  -- For a message that replaced others: since when the oldest of those had waited.
  waiting_since INTEGER
) STRICT;
CREATE INDEX messages_by_state ON messages (state, channel, priority DESC);
CREATE INDEX messages_by_thread ON messages (channel, thread) WHERE state = 'pending';
CREATE INDEX alerts_by_age ON messages (channel, settled_at, state) WHERE type = 'alert';
CREATE INDEX refused_messages ON messages (channel) WHERE state = 'pending' AND refusals > 0;

-- What each message told a channel of a case: how bad it was, and through which event. It outlasts the message.
CREATE TABLE told (
  id INTEGER PRIMARY KEY,
  case_id INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
  channel TEXT NOT NULL,
  message TEXT NOT NULL,
  severity INTEGER NOT NULL,
  event INTEGER NOT NULL,
  -- For an alert, the range of its findings and whether it was of a missed deadline, so that it can be queued again.
  from_seq INTEGER,
  through_seq INTEGER,
  overdue INTEGER NOT NULL
) STRICT;
CREATE INDEX told_by_case ON told (case_id, channel);
CREATE INDEX told_by_message ON told (message);

-- What a pager has been told about, and not yet told to resolve.
CREATE TABLE incidents (
  channel TEXT NOT NULL,
  key TEXT NOT NULL,
  delivered INTEGER NOT NULL DEFAULT 0,
  acknowledged INTEGER NOT NULL DEFAULT 0,
  scope TEXT,
  PRIMARY KEY (channel, key)
) STRICT, WITHOUT ROWID;

-- An incident covers the findings of its cases that are in its scope and have at least "severity". That is -1 for the
-- case itself. The row of a removed case stays, so that its incident can be found and resolved.
CREATE TABLE incident_cases (
  channel TEXT NOT NULL,
  incident TEXT NOT NULL,
  -- No foreign key: it outlives its case until the incident is resolved.
  case_id INTEGER NOT NULL,
  severity INTEGER NOT NULL,
  PRIMARY KEY (channel, incident, case_id),
  FOREIGN KEY (channel, incident) REFERENCES incidents ON DELETE CASCADE
) STRICT, WITHOUT ROWID;
CREATE INDEX incidents_by_case ON incident_cases (case_id);

-- The one message that a case has in a Slack app's channel. "place" is Slack's id for that channel.
CREATE TABLE posts (
  case_id INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
  channel TEXT NOT NULL,
  place TEXT NOT NULL,
  -- Slack's id for the message. Null from just before it is sent, until it is known to have arrived.
  ts TEXT,
  message TEXT NOT NULL,
  sent_at INTEGER NOT NULL,
  -- That of the case as the message shows it.
  version INTEGER NOT NULL DEFAULT 0,
  -- The last event that was considered for its thread, and the case's severity then.
  event INTEGER NOT NULL DEFAULT 0,
  severity INTEGER NOT NULL,
  is_behind INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (case_id, channel, place)
) STRICT, WITHOUT ROWID;
CREATE INDEX posts_behind ON posts (channel, severity DESC) WHERE is_behind;

-- Each time that a channel was to be told of a case, for reports. "message" is null until it is sealed.
CREATE TABLE alert_log (
  domain TEXT NOT NULL,
  case_id INTEGER NOT NULL,
  channel TEXT NOT NULL,
  queued_at INTEGER NOT NULL,
  message TEXT,
  delivered_at INTEGER,
  organisation TEXT NOT NULL DEFAULT ''
) STRICT;
CREATE INDEX alerts_on_their_way ON alert_log (message) WHERE message IS NOT NULL;
CREATE UNIQUE INDEX alerts_unsealed ON alert_log (case_id, channel, domain) WHERE message IS NULL AND delivered_at IS NULL;
CREATE INDEX alert_log_by_organisation ON alert_log (organisation, queued_at);

-- == Directories ==

-- What is done to accounts. The hourly limit counts rows, so an erased action stays without its names, and an automatic
-- one outlives its case for a while.
CREATE TABLE actions (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  case_id INTEGER REFERENCES cases,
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
  -- The event that tells the outcome.
  event INTEGER,
  erased INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX actions_by_case ON actions (case_id);
CREATE INDEX actions_unsettled ON actions (organisation) WHERE state IN ('waiting', 'sent');
CREATE INDEX actions_asked ON actions (organisation, asked_at) WHERE asked_at IS NOT NULL;
CREATE INDEX actions_sent ON actions (organisation, sent_at) WHERE sent_at IS NOT NULL;
CREATE TRIGGER forget_actions AFTER DELETE ON cases BEGIN
  DELETE FROM actions WHERE case_id = old.id AND (actor <> 'leakbell' OR asked_at IS NULL);
  UPDATE actions SET case_id = NULL, username = '', account_id = NULL, sign_in_name = NULL, event = NULL, erased = 1,
    state = CASE state WHEN 'waiting' THEN 'refused' WHEN 'sent' THEN 'unknown' ELSE state END
  WHERE case_id = old.id;
END;

-- Cases that hold a finding from the vendor's sandbox. Nothing is done to their accounts.
CREATE TABLE sandbox_cases (case_id INTEGER PRIMARY KEY REFERENCES cases ON DELETE CASCADE) STRICT;

-- == Telling people ==

-- A notice, or its reminder, to one person about one case: see tell/table.ts. It holds no site.
CREATE TABLE tellings (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  case_id INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
  account TEXT NOT NULL,
  is_reminder INTEGER NOT NULL,
  actor TEXT NOT NULL,
  address TEXT,
  wanted_at INTEGER NOT NULL,
  due_at INTEGER,
  queued_at INTEGER,
  message TEXT REFERENCES messages (id) ON UPDATE CASCADE ON DELETE SET NULL,
  sent_at INTEGER,
  UNIQUE (case_id, account, is_reminder)
) STRICT;
CREATE INDEX tellings_due ON tellings (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX tellings_queued ON tellings (queued_at) WHERE queued_at IS NOT NULL;
CREATE INDEX tellings_by_message ON tellings (message);

-- == Polling ==

-- One of the vendor's lists. "domain" is any target's key, and "counts" has its rows by week.
CREATE TABLE lists (
  id INTEGER PRIMARY KEY,
  source TEXT NOT NULL,
  domain TEXT NOT NULL,
  checked_at INTEGER,
  state TEXT NOT NULL,
  counts TEXT NOT NULL DEFAULT '{}',
  UNIQUE (source, domain)
) STRICT;

-- When each check of a list wants a request, and why. It is worked out from the list's state.
CREATE TABLE turns (
  list INTEGER NOT NULL REFERENCES lists ON DELETE CASCADE,
  place INTEGER NOT NULL,
  reason TEXT NOT NULL,
  since INTEGER NOT NULL,
  wait_ms INTEGER NOT NULL,
  is_woken INTEGER NOT NULL,
  ready_at INTEGER AS (iif(wait_ms = 0, 0, since + wait_ms)),
  PRIMARY KEY (list, place)
) STRICT, WITHOUT ROWID;
CREATE INDEX turns_by_ready ON turns (reason, ready_at);
CREATE INDEX turns_by_since ON turns (reason, since);

-- A baseline is of one target, whose findings are filed under "domain".
CREATE TABLE baselines (
  source TEXT NOT NULL,
  domain TEXT NOT NULL,
  target TEXT NOT NULL,
  started_at INTEGER NOT NULL,
  ended_at INTEGER,
  summarised INTEGER NOT NULL DEFAULT 0,
  left_at INTEGER,
  PRIMARY KEY (source, domain, target)
) STRICT, WITHOUT ROWID;
CREATE INDEX baselines_unsummarised ON baselines (ended_at) WHERE NOT summarised;

-- == Health ==

-- A watch is one source's looking for one target. "list" names the list that serves it.
CREATE TABLE watches (
  id INTEGER PRIMARY KEY,
  source TEXT NOT NULL,
  domain TEXT NOT NULL,
  target TEXT NOT NULL,
  list TEXT NOT NULL
) STRICT;
CREATE INDEX watches_by_domain ON watches (domain);

-- Each state lasts until the watch's next.
CREATE TABLE coverage (
  watch INTEGER NOT NULL REFERENCES watches ON DELETE CASCADE,
  at INTEGER NOT NULL,
  state TEXT NOT NULL,
  PRIMARY KEY (watch, at)
) STRICT, WITHOUT ROWID;

-- One row: when a worker last brought "coverage" up to date.
CREATE TABLE coverage_recorded (id INTEGER PRIMARY KEY CHECK (id = 1), at INTEGER NOT NULL) STRICT;

-- The delay that was promised for a source, from each time that it changed.
CREATE TABLE promised_delays (source TEXT NOT NULL, at INTEGER NOT NULL, ms INTEGER NOT NULL) STRICT;

-- A check overwrites the time of the one before, so a late one leaves a row here until that is in "coverage".
CREATE TABLE late_checks (source TEXT NOT NULL, list TEXT NOT NULL, due_at INTEGER NOT NULL, at INTEGER NOT NULL) STRICT;

-- == Reports. Nothing here names an exposed person, so it outlives erasure and pruning. ==

-- A case as each event left it. Two types have no event: "rated", when history turned out worse, and "removed".
CREATE TABLE case_log (
  organisation TEXT NOT NULL,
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
  -- For an undo: the version that it brought back.
  restores INTEGER
) STRICT;
CREATE INDEX case_log_by_case ON case_log (organisation, case_id);
CREATE INDEX case_removals ON case_log (at) WHERE type = 'removed';

-- Written before findings are removed from a case: since when it had one at each domain.
CREATE TABLE case_reach (
  case_id INTEGER NOT NULL,
  domain TEXT NOT NULL,
  at INTEGER NOT NULL,
  PRIMARY KEY (case_id, domain)
) STRICT, WITHOUT ROWID;

-- Written before an account's findings are removed: in how many cases it was when each of them came.
CREATE TABLE repeats (
  finding INTEGER PRIMARY KEY,
  domain TEXT NOT NULL,
  -- Only tells one account from another.
  person INTEGER NOT NULL,
  at INTEGER NOT NULL,
  cases INTEGER NOT NULL,
  organisation TEXT NOT NULL DEFAULT ''
) STRICT;
CREATE INDEX repeats_by_organisation ON repeats (organisation, at);

-- The months that a channel needs no further report for. Its earliest is the one before it began to take them.
CREATE TABLE reported_months (
  channel TEXT NOT NULL,
  month TEXT NOT NULL,
  at INTEGER NOT NULL,
  PRIMARY KEY (channel, month)
) STRICT, WITHOUT ROWID;

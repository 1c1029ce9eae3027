import type { Step } from '../step.ts';

// Accounts begin with no answer from a directory, so each is looked up. The answers in findings will not do, since their
// `passwordChangedAt` may be an account's creation, or the time at which a reset was required.

const TABLES = `
CREATE TABLE accounts (
  id INTEGER PRIMARY KEY,
  organisation TEXT NOT NULL,
  name TEXT NOT NULL,
  domain TEXT NOT NULL,
  state TEXT NOT NULL,
  severity INTEGER NOT NULL,
  leaked_at INTEGER NOT NULL,
  due_at INTEGER,
  UNIQUE (organisation, name)
) STRICT;
CREATE INDEX accounts_in_line ON accounts (organisation, state, severity, leaked_at);
CREATE INDEX accounts_due ON accounts (organisation, iif(state = 'exposed', severity, -1), due_at) WHERE due_at IS NOT NULL;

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

CREATE TABLE account_names (
  organisation TEXT NOT NULL,
  name TEXT NOT NULL,
  account TEXT NOT NULL,
  PRIMARY KEY (organisation, name)
) STRICT, WITHOUT ROWID;
CREATE INDEX names_by_account ON account_names (organisation, account);

CREATE TABLE account_answers (
  organisation TEXT NOT NULL,
  name TEXT NOT NULL,
  source TEXT NOT NULL,
  answer TEXT NOT NULL,
  PRIMARY KEY (organisation, name, source)
) STRICT, WITHOUT ROWID;
CREATE INDEX answers_by_id ON account_answers (organisation, answer ->> 'id') WHERE answer ->> 'id' IS NOT NULL;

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
  status TEXT,
  closed_at INTEGER,
  ended_at INTEGER,
  UNIQUE (organisation, account, username, kind, site)
) STRICT;
CREATE INDEX kept_leaks_ended ON kept_leaks (ended_at) WHERE ended_at IS NOT NULL;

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

CREATE TABLE verified_changes (
  organisation TEXT NOT NULL,
  domain TEXT NOT NULL,
  severity INTEGER NOT NULL,
  alerted_at INTEGER NOT NULL,
  changed_at INTEGER NOT NULL,
  verified_at INTEGER NOT NULL
) STRICT;

ALTER TABLE findings ADD COLUMN novelty TEXT;
ALTER TABLE cases ADD COLUMN self_resolved INTEGER NOT NULL DEFAULT 0;
ALTER TABLE events ADD COLUMN account TEXT;
CREATE INDEX machine_logins_by_account ON machine_logins (account);
`;

/** Only their wording told these two. A repeat whose earlier rows were pruned is all that shows its login to be exposed. */
const NOVELTIES = `
UPDATE findings SET novelty = 'known'
WHERE kind = 'combolist' AND NOT baseline AND reasons ->> 0 = 'This username and site were seen before' AND EXISTS (
  SELECT 1 FROM findings AS earlier
  WHERE (earlier.account, earlier.site, earlier.domain) = (findings.account, findings.site, findings.domain)
    AND earlier.seq < findings.seq
);
UPDATE findings SET novelty = 'new-password'
WHERE kind = 'combolist' AND NOT baseline AND instr(reasons, 'so it may be the new password');
`;

/** The accounts themselves depend on the config, so the first command after this works them out. */
const LEFT_TO_DO = `
INSERT INTO state SELECT 'accounts-upgrade', json_object('throughSeq', max(seq)) FROM findings;
INSERT INTO state SELECT 'accounts-followed', json_object('seq', max(seq)) FROM events;
`;

export const accounts: Step = [TABLES, NOVELTIES, LEFT_TO_DO].join('');

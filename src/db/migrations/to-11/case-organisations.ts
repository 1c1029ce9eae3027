// A case stores its organisation, and so does all that is counted or logged of it. Each starts with the name of the
// case's domain. That is the key of a top-level domain, so the first look at the config moves it to its organisation.

const RENAMES = ['cases', 'events', 'case_totals', 'case_days', 'case_log'].map(
  (table) => `ALTER TABLE ${table} RENAME COLUMN domain TO organisation;`,
);

const COUNTS = `
  ALTER TABLE daily_counts RENAME TO old_daily_counts;
  CREATE TABLE daily_counts (
    day TEXT NOT NULL,
    organisation TEXT NOT NULL,
    domain TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (day, organisation, domain)
  ) STRICT, WITHOUT ROWID;
  INSERT INTO daily_counts SELECT day, domain, domain, count FROM old_daily_counts;
  DROP TABLE old_daily_counts;
`;

const LOGS = `
  -- From here on it is written before any finding is removed, and not only for a case that spans domains.
  INSERT INTO case_reach SELECT case_id, organisation, min(at) FROM case_log WHERE at IS NOT NULL GROUP BY 1
  ON CONFLICT DO UPDATE SET at = min(at, excluded.at);

  ALTER TABLE repeats ADD COLUMN organisation TEXT NOT NULL DEFAULT '';
  UPDATE repeats SET organisation = domain;
  DROP INDEX repeats_by_domain;
  CREATE INDEX repeats_by_organisation ON repeats (organisation, at);

  ALTER TABLE alert_log ADD COLUMN organisation TEXT NOT NULL DEFAULT '';
  UPDATE alert_log SET organisation = coalesce((SELECT organisation FROM cases WHERE id = case_id), domain);
  DROP INDEX alert_log_by_domain;
  CREATE INDEX alert_log_by_organisation ON alert_log (organisation, queued_at);
`;

const OTHERS = `
  DROP INDEX cases_by_domain;
  CREATE INDEX cases_by_organisation ON cases (organisation);
  DROP INDEX events_by_domain;
  CREATE INDEX events_by_organisation ON events (organisation);

  -- Whose each domain has been. "until" is set when another organisation takes it.
  CREATE TABLE tenures (
    domain TEXT NOT NULL,
    organisation TEXT NOT NULL,
    since INTEGER NOT NULL,
    until INTEGER,
    watched INTEGER NOT NULL
  ) STRICT;
  CREATE UNIQUE INDEX current_tenures ON tenures (domain) WHERE until IS NULL;
`;

export const caseOrganisations = [...RENAMES, COUNTS, LOGS, OTHERS].join('');

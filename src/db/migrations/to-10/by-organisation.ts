import type Sqlite from 'better-sqlite3';

const dayOf = (row: string) => `date(${row}.opened_at / 1000, 'unixepoch'), ${row}.domain, ${row}.severity`;
const COUNT_DAY = `
  INSERT INTO case_days SELECT ${dayOf('new')}, 1 WHERE NOT new.history ON CONFLICT DO UPDATE SET count = count + 1;
`;
const UNCOUNT_DAY = `
  UPDATE case_days SET count = count - 1 WHERE (day, domain, severity) = (${dayOf('old')}) AND NOT old.history;
  DELETE FROM case_days WHERE (day, domain, severity) = (${dayOf('old')}) AND count = 0;
`;

/** So that one organisation's cases and events, and each view of the queue, are as quick among 500 as alone. */
export function byOrganisation(connection: Sqlite.Database): void {
  connection.exec(`
    CREATE INDEX cases_by_domain ON cases (domain);
    DROP INDEX cases_to_do;
    DROP INDEX cases_in_progress;
    CREATE INDEX cases_in_line ON cases (severity, status, history);
    CREATE INDEX cases_owned ON cases (status) WHERE owner IS NOT NULL;

    -- An event's "domain" is always that of its case.
    ALTER TABLE events ADD COLUMN domain TEXT NOT NULL DEFAULT '';
    UPDATE events SET domain = (SELECT domain FROM cases WHERE id = case_id);
    CREATE INDEX events_by_domain ON events (domain);
    CREATE TRIGGER move_events AFTER UPDATE OF domain ON cases WHEN new.domain <> old.domain BEGIN
      UPDATE events SET domain = new.domain WHERE case_id = new.id;
    END;

    -- The cases that are no history, by the UTC day on which they opened and their severity now.
    CREATE TABLE case_days (
      day TEXT NOT NULL,
      domain TEXT NOT NULL,
      severity INTEGER NOT NULL,
      count INTEGER NOT NULL,
      PRIMARY KEY (day, severity, domain)
    ) STRICT, WITHOUT ROWID;
    INSERT INTO case_days SELECT ${dayOf('cases')}, count(*) FROM cases WHERE NOT history GROUP BY 1, 2, 3;
    CREATE TRIGGER count_day AFTER INSERT ON cases WHEN NOT new.history BEGIN ${COUNT_DAY} END;
    CREATE TRIGGER recount_day AFTER UPDATE OF domain, severity ON cases
    WHEN (new.domain, new.severity) <> (old.domain, old.severity) BEGIN ${COUNT_DAY} ${UNCOUNT_DAY} END;
    CREATE TRIGGER uncount_day AFTER DELETE ON cases BEGIN ${UNCOUNT_DAY} END;
  `);
}

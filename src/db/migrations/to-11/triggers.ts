import type Sqlite from 'better-sqlite3';

/** Those of schema 10 would fire during the other steps. A database that came from schema 1 has none. */
export function dropTriggers(connection: Sqlite.Database): void {
  const names = connection.prepare("SELECT name FROM sqlite_schema WHERE type = 'trigger'").pluck().all();
  for (const name of names) connection.exec(`DROP TRIGGER ${name}`);
}

export const createTriggers = `
  CREATE TRIGGER forget_actions AFTER DELETE ON cases BEGIN
    DELETE FROM actions WHERE case_id = old.id AND (actor <> 'leakbell' OR asked_at IS NULL);
    UPDATE actions SET case_id = NULL, username = '', account_id = NULL, sign_in_name = NULL, event = NULL, erased = 1,
      state = CASE state WHEN 'waiting' THEN 'refused' WHEN 'sent' THEN 'unknown' ELSE state END
    WHERE case_id = old.id;
  END;
`;

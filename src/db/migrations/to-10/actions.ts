import type Sqlite from 'better-sqlite3';

/**
 * What is done to accounts in a directory. "event" is the one that tells its outcome. The hourly limit counts rows,
 * so an "erased" one stays without its names, and an automatic one outlives its case for a while.
 */
export function actions(connection: Sqlite.Database): void {
  connection.exec(`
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
    CREATE TRIGGER forget_actions AFTER DELETE ON cases BEGIN
      DELETE FROM actions WHERE case_id = old.id AND (actor <> 'leakbell' OR asked_at IS NULL);
      UPDATE actions SET case_id = NULL, username = '', account_id = NULL, sign_in_name = NULL, event = NULL, erased = 1,
        state = CASE state WHEN 'waiting' THEN 'refused' WHEN 'sent' THEN 'unknown' ELSE state END
      WHERE case_id = old.id;
    END;
  `);
}

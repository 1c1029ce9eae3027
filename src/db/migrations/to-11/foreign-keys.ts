import type Sqlite from 'better-sqlite3';
import { rebuildTable } from '../step.ts';

const HAS_CASE = 'case_id IN (SELECT id FROM cases)';

const FORGET_ACTIONS = `
  CREATE TRIGGER forget_actions AFTER DELETE ON cases BEGIN
    DELETE FROM actions WHERE case_id = old.id AND (actor <> 'leakbell' OR asked_at IS NULL);
    UPDATE actions SET case_id = NULL, username = '', account_id = NULL, sign_in_name = NULL, event = NULL, erased = 1,
      state = CASE state WHEN 'waiting' THEN 'refused' WHEN 'sent' THEN 'unknown' ELSE state END
    WHERE case_id = old.id;
  END;
`;

/** Ties rows to their case or watch. Any whose owner is gone already are dropped. */
export function foreignKeys(connection: Sqlite.Database): void {
  rebuildTable(
    connection,
    'findings',
    `(
      seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL, kind TEXT NOT NULL, domain TEXT NOT NULL,
      subject TEXT NOT NULL, account TEXT NOT NULL, site TEXT, severity INTEGER NOT NULL, company_login INTEGER NOT NULL,
      reasons TEXT NOT NULL, details TEXT NOT NULL, occurred_at INTEGER, first_seen_at INTEGER NOT NULL,
      baseline INTEGER NOT NULL, ignored INTEGER NOT NULL,
      case_id INTEGER NOT NULL REFERENCES cases DEFERRABLE INITIALLY DEFERRED
    ) STRICT`,
    // Without "group_key" and "status".
    `SELECT seq, id, kind, domain, subject, account, site, severity, company_login, reasons, details, occurred_at,
      first_seen_at, baseline, ignored, case_id FROM old`,
  );
  rebuildTable(
    connection,
    'events',
    `(
      seq INTEGER PRIMARY KEY AUTOINCREMENT, case_id INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
      at INTEGER NOT NULL, actor TEXT NOT NULL, type TEXT NOT NULL, note TEXT, finding INTEGER, state TEXT,
      news INTEGER, organisation TEXT NOT NULL
    ) STRICT`,
    `SELECT * FROM old WHERE ${HAS_CASE}`,
  );
  rebuildTable(
    connection,
    'actions',
    `(
      id INTEGER PRIMARY KEY AUTOINCREMENT, case_id INTEGER REFERENCES cases, organisation TEXT NOT NULL,
      action TEXT NOT NULL, actor TEXT NOT NULL, username TEXT NOT NULL, account_id TEXT, sign_in_name TEXT,
      state TEXT NOT NULL DEFAULT 'waiting', reason TEXT, sends INTEGER NOT NULL DEFAULT 0, queued_at INTEGER NOT NULL,
      asked_at INTEGER, sent_at INTEGER, event INTEGER, erased INTEGER NOT NULL DEFAULT 0
    ) STRICT`,
    `SELECT * FROM old WHERE case_id IS NULL OR ${HAS_CASE}`,
  );
  rebuildTable(
    connection,
    'coverage',
    `(
      watch INTEGER NOT NULL REFERENCES watches ON DELETE CASCADE, at INTEGER NOT NULL, state TEXT NOT NULL,
      PRIMARY KEY (watch, at)
    ) STRICT, WITHOUT ROWID`,
    'SELECT * FROM old WHERE watch IN (SELECT id FROM watches)',
  );
  connection.exec(FORGET_ACTIONS);
}

export const tellings = `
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
`;

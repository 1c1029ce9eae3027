const POSTS = `
  CREATE TABLE posts (
    case_id INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
    channel TEXT NOT NULL,
    place TEXT NOT NULL,
    ts TEXT,
    message TEXT NOT NULL,
    sent_at INTEGER NOT NULL,
    version INTEGER NOT NULL DEFAULT 0,
    event INTEGER NOT NULL DEFAULT 0,
    severity INTEGER NOT NULL,
    is_behind INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (case_id, channel, place)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX posts_behind ON posts (channel, severity DESC) WHERE is_behind;
`;

const TELLINGS = `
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

/** Only the wording of its findings' first reason told that a case came from the vendor's sandbox. */
const SANDBOX_CASES = `
  CREATE TABLE sandbox_cases (case_id INTEGER PRIMARY KEY REFERENCES cases ON DELETE CASCADE) STRICT;
  INSERT INTO sandbox_cases SELECT DISTINCT case_id FROM case_counts WHERE reasons GLOB '[[]"MADE-UP DATA*';
`;

export const newTables = POSTS + TELLINGS + SANDBOX_CASES;

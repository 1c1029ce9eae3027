export const posts = `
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

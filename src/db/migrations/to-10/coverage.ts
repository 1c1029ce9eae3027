export const coverage = `
  -- A watch is one source's looking for one target. "list" is the key of the streams that serve it.
  CREATE TABLE watches (
    id INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    domain TEXT NOT NULL,
    target TEXT NOT NULL,
    list TEXT NOT NULL
  ) STRICT;
  CREATE INDEX watches_by_domain ON watches (domain);

  -- Each state lasts until the watch's next.
  CREATE TABLE coverage (watch INTEGER NOT NULL, at INTEGER NOT NULL, state TEXT NOT NULL, PRIMARY KEY (watch, at))
    STRICT, WITHOUT ROWID;

  -- One row: when a worker last brought "coverage" up to date.
  CREATE TABLE coverage_recorded (id INTEGER PRIMARY KEY CHECK (id = 1), at INTEGER NOT NULL) STRICT;

  -- The delay that was promised for a source, from each time that it changed.
  CREATE TABLE promised_delays (source TEXT NOT NULL, at INTEGER NOT NULL, ms INTEGER NOT NULL) STRICT;

  -- A check overwrites the time of the one before. So one that comes late leaves a note here, in its own
  -- transaction, which stays until it is in "coverage". An upsert counts as an insert.
  CREATE TABLE late_checks (source TEXT NOT NULL, list TEXT NOT NULL, due_at INTEGER NOT NULL, at INTEGER NOT NULL) STRICT;
  CREATE TRIGGER note_late_check BEFORE INSERT ON streams WHEN new.method <> 'search' BEGIN
    INSERT INTO late_checks SELECT new.source, new.domain, due_at, new.checked_at FROM (
      SELECT max(checked_at) + (SELECT ms FROM promised_delays WHERE source = new.source ORDER BY rowid DESC) AS due_at
      FROM streams WHERE source = new.source AND domain = new.domain
    ) WHERE due_at < new.checked_at;
  END;
`;

import type Sqlite from 'better-sqlite3';
import { personOf } from '../../../base/text/match.ts';

export function targets(connection: Sqlite.Database): void {
  connection.function('person_of', { deterministic: true }, personOf);
  connection.exec(String.raw`
    UPDATE findings SET account = person_of(subject) WHERE account GLOB '*[\+]*@*';

    -- A baseline is of one target, whose findings are filed under "domain".
    ALTER TABLE baselines RENAME TO old_baselines;
    CREATE TABLE baselines (
      source TEXT NOT NULL,
      domain TEXT NOT NULL,
      target TEXT NOT NULL,
      started_at INTEGER NOT NULL,
      ended_at INTEGER,
      summarised INTEGER NOT NULL DEFAULT 0,
      left_at INTEGER,
      PRIMARY KEY (source, domain, target)
    ) STRICT, WITHOUT ROWID;
    INSERT INTO baselines SELECT source, domain, domain, started_at, ended_at, summarised, left_at FROM old_baselines;
    DROP TABLE old_baselines;
    CREATE INDEX baselines_unsummarised ON baselines (ended_at) WHERE NOT summarised;
  `);
}

import assert from 'node:assert/strict';
import { dirname, join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { DAY } from '../src/base/time.ts';
import { countMembers } from '../src/cases/members.ts';
import { lastCaseId } from '../src/cases/table.ts';
import { databasePath, openDatabase } from '../src/db/database.ts';
import { keyOf } from '../src/db/migrations/released-keys.ts';
import { severityRank } from '../src/findings/finding.ts';
import { FROZEN_AT, putReleasedDatabase } from '../test/support/released.ts';
import { type Planted, planted } from './planted.ts';
import { BIN, measure, withConfig } from './processes.ts';
import type { Target } from './report.ts';
import { atMost, rounded, show } from './report.ts';

const SIZES = [100_000, 1_000_000];

/** The first command after an upgrade, on a database of schema 1 with many more findings in it. */
export async function benchMigration(): Promise<Target[]> {
  const runs = [];
  for (const findings of SIZES) runs.push({ findings, ...(await timeUpgrade(findings)) });
  show(
    'Upgrade from schema 1, whole process',
    ['findings', 'cases', 's', 'peak MB'],
    runs.map(({ findings, cases, seconds, peakMb }) => [findings, cases, rounded(seconds), rounded(peakMb)]),
  );
  const [small, large] = runs.map(({ seconds, findings }) => seconds / findings);
  return [
    atMost('time for each finding, large ÷ small', large / small, 1.5, '×'),
    ...runs.map(({ findings, peakMb }) => atMost(`peak memory, ${findings} findings`, peakMb, 250, ' MB')),
  ];
}

function timeUpgrade(findings: number) {
  return withConfig({}, async (file) => {
    const dataDir = join(dirname(file), 'data');
    putReleasedDatabase(dataDir);
    const stored = addFindings(databasePath(dataDir), findings);
    const result = await measure([BIN, 'cases', '--config', file]).result;
    const db = openDatabase(dataDir);
    const cases = lastCaseId(db);
    const filed = Array.from({ length: cases }, (_, index) => countMembers(db, { caseId: index + 1 }));
    db.close();
    assert.equal(
      filed.reduce((sum, count) => sum + count),
      stored,
    );
    return { cases, ...result };
  });
}

/** One in ten was resolved, with a note. Answers how many the database then holds. */
function addFindings(path: string, findings: number): number {
  const connection = new Sqlite(path);
  const insert = connection.prepare(`
    INSERT INTO findings VALUES (NULL, :id, :kind, :domain, :groupKey, :subject, :subject, NULL, :rank, 0,
      '["Planted for the benchmark"]', :json, :occurredAt, :at, :history, 0, :status)
  `);
  connection.transaction(() => {
    for (let index = 0; index < findings; index++) {
      const one = planted(index);
      insert.run({
        ...one,
        groupKey: groupKeyOf(one),
        rank: severityRank(one.severity),
        json: JSON.stringify(one.details),
        at: FROZEN_AT + index,
        history: Number(one.baseline),
        status: index % 500 < 50 ? 'resolved' : 'open',
      });
    }
    connection.exec(`
      INSERT OR IGNORE INTO seen SELECT id, seq FROM findings;
      INSERT INTO triage SELECT seq, ${FROZEN_AT + DAY}, status, 'Password reset' FROM findings
      WHERE status = 'resolved' AND domain LIKE 'client-%';
    `);
  })();
  const stored = connection.prepare('SELECT count(*) FROM findings').pluck().get();
  connection.close();
  return Number(stored);
}

/** Schema 1 grouped findings by infection or breach, and the others by kind and domain. */
function groupKeyOf({ kind, domain, details }: Planted): string {
  return keyOf('group', kind, domain, String(details.logId ?? details.breach ?? ''));
}

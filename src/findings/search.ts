import { personOf } from '../base/text/match.ts';
import type { Database } from '../db/database.ts';
import { type FindingFilter, ORGANISATION_OF_CASE, oneOf, whereClause } from './filter.ts';
import type { Status } from './finding.ts';
import { FINDING_COLUMNS, type FindingRow, fromFindingRow, type StoredFinding } from './row.ts';
import { FINDING_STATUS } from './status.ts';

const FINDINGS_PER_READ = 200;

export function findingById(db: Database, id: string): StoredFinding | undefined {
  const row = db
    .sql<FindingRow>(
      `SELECT ${FINDING_COLUMNS} FROM findings WHERE seq = (SELECT finding FROM seen WHERE id = ?)`,
    )
    .get(id);
  return row && fromFindingRow(row);
}

export function findingBySeq(db: Database, seq: number): StoredFinding | undefined {
  return newest(db, 'findings', { afterSeq: seq - 1, throughSeq: seq }, 1)[0];
}

export type StoredLookalike = Extract<StoredFinding, { kind: 'lookalike' }>;

/** The findings of one lookalike domain in every organisation, oldest first. */
export function lookalikesNamed(db: Database, name: string): StoredLookalike[] {
  return db
    .sql<FindingRow>(`SELECT ${FINDING_COLUMNS} FROM findings WHERE account = ? AND subject = ? ORDER BY seq`)
    .all(personOf(name), name)
    .map(fromFindingRow)
    .filter((one) => one.kind === 'lookalike');
}

/** Ids that begin with these hex digits. Those whose finding is still `stored` come first, and with `organisations`, alone. */
export function idsStartingWith(
  db: Database,
  prefix: string,
  organisations: string[] | null,
  limit: number,
): { id: string; stored: 0 | 1 }[] {
  return db
    .sql<{ id: string; stored: 0 | 1 }>(`
      SELECT id, finding IS NOT NULL AS stored FROM seen WHERE id >= :prefix AND id < :prefix || 'g'
        AND (:organisations IS NULL OR EXISTS (SELECT 1 FROM findings WHERE seq = finding AND ${oneOf(ORGANISATION_OF_CASE, 'organisations')}))
      ORDER BY stored DESC, id LIMIT :limit
    `)
    .all({ prefix, limit, organisations: organisations && JSON.stringify(organisations) });
}

/** The cases of the findings that match. It scans those findings, so bound them by `seq`. */
export function caseIdsMatching(db: Database, filter: FindingFilter): number[] {
  const { where, values } = whereClause(filter);
  return db
    .sql<number>(`SELECT DISTINCT case_id FROM findings NOT INDEXED WHERE ${where}`)
    .pluck()
    .all(values);
}

export function statusesOfFindings(db: Database, filter: FindingFilter): Status[] {
  const { where, values } = whereClause(filter);
  return db.sql<Status>(`SELECT ${FINDING_STATUS} FROM findings WHERE ${where}`).pluck().all(values);
}

/** Newest first. It scans, so bound it by `seq`. By an index, each read would sort a whole case again. */
export function scanFindings(db: Database, filter: FindingFilter, limit: number): StoredFinding[] {
  return newest(db, 'findings NOT INDEXED', filter, limit);
}

/** Newest first. */
export function newestFindings(db: Database, filter: FindingFilter, limit: number): StoredFinding[] {
  return newest(db, 'findings', filter, limit);
}

/**
 * Newest first, without what arrives meanwhile. It makes many short reads: one long one would
 * keep the write-ahead log growing for as long as the slowest consumer takes.
 */
export function* iterateFindings(db: Database, filter: FindingFilter): Generator<StoredFinding> {
  let { throughSeq } = filter;
  for (;;) {
    const findings = scanFindings(db, { ...filter, throughSeq }, FINDINGS_PER_READ);
    yield* findings;
    const last = findings[FINDINGS_PER_READ - 1];
    if (!last) return;
    throughSeq = last.seq - 1;
  }
}

function newest(db: Database, table: string, filter: FindingFilter, limit: number): StoredFinding[] {
  const { where, values } = whereClause(filter);
  const select = db.sql<FindingRow>(
    `SELECT ${FINDING_COLUMNS} FROM ${table} WHERE ${where} ORDER BY seq DESC LIMIT :limit`,
  );
  return select.all({ ...values, limit }).map(fromFindingRow);
}

import { normalise, personOf } from '../base/text/match.ts';
import { DAY } from '../base/time.ts';
import type { Database } from '../db/database.ts';
import { type Assessment, type Novelty, type Sighting, severityRank } from './finding.ts';

// The seen-set, and the way in for findings.

const INSERT_SEEN = "INSERT OR IGNORE INTO seen VALUES (?, ?, '')";

export interface Arrival extends Assessment {
  firstSeenAt: number;
  baseline: boolean;
  ignored: boolean;
  novelty?: Novelty | null;
}

/** A finding that has just been stored. */
export interface Filed<One> {
  sighting: One;
  arrival: Arrival;
  caseId: number;
  seq: number;
  /** It is the first of its case. */
  opens: boolean;
}

interface Placed {
  arrival: Arrival;
  caseId: number;
}

export function lastFindingSeq(db: Database): number {
  return db.sql<{ seq: number }>("SELECT seq FROM sqlite_sequence WHERE name = 'findings'").get()?.seq ?? 0;
}

export function lastFindingSeqBefore(db: Database, time: number): number {
  return (
    db
      .sql<{ seq: number }>('SELECT seq FROM findings WHERE first_seen_at < ? ORDER BY seq DESC LIMIT 1')
      .get(time)?.seq ?? 0
  );
}

export function hasSeen(db: Database, id: string): boolean {
  return db.sql('SELECT 1 FROM seen WHERE id = ?').get(id) !== undefined;
}

/** False for an identity that has no finding. */
export function isStoredSince(db: Database, id: string, time: number): boolean {
  return (
    db
      .sql('SELECT 1 FROM seen JOIN findings ON seq = finding WHERE seen.id = ? AND first_seen_at >= ?')
      .get(id, time) !== undefined
  );
}

/** False if it had been seen. */
export function markSeen(db: Database, id: string): boolean {
  return db.sql(INSERT_SEEN).run(id, null).changes > 0;
}

export function hasLogin(db: Database, domain: string, username: string, site: string): boolean {
  const select = db.sql('SELECT 1 FROM findings WHERE account = ? AND site = ? AND domain = ?');
  return select.get(personOf(username), site, domain) !== undefined;
}

export function caseHasAccount(db: Database, caseId: number, username: string): boolean {
  return (
    db
      .sql('SELECT 1 FROM findings INDEXED BY findings_by_account WHERE account = ? AND case_id = ?')
      .get(personOf(username), caseId) !== undefined
  );
}

/** Whether a stealer finding with another id has this account, site, UTC day and machine. */
export function hasSameRecord(
  db: Database,
  { id, domain, subject }: Sighting,
  site: string,
  day: number,
  hostname: string,
): boolean {
  return (
    db
      .sql(`
        SELECT 1 FROM findings WHERE account = ? AND site = ? AND domain = ? AND kind = 'stealer' AND id != ?
          AND occurred_at >= ? AND occurred_at < ? AND lower(details ->> 'hostname') = lower(?)
          AND normalised(subject) = ?
      `)
      .get(personOf(subject), site, domain, id, day, day + DAY, hostname, normalise(subject)) !== undefined
  );
}

/** What tells apart the findings of one kind, domain and account. */
export interface Particulars {
  site?: string | null;
  occurredAt: number | null;
  logId?: number | null;
  breach?: string | null;
}

/** Those of the findings that share a sighting's kind, domain and account, and were stored before `time`. */
export function particularsBeside(
  db: Database,
  { kind, domain, subject }: Sighting,
  time: number,
): Particulars[] {
  return db
    .sql<Particulars>(`
      SELECT site, occurred_at AS occurredAt, details ->> 'logId' AS logId, details ->> 'breach' AS breach
      FROM findings WHERE account = ? AND kind = ? AND domain = ? AND first_seen_at < ?
    `)
    .all(personOf(subject), kind, domain, time);
}

/**
 * Stores the sightings that are unseen, in order, and answers how many those were. Call it inside
 * `write`. `arrive` sees every finding before its own in the database, and is given its `seq`.
 */
export function addUnseen<One extends Sighting>(
  db: Database,
  sightings: One[],
  arrive: (sighting: One, seq: number) => Placed,
): number {
  const before = lastFindingSeq(db);
  let seq = before;
  for (const sighting of sightings) {
    if (db.sql(INSERT_SEEN).run(sighting.id, seq + 1).changes === 0) continue;
    seq += 1;
    insert(db, seq, sighting, arrive(sighting, seq));
  }
  return seq - before;
}

function insert(db: Database, seq: number, sighting: Sighting, { arrival, caseId }: Placed): void {
  const login = 'companyLogin' in sighting.details ? sighting.details : null;
  db.sql('INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)').run(
    seq,
    sighting.id,
    sighting.kind,
    sighting.domain,
    sighting.subject,
    personOf(sighting.subject),
    login && (login.site ?? ''),
    severityRank(arrival.severity),
    Number(login?.companyLogin ?? false),
    JSON.stringify(arrival.reasons),
    JSON.stringify(sighting.details),
    sighting.occurredAt,
    arrival.firstSeenAt,
    Number(arrival.baseline),
    Number(arrival.ignored),
    caseId,
    arrival.novelty ?? null,
  );
}

import { normalise, personOf } from '../base/text/match.ts';
import { DAY } from '../base/time.ts';
import type { Database } from '../db/database.ts';
import { ORGANISATION_OF_CASE } from './filter.ts';
import { type Assessment, type Sighting, severityRank } from './finding.ts';

export interface Arrival extends Assessment {
  firstSeenAt: number;
  baseline: boolean;
  ignored: boolean;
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

/** The seen-set, and the way in for findings. */
export function createFindings({ sql }: Database) {
  const selectSeen = sql('SELECT 1 FROM seen WHERE id = ?');
  const insertSeen = sql("INSERT OR IGNORE INTO seen VALUES (?, ?, '')");
  const insertFinding = sql(
    'INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)',
  );

  const lastSeq = () =>
    sql<{ seq: number }>("SELECT seq FROM sqlite_sequence WHERE name = 'findings'").get()?.seq ?? 0;

  function insert(seq: number, sighting: Sighting, { arrival, caseId }: Placed): void {
    const login = 'companyLogin' in sighting.details ? sighting.details : null;
    insertFinding.run(
      seq,
      sighting.id,
      sighting.kind,
      sighting.domain,
      sighting.groupKey,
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
      arrival.ignored ? 'dismissed' : 'open',
      caseId,
    );
  }

  function count(afterSeq: number): void {
    sql(`
      INSERT INTO case_counts
      SELECT case_id, group_key, severity, status, reasons, baseline, domain, kind, count(*), coalesce(max(occurred_at), 0)
      FROM findings NOT INDEXED WHERE seq > ? GROUP BY 1, 2, 3, 4, 5
      ON CONFLICT DO UPDATE SET count = count + excluded.count, occurred_at = max(occurred_at, excluded.occurred_at)
    `).run(afterSeq);
    sql(`
      INSERT OR IGNORE INTO case_groups SELECT DISTINCT group_key, case_id FROM findings NOT INDEXED WHERE seq > ?
    `).run(afterSeq);
    sql(`
      INSERT INTO totals
      SELECT ${ORGANISATION_OF_CASE}, domain, kind, severity, status, baseline, count(*)
      FROM findings WHERE seq > ? GROUP BY 1, 2, 3, 4, 5, 6
      ON CONFLICT DO UPDATE SET count = count + excluded.count
    `).run(afterSeq);
    sql(`
      INSERT INTO daily_counts
      SELECT date(first_seen_at / 1000, 'unixepoch'), ${ORGANISATION_OF_CASE}, domain, count(*)
      FROM findings WHERE seq > ? AND NOT baseline AND NOT ignored GROUP BY 1, 2, 3
      ON CONFLICT DO UPDATE SET count = count + excluded.count
    `).run(afterSeq);
  }

  return {
    lastSeq,

    /** Adds the findings after this `seq` to the running counts. Call it after `addUnseen`, once their cases are stored. */
    count,

    lastSeqBefore: (time: number): number =>
      sql<{ seq: number }>('SELECT seq FROM findings WHERE first_seen_at < ? ORDER BY seq DESC LIMIT 1').get(
        time,
      )?.seq ?? 0,

    hasSeen: (id: string): boolean => selectSeen.get(id) !== undefined,

    /** False for an identity that has no finding. */
    isStoredSince: (id: string, time: number): boolean =>
      sql('SELECT 1 FROM seen JOIN findings ON seq = finding WHERE seen.id = ? AND first_seen_at >= ?').get(
        id,
        time,
      ) !== undefined,

    /** False if it had been seen. */
    markSeen: (id: string): boolean => insertSeen.run(id, null).changes > 0,

    /** @param since only a finding that was first seen after then, and is dated no earlier, counts */
    hasLogin: (domain: string, username: string, site = '', since?: number): boolean =>
      sql(`
        SELECT 1 FROM findings WHERE account = :account AND site = :site AND domain = :domain
          AND (:since IS NULL OR (first_seen_at > :since AND occurred_at >= :since - :since % ${DAY}))
      `).get({ account: personOf(username), site, domain, since: since ?? null }) !== undefined,

    /** The last time before `until` that a finding of this account was resolved, if it still is. */
    resolvedAt: (domain: string, username: string, until: number): number | null =>
      sql<number | null>(`
        SELECT max(at) FROM findings INDEXED BY findings_by_account JOIN triage ON finding = seq
        WHERE account = ? AND domain = ? AND findings.status = 'resolved' AND triage.status = 'resolved' AND at < ?
      `)
        .pluck()
        .get(personOf(username), domain, until) ?? null,

    hasAccount: (caseId: number, username: string): boolean =>
      sql('SELECT 1 FROM findings INDEXED BY findings_by_account WHERE account = ? AND case_id = ?').get(
        personOf(username),
        caseId,
      ) !== undefined,

    /** Whether a stealer finding with another id has this account, site, UTC day and machine. */
    hasSameRecord: (
      { id, domain, subject }: Sighting,
      site: string,
      day: number,
      hostname: string,
    ): boolean =>
      sql(`
        SELECT 1 FROM findings WHERE account = ? AND site = ? AND domain = ? AND kind = 'stealer' AND id != ?
          AND occurred_at >= ? AND occurred_at < ? AND lower(details ->> 'hostname') = lower(?)
          AND normalised(subject) = ?
      `).get(personOf(subject), site, domain, id, day, day + DAY, hostname, normalise(subject)) !== undefined,

    /**
     * Stores the sightings that are unseen, in order, and answers how many those were. Call it inside
     * `write`. `arrive` sees every finding before its own in the store, and is given its `seq`.
     */
    addUnseen<One extends Sighting>(
      sightings: One[],
      arrive: (sighting: One, seq: number) => Placed,
    ): number {
      const before = lastSeq();
      let seq = before;
      for (const sighting of sightings) {
        if (insertSeen.run(sighting.id, seq + 1).changes === 0) continue;
        seq += 1;
        insert(seq, sighting, arrive(sighting, seq));
      }
      return seq - before;
    },
  };
}

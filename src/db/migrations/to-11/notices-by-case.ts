import type Sqlite from 'better-sqlite3';

// Every entry of a waiting message names its case. Those of schema 1, and a webhook's summaries in schema 10,
// listed groups, which may span several cases. Messages keep their ids.

const SEVERITIES = ['low', 'medium', 'high', 'critical'];
const ONE_TO_A_CASE = ['lookalike', 'post', 'news'];

interface Finding {
  id: string;
  domain: string;
  subject: string;
  severity: string;
  reasons: string[];
  firstSeenAt: number;
  caseId?: number;
}

interface Entry {
  key?: string;
  case?: object;
  kind: string;
  severity: string;
  count: number;
  subjects: number;
  newSubjects: number;
  /** The worst few. */
  findings: [Finding, ...Finding[]];
  link?: string;
}

interface Listing {
  groups: Entry[];
  omitted?: { groups: number; findings: number };
}

interface Digest extends Listing {
  type: 'digest';
  from: number;
  to: number;
  coverage: { domains: string[] };
  needAction: Listing & { total: number };
  cases?: { toDo?: number };
}

type Notice =
  Digest | (Listing & { type: 'alert'; incident?: string }) | { type: 'baseline'; worst: Entry[] };

export function noticesByCase(connection: Sqlite.Database): void {
  const select = connection.prepare<[], { seq: number; thread: string | null; notice: string }>(
    "SELECT seq, thread, notice FROM messages WHERE notice IS NOT NULL AND type IN ('alert', 'baseline', 'digest')",
  );
  const update = connection.prepare('UPDATE messages SET notice = ? WHERE seq = ?');
  for (const { seq, thread, notice } of select.all())
    update.run(JSON.stringify(rewritten(connection, JSON.parse(notice), thread)), seq);
  connection.exec(`
    UPDATE messages SET notice = json_object('type', type, 'incident', notice ->> 'groupKey')
    WHERE notice IS NOT NULL AND type IN ('acknowledged', 'resolved')
  `);
}

function rewritten(connection: Sqlite.Database, notice: Notice, thread: string | null): object {
  if (notice.type === 'baseline')
    return { ...notice, worst: byCase(connection, { groups: notice.worst }).groups };
  if (notice.type === 'alert') {
    // In schema 1 only a pager's alerts had a thread, which was the key of their incident.
    const incident = notice.groups[0]?.case ? notice.incident : (thread ?? undefined);
    return { ...notice, ...byCase(connection, notice), incident };
  }
  const { groups } = byCase(connection, notice.needAction);
  const { toDo, ...cases } = notice.cases ?? countCases(connection, notice);
  const total = Math.max(toDo ?? notice.needAction.total, groups.length);
  return { ...notice, ...byCase(connection, notice), needAction: { total, groups }, cases };
}

function byCase(connection: Sqlite.Database, listing: Listing): Required<Listing> {
  const omitted = { groups: 0, findings: 0, ...listing.omitted };
  const groups = listing.groups.flatMap(({ key, ...group }): Entry[] => {
    if (group.case) return [group];
    const parts = new Map<number, Entry['findings']>();
    for (const finding of group.findings) {
      const id = caseIdOf(connection, finding);
      parts.set(id, [...(parts.get(id) ?? []), finding] as Entry['findings']);
    }
    // Which cases the findings that were only counted are in is not known. The first is the likeliest.
    let hidden = group.count - group.findings.length;
    if (ONE_TO_A_CASE.includes(group.kind)) {
      omitted.groups += hidden;
      omitted.findings += hidden;
      hidden = 0;
    }
    return [...parts].map(([id, findings], index) => {
      const [lead] = findings;
      const count = findings.length + (index === 0 ? hidden : 0);
      const named = new Set(findings.map(({ subject }) => subject)).size;
      const subjects =
        count === findings.length && count < group.count ? named : Math.min(group.subjects, count);
      const newSubjects =
        group.newSubjects === group.subjects ? subjects : parts.size > 1 ? 0 : group.newSubjects;
      const link = group.link?.replace(/findings\/\w+$|cases\/C-\d+$/, `cases/C-${id}`);
      const entry = { ...group, severity: lead.severity, count, subjects, newSubjects, findings, link };
      return { ...entry, case: summaryOf(connection, id, entry) };
    });
  });
  const rank = ({ severity }: Entry) => SEVERITIES.indexOf(severity);
  const wasSplit = groups.length > listing.groups.length && listing.omitted !== undefined;
  return { groups: wasSplit ? groups.sort((a, b) => rank(b) - rank(a)) : groups, omitted };
}

/** A finding that was pruned while its message waited gets an id that no case will have, as if its case was pruned too. */
function caseIdOf(connection: Sqlite.Database, { id, caseId }: Finding): number {
  const stored = connection
    .prepare<[string], number>('SELECT case_id FROM seen JOIN findings ON seq = finding WHERE seen.id = ?')
    .pluck();
  const known = caseId ?? stored.get(id);
  if (known !== undefined) return known;
  connection.exec(`
    INSERT INTO sqlite_sequence SELECT 'cases', 0 WHERE NOT EXISTS (SELECT 1 FROM sqlite_sequence WHERE name = 'cases')
  `);
  return Number(
    connection
      .prepare("UPDATE sqlite_sequence SET seq = seq + 1 WHERE name = 'cases' RETURNING seq")
      .pluck()
      .get(),
  );
}

/** The case as far as the message told of it, so that a scoped channel learns nothing more. */
function summaryOf(
  connection: Sqlite.Database,
  id: number,
  { kind, severity, count, findings, link }: Entry,
) {
  const [lead] = findings;
  const stored = connection
    .prepare<[number], { history: number }>(`
      SELECT organisation, history, status, version, opened_at AS openedAt, acknowledged_at AS acknowledgedAt,
        closed_at AS closedAt
      FROM cases WHERE id = ?
    `)
    .get(id);
  const reasons = [...new Set(findings.flatMap((finding) => finding.reasons))].slice(0, 5).map((reason) => {
    const having = findings.filter((finding) => finding.reasons.includes(reason)).length;
    return having === count
      ? reason
      : `${count > findings.length ? 'At least ' : ''}${having} of ${count}: ${reason}`;
  });
  return {
    id,
    kind,
    organisation: lead.domain,
    domains: [lead.domain],
    // Only a ticket shows it, and there were none. A name here would be one more for erasure to find.
    title: '',
    severity,
    reasons: kind === 'stealer' || kind === 'breach' ? lead.reasons : reasons,
    count,
    status: 'open',
    owner: null,
    version: 1,
    openedAt: lead.firstSeenAt,
    dueAt: null,
    acknowledgedAt: null,
    closedAt: null,
    link: link ?? null,
    ...stored,
    history: stored?.history === 1,
  };
}

/** What a digest of schema 1 lacks. */
function countCases(connection: Sqlite.Database, { from, to, coverage }: Digest) {
  const domains = JSON.stringify(coverage.domains);
  const inScope = 'domain IN (SELECT value FROM json_each(?))';
  const ranks = connection
    .prepare<[string, number, number], number>(`
      SELECT max(severity) FROM findings
      WHERE ${inScope} AND first_seen_at BETWEEN ? AND ? AND NOT baseline AND NOT ignored GROUP BY case_id
    `)
    .pluck()
    .all(domains, from, to);
  const openHistory = connection
    .prepare(`
      SELECT count(*) FROM cases
      WHERE history AND status = 'open' AND severity >= 2 AND id IN (SELECT case_id FROM findings WHERE ${inScope})
    `)
    .pluck()
    .get(domains);
  const none = { total: 0, shown: [] };
  return {
    toDo: undefined,
    new: Object.fromEntries(
      SEVERITIES.map((name, rank) => [name, ranks.filter((one) => one === rank).length]),
    ),
    inProgress: none,
    closed: none,
    openHistory,
  };
}

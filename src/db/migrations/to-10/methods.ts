import type Sqlite from 'better-sqlite3';
import { getDomain } from 'tldts';

// A list had one stream. It now has one for each method of polling, and they share its counts.
// The shapes below are this schema's, and so are spelled out instead of imported.

const TABLES = `
  DROP TABLE streams;
  CREATE TABLE streams (
    source TEXT NOT NULL,
    domain TEXT NOT NULL,
    method TEXT NOT NULL,
    role TEXT NOT NULL,
    lane TEXT NOT NULL,
    interval_ms INTEGER NOT NULL,
    limited_by TEXT NOT NULL,
    checked_at INTEGER,
    waiting_since INTEGER,
    paused_until INTEGER NOT NULL,
    due_at INTEGER AS (max(
      paused_until,
      coalesce(waiting_since, iif(role = 'idle', NULL, coalesce(checked_at + interval_ms, 0)))
    )),
    progress TEXT NOT NULL,
    UNIQUE (source, domain, method)
  ) STRICT;
  CREATE INDEX streams_by_due ON streams (lane, due_at);

  CREATE TABLE lists (
    source TEXT NOT NULL,
    domain TEXT NOT NULL,
    rows INTEGER NOT NULL DEFAULT 0,
    unreadable INTEGER NOT NULL DEFAULT 0,
    unreadable_grew_at INTEGER NOT NULL DEFAULT 0,
    weeks TEXT NOT NULL DEFAULT '{}',
    UNIQUE (source, domain)
  ) STRICT;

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
  INSERT INTO baselines SELECT source, domain, domain, started_at, ended_at, summarised, NULL FROM old_baselines;
  DROP TABLE old_baselines;
  CREATE INDEX baselines_unsummarised ON baselines (ended_at) WHERE NOT summarised;
`;

const DAY = 86_400_000;
/** The week of rows whose dates are not known. The next full read dates them. */
const UNDATED = -1;

interface Old {
  source: string;
  domain: string;
  intervalMs: number;
  checkedAt: number | null;
  waitingSince: number | null;
  pausedUntil: number;
  createdAt: number;
  intervalAtCheck: number;
  failure: object | null;
  read: { stage: string; cursor: { page: number; size: number }; startedAt: number; requests: number } | null;
  known: number;
  total: number;
  pageSize: number;
  fullReadAt: number | null;
  fullReads: number;
  endProvedAt: number;
  scannedFrom: number | null;
  fullReadRequests: number;
  readRequests: number;
  unreadable: number;
  unreadableGrewAt: number;
  changes: number;
  changedAt: number;
}

export function methods(connection: Sqlite.Database): void {
  const olds = connection
    .prepare<[], { json: string }>(`
      SELECT json_set(progress, '$.source', source, '$.domain', domain, '$.intervalMs', interval_ms,
        '$.checkedAt', checked_at, '$.waitingSince', waiting_since, '$.pausedUntil', paused_until) AS json
      FROM streams ORDER BY rowid
    `)
    .all()
    .map(({ json }): Old => JSON.parse(json));
  connection.exec(TABLES);
  for (const old of olds) {
    if ((getDomain(old.domain) ?? old.domain) === old.domain) carryOver(connection, old);
    else if (old.known === 0) reopenBaseline(connection, old);
  }
  carrySearches(connection);
  markLeft(connection, olds);
  markCutPages(connection, olds);
  connection.exec("DELETE FROM state WHERE key IN ('feed-searches', 'full-reads', 'longest-unchecked')");
}

function carryOver(connection: Sqlite.Database, old: Old): void {
  const { source, domain, read, fullReadAt } = old;
  const isFeed = source === 'feed' || source === 'news';
  // A half-done read of a change needs no carrying: the count is too low, and finds the change again.
  const halfDone = read?.stage === 'pages' && (isFeed || fullReadAt === null) ? read : null;
  const paid = halfDone ? halfDone.cursor.page - 1 : 0;
  const served = { [UNDATED]: paid * (halfDone?.cursor.size ?? 0) };
  const step = halfDone && {
    stage: 'pages',
    filter: { by: 'date', range: null },
    cursor: halfDone.cursor,
    startedAt: halfDone.startedAt,
    requests: halfDone.requests,
    served,
    ...{ hit: null, expects: null, witness: null, unseen: 0, lastUnseen: [], unreadable: 0, contextCalls: 0 },
  };
  const weeks = JSON.stringify({
    read: fullReadAt === null ? served : { [UNDATED]: old.known },
    doubted: {},
  });
  connection
    .prepare('INSERT INTO lists VALUES (?, ?, ?, ?, ?, ?)')
    .run(source, domain, old.total, old.unreadable, old.unreadableGrewAt, weeks);

  const { scannedFrom, readRequests, fullReadRequests } = old;
  if (isFeed) {
    const progress = {
      scannedFrom,
      deepAt: fullReadAt,
      requests: readRequests,
      deepRequests: fullReadRequests,
    };
    insert(connection, old, { method: 'scan', role: 'lead', step, paid, progress });
    return;
  }
  const progress = {
    reads: old.fullReads,
    requests: fullReadRequests,
    endProvedAt: old.endProvedAt,
    rereadsFrom: null,
    isCut: false,
  };
  if (source === 'lookalikes' || fullReadAt === null) {
    insert(connection, old, { method: 'read', role: 'lead', step, paid, progress });
    return;
  }
  const waitingSince = old.failure ? old.waitingSince : null;
  insert(connection, old, {
    method: 'read',
    role: 'background',
    checkedAt: fullReadAt,
    waitingSince,
    changes: 0,
    progress,
  });
  insert(connection, old, { method: 'whole', role: 'lead', progress: { emptyAt: null, search: null } });
}

type Start = Pick<
  Old,
  | 'source'
  | 'domain'
  | 'intervalMs'
  | 'checkedAt'
  | 'waitingSince'
  | 'pausedUntil'
  | 'createdAt'
  | 'intervalAtCheck'
  | 'failure'
  | 'changes'
  | 'changedAt'
>;

interface Own extends Partial<Start> {
  method: string;
  role: string;
  progress: object;
  step?: object | null;
  paid?: number;
}

function insert(connection: Sqlite.Database, start: Start, own: Own): void {
  const stream = { step: null, paid: 0, ...start, ...own };
  const { source, domain, method, role, intervalMs, checkedAt, waitingSince, pausedUntil } = stream;
  const { createdAt, intervalAtCheck, failure, step, paid, progress, changes, changedAt } = stream;
  const rest = { createdAt, intervalAtCheck, failure, step, paid, progress, changes, changedAt };
  const lane = role === 'background' ? 'spare' : method === 'read' && checkedAt === null ? 'long' : 'routine';
  connection
    .prepare("INSERT INTO streams VALUES (?, ?, ?, ?, ?, ?, 'interval', ?, ?, ?, ?)")
    .run(
      source,
      domain,
      method,
      role,
      lane,
      intervalMs,
      checkedAt,
      waitingSince,
      pausedUntil,
      JSON.stringify({ ...rest, gaps: [], beganAt: null, falseHits: 0, ruledOutAt: null }),
    );
}

// The vendor takes no subdomain as a query, so an empty list was no sign of an empty history.
function reopenBaseline(connection: Sqlite.Database, { source, domain }: Old): void {
  connection
    .prepare('UPDATE baselines SET ended_at = NULL, summarised = 0 WHERE source = ? AND domain = ?')
    .run(source, domain);
}

function carrySearches(connection: Sqlite.Database): void {
  const searches = connection.prepare<[], { domain: string; at: number }>(`
    SELECT searches.key AS domain, searches.value ->> 'triedAt' AS at FROM state, json_each(state.value) AS searches
    WHERE state.key = 'feed-searches' AND searches.value ->> 'hasSucceeded'
  `);
  for (const { domain, at } of searches.all()) {
    const times = { checkedAt: at, createdAt: at, changedAt: at, waitingSince: null, pausedUntil: 0 };
    const start = {
      source: 'feed',
      domain,
      intervalMs: DAY,
      intervalAtCheck: DAY,
      failure: null,
      changes: 0,
    };
    insert(connection, { ...start, ...times }, { method: 'search', role: 'background', progress: {} });
  }
}

// Nothing recorded when a domain left the config, but its polls stopped then while the others went on.
function markLeft(connection: Sqlite.Database, olds: Old[]): void {
  const lastWork = ({ checkedAt, waitingSince }: Old) => Math.max(checkedAt ?? 0, waitingSince ?? 0);
  const latest = olds.reduce((time, old) => Math.max(time, lastWork(old)), 0);
  const byDomain = new Map<string, number>();
  for (const old of olds) byDomain.set(old.domain, Math.max(byDomain.get(old.domain) ?? 0, lastWork(old)));
  for (const [domain, leftAt] of byDomain) {
    if (latest - leftAt > 30 * DAY)
      connection.prepare('UPDATE baselines SET left_at = ? WHERE domain = ?').run(leftAt, domain);
  }
}

// A list longer than any page that was served shows how long pages get.
function markCutPages(connection: Sqlite.Database, olds: Old[]): void {
  const operations: Record<string, string> = { stealer: 'corporate', combolist: 'corporate' };
  const update = connection.prepare(`
    UPDATE state SET value = json_set(value, '$.isCut', json('true'))
    WHERE key GLOB 'served/*/' || :operation AND value ->> 'largestPage' BETWEEN :pageSize AND min(:total, 5000) - 1
  `);
  for (const { source, pageSize, total } of olds)
    update.run({ operation: operations[source] ?? source, pageSize, total });
}

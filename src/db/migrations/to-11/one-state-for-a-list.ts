import type Sqlite from 'better-sqlite3';

// A list had a row in `streams` for each way of checking it. It now has one state, and each search is a list too.
// The worker fills `turns` when it starts.

const TABLES = `
  DROP TABLE streams;
  DROP TABLE lists;
  CREATE TABLE lists (
    id INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    domain TEXT NOT NULL,
    checked_at INTEGER,
    state TEXT NOT NULL,
    counts TEXT NOT NULL DEFAULT '{}',
    UNIQUE (source, domain)
  ) STRICT;
  CREATE TABLE turns (
    list INTEGER NOT NULL REFERENCES lists ON DELETE CASCADE,
    place INTEGER NOT NULL,
    reason TEXT NOT NULL,
    since INTEGER NOT NULL,
    wait_ms INTEGER NOT NULL,
    is_woken INTEGER NOT NULL,
    ready_at INTEGER AS (iif(wait_ms = 0, 0, since + wait_ms)),
    PRIMARY KEY (list, place)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX turns_by_ready ON turns (reason, ready_at);
  CREATE INDEX turns_by_since ON turns (reason, since);
`;

const CHANGES_FADE_OVER = 14 * 86_400_000;
const REGULAR_ROLES = ['lead', 'cover', 'cross-check'];
const REQUESTS: Record<string, string> = {
  pages: 'read',
  depth: 'known-row',
  probe: 'probe',
  measure: 'measure',
};

interface Stream {
  source: string;
  domain: string;
  method: string;
  role: string;
  intervalMs: number;
  limitedBy: string;
  checkedAt: number | null;
  waitingSince: number | null;
  pausedUntil: number;
  createdAt: number;
  intervalAtCheck: number;
  gaps: number[];
  failure: object | null;
  step: { stage: string; witness?: object | null } | null;
  beganAt: number | null;
  paid: number;
  falseHits: number;
  ruledOutAt: number | null;
  changes: number;
  changedAt: number;
  /** Each method had some of these. */
  progress: Partial<{
    batches: object[];
    askedAt: number | null;
    sureAt: number | null;
    crowdedAt: number | null;
    since: number | null;
    nextSince: number | null;
    staffOnly: boolean;
    emptyAt: number | null;
    search: object | null;
    measured: object;
    reads: number;
    requests: number;
    endProvedAt: number | null;
    rereadsFrom: number | null;
    scannedFrom: number | null;
    deepAt: number | null;
    deepRequests: number;
  }>;
}

interface Tally {
  source: string;
  domain: string;
  rows: number;
  unreadable: number;
  unreadableGrewAt: number;
  weeks: string;
}

export function oneStateForAList(connection: Sqlite.Database): void {
  const streams = connection
    .prepare<[], string>(`
      SELECT json_set(progress, '$.source', source, '$.domain', domain, '$.method', method, '$.role', role,
        '$.intervalMs', interval_ms, '$.limitedBy', limited_by, '$.checkedAt', checked_at,
        '$.waitingSince', waiting_since, '$.pausedUntil', paused_until)
      FROM streams ORDER BY rowid
    `)
    .pluck()
    .all()
    .map((json): Stream => JSON.parse(json));
  const tallies = connection
    .prepare<[], Tally>(
      'SELECT source, domain, rows, unreadable, unreadable_grew_at AS unreadableGrewAt, weeks FROM lists',
    )
    .all();
  connection.exec(TABLES);

  const idOf = ({ source, domain }: Stream | Tally) => `${source}/${domain}`;
  const tallyOf = new Map(tallies.map((tally) => [idOf(tally), tally]));
  const byList = new Map<string, [Stream, ...Stream[]]>();
  for (const stream of streams) byList.set(idOf(stream), [stream, ...(byList.get(idOf(stream)) ?? [])]);
  const insert = connection.prepare('INSERT INTO lists VALUES (NULL, ?, ?, ?, ?, ?)');
  for (const [id, own] of byList) {
    const [{ source, domain }] = own;
    const tally = tallyOf.get(id);
    const { fruitless: unchanged = {}, ...counts } = JSON.parse(tally?.weeks ?? '{}');
    const checkedAt = Math.max(...own.map((stream) => stream.checkedAt ?? 0)) || null;
    insert.run(
      source,
      domain,
      checkedAt,
      JSON.stringify(stateOf(own, tally)),
      JSON.stringify({ ...counts, unchanged }),
    );
  }
  connection.exec(`
    UPDATE lists SET state = json_set(state, '$.keyId', coalesce((SELECT value ->> 'id' FROM state WHERE key = 'key'), ''));
    DELETE FROM state WHERE key = 'key'
  `);
}

/** Also those that had no row yet. */
function checksOf({ source, domain }: Stream): string[] {
  if (source === 'feed' || source === 'news') return [domain === '' ? 'scan' : 'search'];
  if (source === 'lookalikes') return ['read'];
  if (source === 'breaches' || source.startsWith('address-')) return ['whole', 'read'];
  return [...(source.endsWith('stealer') ? ['window', 'catch-up'] : []), 'recent', 'whole', 'read'];
}

function stateOf(streams: [Stream, ...Stream[]], tally: Tally | undefined) {
  const checks = checksOf(streams[0]);
  const streamOf = (check?: string) => streams.find(({ method }) => method === check);
  const reader = streamOf(checks.at(-1)) ?? streams[0];
  const main = streams.find(({ role }) => role === 'lead') ?? reader;
  const regular = [...new Set([main, ...streams])].filter(({ role }) => REGULAR_ROLES.includes(role));
  const changedAt = Math.max(...streams.map((stream) => stream.changedAt));
  const {
    batches = [],
    askedAt = null,
    sureAt = null,
    crowdedAt = null,
  } = streamOf('window')?.progress ?? {};
  const { reads = 0, requests = 1, endProvedAt, scannedFrom = null, deepAt, deepRequests } = reader.progress;
  return {
    createdAt: reader.createdAt,
    plan: {
      main: main.method,
      limitedBy: main.limitedBy,
      isMainReliedOn: streams.some(({ role }) => role === 'cross-check'),
      everyMs: Object.fromEntries(regular.map(({ method, intervalMs }) => [method, intervalMs])),
      backgroundMs: reader.role === 'background' ? reader.intervalMs : null,
    },
    checks: Object.fromEntries(checks.map((check) => [check, recordOf(streamOf(check))])),
    tasks: Object.fromEntries(
      streams.filter((one) => one.step || one.waitingSince !== null).map((one) => [one.method, taskOf(one)]),
    ),
    rows: tally?.rows ?? 0,
    unreadable: tally?.unreadable ?? 0,
    unreadableGrewAt: tally?.unreadableGrewAt ?? 0,
    found: 0,
    changes: streams.reduce(
      (sum, one) => sum + one.changes * Math.exp((one.changedAt - changedAt) / CHANGES_FADE_OVER),
      0,
    ),
    changedAt,
    lastIntervalMs: main.intervalAtCheck,
    lastGaps: main.gaps,
    window: { batches, isCounted: askedAt !== null, readAt: sureAt, crowdedAt },
    dump: streamOf('recent')?.progress.measured ?? null,
    fullReads: { count: reads, requests: deepRequests ?? requests, provedAt: deepAt ?? endProvedAt ?? null },
    lastScan: { startedAt: scannedFrom, requests },
  };
}

function recordOf(stream: Stream | undefined) {
  const { checkedAt = null, falseHits = 0, ruledOutAt = null, progress } = stream ?? {};
  return { checkedAt, sureAt: progress?.sureAt ?? progress?.emptyAt ?? null, falseHits, ruledOutAt };
}

function taskOf({ step, beganAt, paid, waitingSince, pausedUntil, failure, progress }: Stream) {
  const { stage = '', witness: sample, ...rest } = step ?? {};
  const { since, nextSince, staffOnly, search, rereadsFrom } = progress;
  return {
    request: step && { ...rest, is: REQUESTS[stage], sample },
    beganAt,
    paid,
    waitingSince: waitingSince ?? 0,
    restMs: Math.max(pausedUntil - (waitingSince ?? pausedUntil), 0),
    failure,
    trace: search ?? undefined,
    gap: typeof since === 'number' ? { since, nextSince, staffOnly } : undefined,
    passBeganAt: rereadsFrom ?? undefined,
  };
}

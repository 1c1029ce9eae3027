import { inert } from '../base/text/inert-text.ts';
import { ago, count } from '../base/text/wording.ts';
import { formatDuration } from '../base/time.ts';
import type { SourceName } from '../findings/finding.ts';
import type { StreamReport, Wait } from '../polling/planner/stream-report.ts';
import { SOURCE_NAMES, sourceOf } from '../vendor/sources/registry.ts';
import { formatTable } from './table.ts';

/** Beyond this many targets, a source's streams that are alike share a line. */
const DOMAINS_LISTED = 3;

const WAITS: Record<Wait, string> = {
  turn: 'its turn',
  interval: 'its interval',
  credits: 'credits',
  'spare-credits': 'spare credits',
  retry: 'a retry',
  'key-refused': 'a valid key',
  'not-needed': 'work from another stream',
};

export const STREAMS_OPTION = [
  '--streams',
  'give every stream a line, however many domains there are',
] as const;

/** Each stream's method, and why it waits. */
export function streamTable(streams: StreamReport[], now: number, listsAll = false): string {
  const isShort = (source: SourceName) =>
    new Set(streams.flatMap((one) => (one.source === source && one.domain) || [])).size <= DOMAINS_LISTED;
  const short = new Set(SOURCE_NAMES.filter(isShort));
  const shown = listsAll ? streams : streams.filter(({ waitsFor }) => waitsFor !== 'not-needed');
  const alike = new Map<string, StreamReport[]>();
  for (const stream of shown) {
    const { source, domain, method, role, waitsFor, failure } = stream;
    const key = String([source, method, role, waitsFor, failure, (listsAll || short.has(source)) && domain]);
    alike.set(key, [...(alike.get(key) ?? []), stream]);
  }
  const rows = [...alike.values()].flatMap(([first, ...others]) =>
    first ? [rowOf(first, others, now)] : [],
  );
  return formatTable(['source', 'domain', 'method', 'role', 'checked', 'waits for'], rows);
}

function rowOf(first: StreamReport, others: StreamReport[], now: number): string[] {
  const { source, domain, method, role, waitsFor, failure } = first;
  const all = [first, ...others];
  const checks = all.flatMap(({ checkedAt }) => checkedAt ?? []);
  const nextAt = Math.max(...all.map((stream) => stream.nextAt ?? 0));
  const left = nextAt > now ? `, ${others.length > 0 ? 'up to ' : ''}${formatDuration(nextAt - now)}` : '';
  return [
    source,
    others.length > 0
      ? count(all.length, sourceOf(source).follows || method === 'search' ? 'target' : 'domain')
      : domain || 'all',
    method,
    role,
    ago(checks.length < all.length ? null : Math.min(...checks), now),
    `${WAITS[waitsFor]}${left}${failure ? `: ${inert(failure, 100)}` : ''}`,
  ];
}

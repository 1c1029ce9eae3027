import { targetKey } from '../../targets/target.ts';
import { type Failure, isRefusal } from '../../vendor/failure.ts';
import type { MethodName } from './method.ts';
import { methodOf } from './methods.ts';
import type { ListKey, Stream } from './stream.ts';

/** What is known of a list's rows, whichever stream read them. */
export interface RowTally {
  rows: number;
  unreadable: number;
  unreadableGrewAt: number;
}

export const NO_TALLY: RowTally = { rows: 0, unreadable: 0, unreadableGrewAt: 0 };

/** One list at the vendor, with all the streams that follow it. */
export interface List extends ListKey, RowTally {
  /** The watched domains that its rows may be about. */
  domains: string[];
  streams: Stream[];
  lead: Stream;
  /** The stream that reads all of it, and so makes its baseline. */
  reader: Stream;
  /** When any stream last showed nothing unseen. */
  checkedAt: number | null;
  /** What keeps it from being checked, or from being read for the first time. */
  failure: Failure | null;
}

export function listOf(key: ListKey, domains: string[], streams: Stream[], tally: RowTally): List {
  const reader = streams.find((stream) => !methodOf(stream).isOptional);
  if (!reader) throw new Error(`The ${key.source} source has no method that reads it all`);
  const lead = streams.find(({ role }) => role === 'lead') ?? reader;
  // A window that does not lead has gaps, so it cannot stand in for a lead that is failing.
  const standsIn = ({ method, target }: Stream) =>
    targetKey(target) === targetKey(key.target) &&
    (method !== 'window' || lead.method === 'window' || !lead.failure);
  const checks = streams.filter(standsIn).flatMap(({ checkedAt }) => checkedAt ?? []);
  const isReaderNeeded = reader.checkedAt === null || isRefusal(reader.failure);
  return {
    ...tally,
    source: key.source,
    target: key.target,
    domains,
    streams,
    lead,
    reader,
    checkedAt: checks.length > 0 ? Math.max(...checks) : null,
    failure: (isReaderNeeded ? reader.failure : null) ?? lead.failure,
  };
}

export function streamOf<Name extends MethodName>(streams: Stream[], method: Name): Stream<Name> | undefined {
  return streams.find((stream): stream is Stream<Name> => stream.method === method);
}

/** Outside the plan: not read, and not a failure. */
export function isOff({ failure }: List): boolean {
  return failure?.cause === 'plan';
}

/** The lists that ought to work. When every source is off, that is no longer something to be quiet about. */
export function withoutOff(lists: List[]): List[] {
  return lists.every(isOff) ? lists : lists.filter((list) => !isOff(list));
}

/** Its window is read again, but not yet all the days that it missed. */
export function isCatchingUp({ streams }: Pick<List, 'streams'>): boolean {
  return streamOf(streams, 'catch-up')?.progress.since != null;
}

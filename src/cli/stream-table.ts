import { inert } from '../base/text/inert-text.ts';
import { ago } from '../base/text/wording.ts';
import { formatDuration } from '../base/time.ts';
import type { StreamReport, Wait } from '../polling/planner/streams.ts';
import { formatTable } from './table.ts';

const WAITS: Record<Wait, string> = {
  turn: 'its turn',
  interval: 'its interval',
  credits: 'credits',
  'spare-credits': 'spare credits',
  retry: 'a retry',
  'key-refused': 'a valid key',
  'not-needed': 'work from another stream',
};

export const STREAMS_OPTION = ['--streams', 'also show each check of each list, and why it waits'] as const;

export function streamTable(streams: StreamReport[], now: number): string {
  const rows = streams.map(({ source, domain, method, role, checkedAt, waitsFor, nextAt, failure }) => {
    const left = nextAt !== null && nextAt > now ? `, ${formatDuration(nextAt - now)}` : '';
    const wait = `${WAITS[waitsFor]}${left}${failure ? `: ${inert(failure, 100)}` : ''}`;
    return [source, domain || 'all', method, role, ago(checkedAt, now), wait];
  });
  return formatTable(['source', 'domain', 'method', 'role', 'checked', 'waits for'], rows);
}

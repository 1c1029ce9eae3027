import type { ChannelProblem } from '../alerts/outbox/health-notices.ts';
import { listSome } from '../base/text/wording.ts';
import type { List } from '../polling/tracker/list.ts';

export interface CurrentProblem extends ChannelProblem {
  /** Polls or deliveries are not working, so the heartbeat stops and the worker is not ready. */
  blocking: boolean;
}

export function sourcesOf(lists: List[]): string {
  return listSome([...new Set(lists.map(({ source }) => source))], 6);
}

/** None if a list of everything is among them. */
export function domainsNamedFor(lists: List[]): string[] {
  if (lists.some(({ target }) => target.is === 'everything')) return [];
  return [...new Set(lists.flatMap(({ domains }) => domains))];
}

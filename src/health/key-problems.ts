import { isTeamToldOfHealth } from '../alerts/channels/channel.ts';
import type { PollingContext } from '../polling/context.ts';
import { keyFor } from '../polling/list-keys.ts';
import { layoutOf } from '../polling/watched.ts';
import type { ApiKey, VendorSettings } from '../vendor/context.ts';
import type { CurrentProblem } from './problem.ts';

// Each API key has problems of its own, which begin and end by themselves.

/** What follows the cause in the `key` of a problem. Clients may see it, so it names no organisation. */
export function suffixOf({ owner, id }: ApiKey): string {
  return owner ? `/key:${id}` : '';
}

export function causeAndSuffix(problemKey: string): [cause: string, suffix: string] {
  const [cause = '', suffix = ''] = problemKey.split(/(?=\/key:)/);
  return [cause, suffix];
}

/** Whether a reader of these domains, or of all, may know how the key itself is doing. */
export function isOwnKey({ key }: VendorSettings, scope: string[] | null): boolean {
  return scope === null || scope.some((domain) => key.domains.has(domain));
}

/**
 * The problems that stop the heartbeat and make the worker unready. Those of one client's key do not, as long as
 * another key works and the team can be told.
 */
export function stoppingProblems(context: PollingContext, problems: CurrentProblem[]): CurrentProblem[] {
  const { settings, channels } = context;
  const blocking = problems.filter((problem) => problem.blocking);
  const suffixes = blocking.map(({ key }) => causeAndSuffix(key)[1]);
  // Only a key that polls a list can show that it works: any other has no problems, even if it is refused.
  const isAnyAtWork = layoutOf(settings).lists.some((list) => {
    const key = keyFor(context, list);
    return key.domains.size > 0 && !suffixes.includes(suffixOf(key));
  });
  return isAnyAtWork && isTeamToldOfHealth(channels)
    ? blocking.filter((_, index) => suffixes[index] === '')
    : blocking;
}

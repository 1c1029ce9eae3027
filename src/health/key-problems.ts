import { isTeamToldOfHealth } from '../alerts/channels/channel.ts';
import type { PollingContext } from '../polling/context.ts';
import type { ApiKey, VendorSettings } from '../vendor/context.ts';
import { domainsOfKey } from '../vendor/keys.ts';
import { quotasFor } from '../vendor/sources/registry.ts';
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

/** A problem that names no domain is about those of its key, unless it is only about a feed, which serves all. */
export function asOfKey(settings: VendorSettings, problem: CurrentProblem): CurrentProblem {
  const { key, domains, sources } = problem;
  const isOfAll = sources?.every((source) => quotasFor(source).includes('feed'));
  return {
    ...problem,
    key: key + suffixOf(settings.key),
    domains: domains.length > 0 || isOfAll ? domains : domainsOfKey(settings),
  };
}

/** Whether a reader of these domains, or of all, may know how the key itself is doing. */
export function isOwnKey({ key }: VendorSettings, scope: string[] | null): boolean {
  return scope === null || scope.some((domain) => key.domains.has(domain));
}

/**
 * Those that stop the heartbeat and make the worker unready. One client's key must not do that to all, as long as
 * another key works and the team can be told.
 */
export function stoppingProblems(
  { settings, channels }: PollingContext,
  problems: CurrentProblem[],
): CurrentProblem[] {
  const blocking = problems.filter((problem) => problem.blocking);
  const suffixes = blocking.map(({ key }) => causeAndSuffix(key)[1]);
  const isAnyAtWork = settings.keys.some((key) => key.domains.size > 0 && !suffixes.includes(suffixOf(key)));
  return isAnyAtWork && isTeamToldOfHealth(channels)
    ? blocking.filter((_, index) => suffixes[index] === '')
    : blocking;
}

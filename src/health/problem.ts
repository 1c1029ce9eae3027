import { isForClient } from '../alerts/channels/channel.ts';
import type { Route } from '../alerts/routing.ts';
import { listSome } from '../base/text/wording.ts';
import { type Eraser, otherDomains } from '../findings/eraser.ts';
import type { List } from '../polling/tracker/list.ts';
import type { VendorSettings } from '../vendor/context.ts';
import { hasSeveralKeys } from '../vendor/keys.ts';
import { quotasFor } from '../vendor/sources/registry.ts';

export interface Problem {
  /** The same for as long as the cause lasts. */
  key: string;
  /** Names no domain, so that any channel may be shown it. */
  title: string;
  /** The cause as the vendor, a server or the system put it. Treat it as hostile text. */
  detail?: string;
  advice: string;
  since: number;
  /** The domains affected; empty when the problem is not about particular ones. */
  domains: string[];
  /** For a problem with a channel. Of the scoped channels, only that one may hear of it. */
  channel?: { name: string; canBeTold: boolean };
}

/** Replaces a problem's advice for a client, who has no access to leakbell's commands, config or log. */
export const CLIENT_ADVICE = 'If you need to know more, ask whoever runs leakbell for you.';

export interface CurrentProblem extends Problem {
  /** Polls or deliveries are not working, so the heartbeat stops and the worker is not ready. */
  blocking: boolean;
  /** The sources affected, if it is about particular ones. */
  sources?: string[];
}

/** Whether it stands in the way of "all clear". One with Redis, the config or Slack's buttons hides nothing. */
export function mayHideSomething({ blocking, domains, sources }: CurrentProblem): boolean {
  return blocking || domains.length > 0 || sources !== undefined;
}

/** When polls stopped, by the earliest of the problems that stop them. Null if none does. */
export function blindSince(problems: CurrentProblem[]): number | null {
  const starts = problems.flatMap(({ blocking, channel, since }) => (blocking && !channel ? since : []));
  return starts.length > 0 ? Math.min(...starts) : null;
}

/** The problem as far as a channel may know of it; null if it should not hear of it at all. */
export function asHeardBy(channel: Route, current: Problem): Problem | null {
  const { key, title, detail, advice, since, domains, channel: about } = current;
  const problem = { key, title, detail, advice, since, domains, ...(about && { channel: about }) };
  const { name, routing } = channel;
  if (!routing.health || (about?.name === name && !about.canBeTold)) return null;
  if (routing.scope === null) return problem;

  if (about && about.name !== name) return null;
  return narrowed({ ...problem, advice: isForClient(channel) ? CLIENT_ADVICE : advice }, routing.scope);
}

/** The problem without its detail and the domains outside `scope`. Null if it is about those alone. */
export function narrowed<One extends Problem>(problem: One, scope: string[]): One | null {
  const domains = problem.domains.filter((domain) => scope.includes(domain));
  // A detail is somebody else's wording, and may name another client's domain or people.
  return domains.length === 0 && problem.domains.length > 0
    ? null
    : { ...problem, domains, detail: undefined };
}

export function sourcesOf(lists: List[]): string[] {
  return [...new Set(lists.map(({ source }) => source))];
}

export function sourceNamesOf(lists: List[]): string {
  return listSome(sourcesOf(lists), 6);
}

/**
 * The `domains` of a problem with these lists. With one key it names none, and so concerns everybody, if any list is
 * of everything. With several keys that holds only if all the lists are feeds, which serve every key's clients.
 */
export function domainsNamedFor(settings: VendorSettings, lists: List[]): string[] {
  if (!hasSeveralKeys(settings) && lists.some(({ target }) => target.is === 'everything')) return [];
  const specific = lists.filter(({ source }) => !quotasFor(source).includes('feed'));
  return [...new Set(specific.flatMap(({ domains }) => domains))];
}

/** Its `detail` quotes the vendor, a server or the system. The rest is our own wording, which may name a domain. */
export function eraseFromProblem(eraser: Eraser, problem: Problem): Problem {
  const { forgets, redact } = eraser;
  const { title, detail, advice, domains } = problem;
  return {
    ...problem,
    ...(forgets && { title: redact(title), advice: redact(advice) }),
    detail: detail && redact(detail),
    domains: otherDomains(eraser, domains),
  };
}

import type { Channel } from '../channels/channel.ts';
import { isForClient } from '../channels/channel.ts';
import type { AlertContext } from '../context.ts';
import type { Problem } from '../notice.ts';
import { addMessage } from './messages.ts';

/** All other advice is for somebody with leakbell's commands, config and log at hand. */
export const CLIENT_ADVICE = 'If you need to know more, ask whoever runs leakbell for you.';

export interface ChannelProblem extends Problem {
  /** For a problem with a channel. Of the scoped channels, only that one may hear of it. */
  channel?: { name: string; canBeTold: boolean };
}

/** The problem as far as a channel may know of it; null if it should not hear of it at all. */
export function asHeardBy(channel: Channel, current: ChannelProblem): Problem | null {
  const { key, title, detail, advice, since, domains, channel: about } = current;
  const problem = { key, title, detail, advice, since, domains };
  const { name, routing } = channel;
  if (!routing.health || (about?.name === name && !about.canBeTold)) return null;
  if (routing.scope === null) return problem;

  if (about && about.name !== name) return null;
  return narrowed({ ...problem, advice: isForClient(channel) ? CLIENT_ADVICE : advice }, routing.scope);
}

/** Null if it is about other domains alone. */
export function narrowed<One extends Problem>(problem: One, scope: string[]): One | null {
  const domains = problem.domains.filter((domain) => scope.includes(domain));
  // A detail is somebody else's wording, and may name another client's domain or people.
  return domains.length === 0 && problem.domains.length > 0
    ? null
    : { ...problem, domains, detail: undefined };
}

/** For what is worth knowing but is no failure: it is said once, and pages nobody. */
export function note(
  { db, channels, clock, log }: AlertContext,
  { domains = [], ...wording }: Omit<Problem, 'since' | 'domains'> & { domains?: string[] },
): void {
  log.warn({ detail: wording.detail }, `${wording.title}. ${wording.advice}`);
  db.write(() => {
    for (const channel of channels.filter(({ audience }) => audience !== 'pager')) {
      const problem = asHeardBy(channel, { ...wording, since: clock.now(), domains });
      if (problem) addMessage(db, channel.name, { type: 'health', state: 'note', problem }, clock.now());
    }
  });
}

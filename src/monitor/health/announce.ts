import type { HealthNotice, Problem } from '../../core/notice.ts';
import { inScope } from '../../core/routing.ts';
import { DAY, HOUR } from '../../core/time.ts';
import type { Context, Outlet } from '../context.ts';
import type { CurrentProblem } from './problem.ts';

/** A problem that spreads to more domains is announced again, but not for each one in turn. */
const SPREAD_GAP = HOUR;

type Announced = Record<string, { problem: Problem; at: number }>;

/** The log hears of every problem, as a channel would. */
function announcedSlot({ store }: Context, outlet: Outlet | 'log') {
  return store.slot<Announced>(outlet === 'log' ? 'announced' : `announced/${outlet.name}`, {});
}

/** When each announced problem began, for those whose start cannot be read from their cause. */
export function knownSince(context: Context): Map<string, number> {
  return new Map(
    Object.values(announcedSlot(context, 'log').get()).map(({ problem }) => [problem.key, problem.since]),
  );
}

/** Tells each channel what has started, has lasted another day, or has ended since it was last told. */
export function announce(context: Context, problems: CurrentProblem[]): void {
  const { store, outlets, clock, log } = context;
  for (const outlet of ['log' as const, ...outlets]) {
    const now = clock.now();
    const slot = announcedSlot(context, outlet);
    const heard = problems.flatMap((problem) => asHeardBy(outlet, problem) ?? []);
    const { notices, announced } = compare(slot.get(), heard, now);
    if (notices.length === 0) continue;
    store.write(() => {
      slot.set(announced);
      if (outlet === 'log') return;
      for (const { state, problem } of notices) {
        const told = asHeardBy(outlet, problem);
        if (told)
          store.messages.add(
            outlet.name,
            { type: 'health', state, problem: told },
            now,
            `health/${problem.key}`,
          );
      }
    });
    if (outlet !== 'log') continue;
    for (const { state, problem } of notices) {
      if (state === 'ended') log.info({}, `Recovered: ${problem.title}`);
      else
        log.warn({ detail: problem.detail, domains: problem.domains }, `${problem.title}. ${problem.advice}`);
    }
  }
}

function compare(before: Announced, problems: Problem[], now: number) {
  const notices: Omit<HealthNotice, 'type'>[] = [];
  const announced: Announced = {};
  for (const problem of problems) {
    const last = before[problem.key];
    const hasSpread = problem.domains.some((domain) => !last?.problem.domains.includes(domain));
    const isDue = !last || Math.abs(now - last.at) >= (hasSpread ? SPREAD_GAP : DAY);
    if (isDue) notices.push({ state: last ? 'ongoing' : 'started', problem });
    announced[problem.key] = last && !isDue ? last : { problem, at: now };
  }
  for (const [key, { problem }] of Object.entries(before)) {
    if (!announced[key]) notices.push({ state: 'ended', problem });
  }
  return { notices, announced };
}

/** The problem as far as a channel may know of it; null if it should not hear of it at all. */
export function asHeardBy(
  outlet: Outlet | 'log',
  current: Problem & Pick<CurrentProblem, 'channel'>,
): Problem | null {
  const { key, title, detail, advice, since, domains, channel } = current;
  const problem = { key, title, detail, advice, since, domains };
  if (outlet === 'log') return problem;
  const { name, routing } = outlet;
  if (!routing.health || (channel?.name === name && !channel.canBeTold)) return null;
  if (routing.scope === null) return problem;

  const own = domains.filter((domain) => inScope(routing, domain));
  if ((channel && channel.name !== name) || (domains.length > 0 && own.length === 0)) return null;
  // A detail is somebody else's wording, and may name another client's domain or people.
  return { ...problem, domains: own, detail: undefined };
}

/** For what is worth knowing but is no failure: it is said once, and pages nobody. */
export function note(
  { store, outlets, clock, log }: Context,
  wording: Omit<Problem, 'since' | 'domains'>,
): void {
  log.warn({ detail: wording.detail }, `${wording.title}. ${wording.advice}`);
  store.write(() => {
    for (const outlet of outlets.filter(({ channel }) => channel.audience !== 'pager')) {
      const problem = asHeardBy(outlet, { ...wording, since: clock.now(), domains: [] });
      if (problem) store.messages.add(outlet.name, { type: 'health', state: 'note', problem }, clock.now());
    }
  });
}

export function markAnnounced(context: Context, outlet: Outlet, problem: Problem): void {
  announcedSlot(context, outlet).update((before) => ({
    ...before,
    [problem.key]: { problem, at: context.clock.now() },
  }));
}

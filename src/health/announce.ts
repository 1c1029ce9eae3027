import type { Channel } from '../alerts/channels/channel.ts';
import type { HealthNotice, Problem } from '../alerts/notice.ts';
import { asHeardBy } from '../alerts/outbox/health-notices.ts';
import type { Uses } from '../app/context.ts';
import { DAY, HOUR } from '../base/time.ts';
import type { SlotValue } from '../db/state.ts';
import { SOURCE_NAMES } from '../vendor/sources/registry.ts';
import type { CurrentProblem } from './problem.ts';

/** A problem that spreads to more domains or sources is announced again, but not for each one in turn. */
const SPREAD_GAP = HOUR;

/** A problem has not ended while one of these has taken its place as the reason why polls are late. */
const TAKEN_OVER_BY: Record<string, string[]> = {
  stale: ['reserve/daily', 'reserve/username', 'key', 'redis', 'storage', 'bug'],
  slow: [
    'stale',
    'reserve/daily',
    'reserve/feed',
    'reserve/username',
    'feed-behind',
    'key',
    'redis',
    'storage',
    'bug',
  ],
  'reserve/daily': ['stale'],
  'reserve/username': ['stale'],
  'reserve/feed': ['feed-behind'],
  'feed-behind': ['reserve/feed'],
};

type Announced = SlotValue<'announced'>;

/** The log hears of every problem, as a channel would. */
function announcedSlot({ store }: Uses<'store'>, channel: Channel | 'log') {
  return channel === 'log' ? store.slot('announced') : store.slot('announced', channel.name);
}

/** When each announced problem began, for those whose start cannot be read from their cause. */
export function knownSince(context: Uses<'store'>): Map<string, number> {
  return new Map(
    Object.values(announcedSlot(context, 'log').get()).map(({ problem }) => [problem.key, problem.since]),
  );
}

/**
 * Tells each channel what has started, has lasted another day, or has ended since it was last told.
 * @param problemsIn those of some domains, or of all, so that no count or name comes from outside a scope
 */
export function announce(
  context: Uses<'store' | 'channels' | 'clock' | 'log'>,
  problemsIn: (scope: string[] | null) => CurrentProblem[],
): void {
  const { store, channels, clock, log } = context;
  const now = clock.now();
  const everything = problemsIn(null);

  const logged = announcedSlot(context, 'log');
  const { notices, announced } = compare(logged.get(), everything, now);
  if (notices.length > 0) logged.update(() => announced);
  for (const { state, problem } of notices) {
    const { title, advice, detail, domains } = problem;
    if (state === 'ended') log.info({}, `Recovered: ${title}`);
    else log.warn({ detail, domains }, `${title}. ${advice}`);
  }

  for (const channel of channels) {
    const { scope, health } = channel.routing;
    const problems = scope && health ? problemsIn(scope) : everything;
    const slot = announcedSlot(context, channel);
    const change = compare(
      slot.get(),
      problems.flatMap((problem) => asHeardBy(channel, problem) ?? []),
      now,
      (key) => healthIncident(channel, key, store.instanceId()),
    );
    if (change.notices.length === 0) continue;
    store.write(() => {
      slot.set(change.announced);
      for (const notice of change.notices) queueNotice(context, channel, notice);
    });
  }
}

/** A pager takes equal keys for one incident, whichever instance sends them. */
export function healthIncident({ audience }: Channel, key: string, instanceId: string): string | undefined {
  return audience === 'pager' ? `${key}/${instanceId}` : undefined;
}

function queueNotice(
  { store, clock }: Uses<'store' | 'clock'>,
  channel: Channel,
  notice: HealthNotice,
): void {
  // Asked again for one that has ended, since the channel's scope may have changed since it began.
  const problem = asHeardBy(channel, notice.problem);
  if (!problem) return;
  // A message for people may come to hold several problems, so `healthLine` keeps those in order.
  const thread = channel.audience === 'people' ? null : `health/${problem.key}`;
  store.messages.add(channel.name, { ...notice, problem }, clock.now(), thread);
}

function endOf({ problem, incident }: Announced[string]): HealthNotice {
  return { type: 'health', state: 'ended', problem, incident };
}

/** A problem keeps the incident with which it began. */
function compare(
  before: Announced,
  problems: Problem[],
  now: number,
  newIncident?: (key: string) => string | undefined,
) {
  const notices: HealthNotice[] = [];
  const announced: Announced = {};
  for (const problem of problems) {
    const last = before[problem.key];
    const hasSpread =
      problem.domains.some((domain) => !last?.problem.domains.includes(domain)) ||
      SOURCE_NAMES.some((source) => problem.title.includes(source) && !last?.problem.title.includes(source));
    const isDue = !last || Math.abs(now - last.at) >= (hasSpread ? SPREAD_GAP : DAY);
    const incident = last ? last.incident : newIncident?.(problem.key);
    if (isDue) notices.push({ type: 'health', state: last ? 'ongoing' : 'started', problem, incident });
    announced[problem.key] = last && !isDue ? last : { problem, at: now, incident };
  }
  for (const [key, last] of Object.entries(before).filter(([key]) => !announced[key])) {
    if (problems.some((problem) => TAKEN_OVER_BY[key]?.includes(problem.key))) announced[key] = last;
    else notices.push(endOf(last));
  }
  return { notices, announced };
}

/** For a notice that went around the outbox. Its incident replaces any other that the problem had. */
export function markAnnounced(
  context: Uses<'store' | 'clock'>,
  channel: Channel,
  { problem, incident }: HealthNotice,
): void {
  announcedSlot(context, channel).update((before) => {
    const last = before[problem.key];
    if (last && last.incident !== incident) queueNotice(context, channel, endOf(last));
    return { ...before, [problem.key]: { problem, at: context.clock.now(), incident } };
  });
}

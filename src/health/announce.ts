import type { Channel } from '../alerts/channels/channel.ts';
import type { Note } from '../alerts/context.ts';
import { addMessage } from '../alerts/outbox/messages.ts';
import { FAULT_CAUSES } from '../base/faults.ts';
import { DAY, HOUR, isNear } from '../base/time.ts';
import { instanceIdOf } from '../db/instance.ts';
import type { SlotValue } from '../db/slot.ts';
import type { PollingContext } from '../polling/context.ts';
import { causeAndSuffix } from './key-problems.ts';
import { announcedSlot, type HealthNotice, narrowHealth } from './notice.ts';
import { asHeardBy, type CurrentProblem, type Problem } from './problem.ts';

/** A problem that spreads to more domains or sources is announced again, but not for each one in turn. */
const SPREAD_GAP = HOUR;

/** By problem: the others that may replace it as the reason why polls are late. Its end is not announced while one does. */
const TAKEN_OVER_BY: Record<string, string[]> = {
  stale: ['reserve/daily', 'reserve/username', 'key', 'storage', 'bug'],
  slow: [
    'stale',
    'reserve/daily',
    'reserve/feed',
    'reserve/username',
    'feed-behind',
    'key',
    'storage',
    'bug',
  ],
  'reserve/daily': ['stale'],
  'reserve/username': ['stale'],
  'reserve/feed': ['feed-behind'],
  'feed-behind': ['reserve/feed'],
};

type Announced = SlotValue<typeof announcedSlot>;

/** The log hears of every problem, as a channel would. */
function announcedTo({ db }: PollingContext, channel: Channel | 'log') {
  return channel === 'log' ? announcedSlot(db) : announcedSlot(db, channel.name);
}

/** When each announced problem began, for those whose start cannot be read from their cause. */
export function knownSince(context: PollingContext): Map<string, number> {
  return new Map(
    Object.values(announcedTo(context, 'log').get()).map(({ problem }) => [problem.key, problem.since]),
  );
}

/**
 * Tells each channel what has started, has lasted another day, or has ended since it was last told.
 * @param problemsIn those of some domains, or of all, so that no count or name comes from outside a scope
 */
export function announce(
  context: PollingContext,
  problemsIn: (scope: string[] | null) => CurrentProblem[],
): void {
  const { db, channels, clock, log } = context;
  const now = clock.now();
  const everything = problemsIn(null);

  const logged = announcedTo(context, 'log');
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
    const slot = announcedTo(context, channel);
    const change = compare(
      slot.get(),
      problems.flatMap((problem) => {
        const heard = asHeardBy(channel, problem);
        return heard ? { ...heard, sources: problem.sources } : [];
      }),
      now,
      (key) => healthIncident(channel, key, instanceIdOf(db)),
    );
    if (change.notices.length === 0) continue;
    db.write(() => {
      slot.set(change.announced);
      for (const notice of change.notices) queueNotice(context, channel, notice);
    });
  }
}

/** The incident's key includes the instance, or a pager would merge the same problem of two instances. */
export function healthIncident({ audience }: Channel, key: string, instanceId: string): string | undefined {
  return audience === 'pager' ? `${key}/${instanceId}` : undefined;
}

function queueNotice(context: PollingContext, channel: Channel, notice: HealthNotice): void {
  // A problem that has ended is narrowed again, since the channel's scope may have changed meanwhile.
  const heard = narrowHealth(notice, channel);
  if (!heard) return;
  // A message for people may come to hold several problems, so the outbox's merging keeps those in order.
  const thread = channel.audience === 'people' ? null : `health/${heard.problem.key}`;
  addMessage(context, channel.name, heard, thread);
}

function endOf({ problem, incident }: Announced[string]): HealthNotice {
  return { type: 'health', state: 'ended', problem, incident };
}

/** A fault of our own holds for every API key. Any other problem takes over only from one of the same key. */
function takesOver(current: string, former: string): boolean {
  const [cause, suffix] = causeAndSuffix(former);
  const isFault = (other: string) => FAULT_CAUSES.some((fault) => fault === other);
  return (
    TAKEN_OVER_BY[cause]?.some((other) => current === (isFault(other) ? other : other + suffix)) ?? false
  );
}

/** The notices that are due, and what will have been announced after them. A problem keeps its first pager incident. */
function compare(
  before: Announced,
  problems: (Problem & Pick<CurrentProblem, 'sources'>)[],
  now: number,
  newIncident?: (key: string) => string | undefined,
) {
  const notices: HealthNotice[] = [];
  const announced: Announced = {};
  for (const problem of problems) {
    const last = before[problem.key];
    const hasSpread =
      problem.domains.some((domain) => !last?.problem.domains.includes(domain)) ||
      problem.sources?.some((source) => last?.problem.sources?.includes(source) === false);
    const isDue = !last || !isNear(last.at, hasSpread ? SPREAD_GAP : DAY, now);
    const incident = last ? last.incident : newIncident?.(problem.key);
    if (isDue) notices.push({ type: 'health', state: last ? 'ongoing' : 'started', problem, incident });
    announced[problem.key] = last && !isDue ? last : { problem, at: now, incident };
  }
  for (const [key, last] of Object.entries(before).filter(([key]) => !announced[key])) {
    if (problems.some((problem) => takesOver(problem.key, key))) announced[key] = last;
    else notices.push(endOf(last));
  }
  return { notices, announced };
}

/** Records a notice that was sent without the outbox. If the problem had another pager incident, that one is resolved. */
export function markAnnounced(
  context: PollingContext,
  channel: Channel,
  { problem, incident }: HealthNotice,
): void {
  announcedTo(context, channel).update((before) => {
    const last = before[problem.key];
    if (last && last.incident !== incident) queueNotice(context, channel, endOf(last));
    return { ...before, [problem.key]: { problem, at: context.clock.now(), incident } };
  });
}

export function note(context: PollingContext, { domains = [], ...wording }: Note): void {
  const { db, channels, clock, log } = context;
  log.warn({ detail: wording.detail }, `${wording.title}. ${wording.advice}`);
  db.write(() => {
    for (const channel of channels.filter(({ audience }) => audience !== 'pager')) {
      const problem = asHeardBy(channel, { ...wording, since: clock.now(), domains });
      if (problem) addMessage(context, channel.name, { type: 'health', state: 'note', problem });
    }
  });
}

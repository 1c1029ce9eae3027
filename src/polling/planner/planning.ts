import { DAY, HOUR } from '../../base/time.ts';
import type { SourceName } from '../../findings/finding.ts';
import { domainTarget } from '../../targets/target.ts';
import { TRIAL_PAGE_SIZE } from '../../vendor/client/cursor.ts';
import { isRefusal } from '../../vendor/failure.ts';
import { slotMs } from '../../vendor/gate.ts';
import { balanceOf, pacedAllowance } from '../../vendor/quotas/credits.ts';
import { SOURCE_NAMES, sourceOf } from '../../vendor/sources/registry.ts';
import type { Source } from '../../vendor/sources/source.ts';
import type { PollingContext } from '../context.ts';
import { changeRates } from '../tracker/change-rate.ts';
import { type List, streamOf } from '../tracker/list.ts';
import { FREE } from '../tracker/method.ts';
import { methodOf } from '../tracker/methods.ts';
import { rolesOf } from '../tracker/roles.ts';
import type { Pace, Role, Stream } from '../tracker/stream.ts';
import { floorOf, listAt, listKeyFor, longestWait, purviewOf, watchedLists } from '../watched.ts';
import { pagingOf } from './paging.ts';
import { type Capacity, type Cost, type Demand, type FullReads, plan, sumCosts } from './planner.ts';
import { conditionsOf } from './trust.ts';

const IMPORTANCE: Partial<Record<Role, number>> = { lead: 1, cover: 0.25, 'cross-check': 0.25 };
/** Of a private address, and of a staff host whose changes its domain's window shows too. */
const LESSER_IMPORTANCE = 0.25;

/** The part of the daily credits that customers' logins may cost, at two credits for each. */
const CUSTOMER_SHARE = 0.1;

export interface PlannedStream extends Pace {
  stream: Stream;
  list: List;
  /** Null for a stream that makes no regular checks. */
  demand: Demand | null;
  perDay: Cost;
}

export interface CurrentPlan {
  lists: List[];
  streams: PlannedStream[];
  capacity: Capacity;
  fullReadEveryMs: FullReads<number>;
  fullReadsPerDay: Cost;
  customersBorne: number;
  credits: {
    /** Daily credits a day: for polls and what they find, for the leads' polls, and for expected changes. */
    daily: number;
    polls: number;
    changes: number;
    /** Feed credits a day that scans would take at their configured interval. */
    scansWanted: number;
    /** Feed credits, beyond a usual scan's, for the three-day scans due before the quota resets. */
    deepScans: number;
  };
}

/** What a stream asks of the planner. */
interface Claim extends Pick<PlannedStream, 'stream' | 'list' | 'role' | 'demand'> {
  fullRead: { cost: Cost; kind: keyof FullReads<Cost> } | null;
}

/** Gathers what the planner needs from the database. It writes nothing. */
export function currentPlan(context: PollingContext): CurrentPlan {
  const now = context.clock.now();
  const lists = watchedLists(context);
  const claims = SOURCE_NAMES.filter((source) => source in context.settings.sources).flatMap((source) =>
    claimsOf(
      context,
      source,
      lists.filter((list) => list.source === source),
    ),
  );
  const [daily, feed] = [balanceOf(context, 'daily'), balanceOf(context, 'feed')];
  const deepScans = lists
    .flatMap(({ streams, failure }) =>
      isRefusal(failure) ? [] : (streamOf(streams, 'scan')?.progress ?? []),
    )
    .filter(({ deepAt }) => (deepAt ?? 0) + DAY < now + feed.dayLeft * DAY)
    .reduce((sum, { deepRequests }) => sum + deepRequests - 1, 0);
  const capacity = {
    dailyCredits: pacedAllowance(daily),
    feedCredits: pacedAllowance(feed, deepScans),
    usernameCredits: pacedAllowance(balanceOf(context, 'username')),
    requests: DAY / slotMs(context),
  };

  const demands = claims.flatMap(({ demand }) => demand ?? []);
  const fullReadsOf = (kind: keyof FullReads<Cost>) =>
    sumCosts(claims.flatMap(({ fullRead }) => (fullRead?.kind === kind ? fullRead.cost : [])));
  const fullReads = { pressing: fullReadsOf('pressing'), other: fullReadsOf('other') };
  const { allotments, ...paced } = plan(demands, fullReads, capacity, daily.allowance);
  const allotted = new Map(demands.map((demand, index) => [demand, allotments[index]]));
  const streams = claims.map(({ fullRead, ...claim }): PlannedStream => {
    const intervalMs = Math.max(
      restingInterval(context, claim.stream),
      fullRead ? paced.fullReadEveryMs[fullRead.kind] : 0,
    );
    return {
      ...claim,
      intervalMs,
      limitedBy: 'interval',
      perDay: FREE,
      ...(claim.demand && allotted.get(claim.demand)),
    };
  });

  const { isCut } = pagingOf(context, { source: 'stealer', method: 'read' });
  const customersBorne = customersBorneBy(daily.allowance, lists, isCut);
  return {
    lists,
    streams,
    capacity,
    ...paced,
    customersBorne,
    credits: { ...creditsOf(streams, isCut), deepScans },
  };
}

function claimsOf(context: PollingContext, source: SourceName, lists: List[]): Claim[] {
  const { settings } = context;
  const conditions = conditionsOf(context, source);
  const { now, usesDates } = conditions;
  const { methods, kind } = sourceOf(source);
  const isStealer = kind === 'stealer';
  const pagings = new Map(methods.map((method) => [method, pagingOf(context, { source, method })]));
  const floorMs = floorOf(settings, source);
  const rateOf = changeRates(lists, now);

  return lists.flatMap((list) => {
    const roleOf = rolesOf(list, conditions);
    const lead = list.streams.find((stream) => roleOf(stream) === 'lead');
    const changesPerDay = rateOf(list);
    const weight = importanceOf(context, list);
    return list.streams.map((stream): Claim => {
      const role = roleOf(stream);
      const claim = { stream, list, role, demand: null, fullRead: null };
      // A first read has credits of its own, and what it costs is not known until it ends.
      const isFirstRead = stream.method === 'read' && stream.checkedAt === null;
      if (isFirstRead || isRefusal(list.failure) || isRefusal(stream.failure)) return claim;
      const size = { rows: list.rows, usesDates, paging: pagings.get(stream.method) ?? conditions.paging };
      const { poll, change } = methodOf(stream).cost(stream, size, now);
      if (role === 'background' && stream.method === 'read') {
        const isPressing = isStealer && lead?.method !== 'window';
        return { ...claim, fullRead: { cost: poll, kind: isPressing ? 'pressing' : 'other' } };
      }
      const importance = IMPORTANCE[role];
      if (importance === undefined) return claim;
      const demand: Demand = {
        pool: poolOf(sourceOf(source)),
        floorMs: role === 'cross-check' ? Math.max(floorMs, HOUR) : floorMs,
        ceilingMs: role === 'lead' ? longestWait(settings, source) : DAY,
        hasPriority: isStealer && role !== 'cross-check',
        importance: importance * weight,
        poll,
        // A change is read once, by whichever stream comes first.
        change: role === 'lead' ? change : FREE,
        changesPerDay,
      };
      return { ...claim, demand };
    });
  });
}

function importanceOf(context: PollingContext, list: List): number {
  const { target, domains } = list;
  if (target.is === 'everything') return domains.length;
  if (target.is === 'domain') return 1;
  if (list.source !== 'host-stealer') return LESSER_IMPORTANCE;
  const { asked = '' } = purviewOf(context.settings, list);
  const above = listAt(context, listKeyFor('stealer', domainTarget(asked)));
  const isShown =
    above.domains.length > 0 &&
    above.lead.method === 'window' &&
    pagingOf(context, list.lead).emptyReplies !== 'charged';
  return isShown ? LESSER_IMPORTANCE : 1;
}

function poolOf({ operation, listFor }: Source): Demand['pool'] {
  if (operation === 'feed') return 'feed';
  if (operation === 'username') return 'addresses';
  return listFor ? 'domains' : 'lookalikes';
}

function restingInterval({ settings }: PollingContext, { method, source }: Stream): number {
  return method === 'search' ? DAY : floorOf(settings, source);
}

function creditsOf(streams: PlannedStream[], isCut: boolean): Omit<CurrentPlan['credits'], 'deepScans'> {
  const credits = { daily: 0, polls: 0, changes: 0, scansWanted: 0 };
  for (const { demand, perDay, intervalMs, role } of streams) {
    if (!demand) continue;
    const { pool, poll, change, changesPerDay, floorMs, hasPriority } = demand;
    if (pool === 'feed') {
      credits.scansWanted += (poll.credits * DAY) / floorMs;
      continue;
    }
    credits.daily += perDay.credits;
    if (role === 'lead') credits.polls += (poll.credits * DAY) / intervalMs;
    // Infections are provided for before any has been seen, and one often fills more than a cut page.
    credits.changes +=
      change.credits * (isCut ? 2 : 1) * (hasPriority ? changesPerDay.expected : changesPerDay.measured);
  }
  return credits;
}

function customersBorneBy(allowance: number, lists: List[], isCut: boolean): number {
  const windows = lists.filter(({ source }) => source === 'stealer').length;
  const borne = Math.max(2, (allowance * CUSTOMER_SHARE) / 2 / Math.max(windows, 1));
  // A page has to be able to show that there are more.
  return isCut ? Math.min(borne, TRIAL_PAGE_SIZE / 2) : borne;
}

import { DAY, HOUR, happenedWithin } from '../../base/time.ts';
import type { SourceName } from '../../findings/finding.ts';
import { domainTarget } from '../../targets/target.ts';
import { TRIAL_PAGE_SIZE } from '../../vendor/client/cursor.ts';
import { isRefusal } from '../../vendor/failure.ts';
import { slotMs } from '../../vendor/gate.ts';
import { balanceOf, pacedAllowance } from '../../vendor/quotas/credits.ts';
import { SOURCE_NAMES, sourceOf } from '../../vendor/sources/registry.ts';
import type { Check, Source } from '../../vendor/sources/source.ts';
import type { PollingContext } from '../context.ts';
import { lastCue } from '../cues.ts';
import { listsOfKey, searchesOfKey } from '../list-keys.ts';
import { changeRates } from '../tracker/change-rate.ts';
import { type ChosenChecks, chooseChecks } from '../tracker/choose-checks.ts';
import type { List, ListPlan } from '../tracker/list.ts';
import { turnsOf } from '../tracker/turns.ts';
import { rowsInWindow } from '../tracker/window-rows.ts';
import { factsOf, pagingOf } from '../vendor-facts.ts';
import { floorOf, listAt, listKeyFor, longestWait, targetsOf } from '../watched.ts';
import { costOf } from './costs.ts';
import {
  type Allotment,
  type Capacity,
  type Cost,
  type Demand,
  FREE,
  type FullReads,
  plan,
  sumCosts,
} from './planner.ts';

/** For a check that is not the main one, a private address, or a staff host that its domain's window shows too. */
const LESSER_IMPORTANCE = 0.25;

/** The part of the daily credits that customers' logins may cost, at two credits for each. */
const CUSTOMER_SHARE = 0.1;

/** Credits are kept for cues until none has come for this long: a margin over those expected, up to a part of all. */
const CUES_EXPECTED_FOR = 30 * DAY;
const CUE_MARGIN = 1.5;
const CUE_SHARE = 0.6;

export interface PlannedCheck extends Allotment {
  check: Check;
  /** Null while it is refused, and for a first read, which has credits of its own. */
  demand: Demand | null;
}

export interface PlannedList {
  list: List;
  plan: ListPlan;
  /** Its regular checks, the main one first. */
  checks: PlannedCheck[];
}

export interface CurrentPlan {
  lists: PlannedList[];
  searches: PlannedList[];
  capacity: Capacity;
  fullReadsPerDay: Cost;
  affordableCustomers: number;
  /** How often spare credits allow each window that holds rows to be read. */
  windowRereadMs: number;
  /** Suppliers are watched, and nothing has been searched for in the last day. */
  isSearchOwed: boolean;
  credits: {
    /** Daily credits a day: for checks and what they find, for the main checks, and for expected changes. */
    daily: number;
    polls: number;
    changes: number;
    /** Feed credits a day that scans would take at their configured interval. */
    scansWanted: number;
    /** Feed credits, beyond a usual scan's, for the three-day scans due before the quota resets. */
    deepScans: number;
  };
}

/** What a list asks of the planner. */
interface Claim {
  list: List;
  choice: ChosenChecks;
  checks: Pick<PlannedCheck, 'check' | 'demand'>[];
  fullRead: { cost: Cost; kind: keyof FullReads<Cost> } | null;
}

/** Gathers what the planner needs from the database. It writes nothing. */
export function currentPlan(context: PollingContext): CurrentPlan {
  const { settings, clock } = context;
  const now = clock.now();
  const all = listsOfKey(context);
  const claims = SOURCE_NAMES.filter((source) => source in settings.sources).flatMap((source) =>
    claimsOf(
      context,
      source,
      all.filter((list) => list.source === source),
    ),
  );
  const [daily, feed] = [balanceOf(context, 'daily'), balanceOf(context, 'feed')];
  const deepScans = all
    .flatMap(({ state, failure }) => (state.checks.scan && !isRefusal(failure) ? state.fullReads : []))
    .filter(({ provedAt }) => (provedAt ?? 0) + DAY < now + feed.dayLeft * DAY)
    .reduce((sum, { requests }) => sum + requests - 1, 0);
  const forCues = creditsForCues(context, claims, daily.allowance);
  const capacity = {
    dailyCredits: Math.max(pacedAllowance(daily) - forCues, pacedAllowance(daily) / 4),
    feedCredits: pacedAllowance(feed, deepScans),
    usernameCredits: pacedAllowance(balanceOf(context, 'username')),
    requests: DAY / slotMs(context),
  };

  const demands = claims.flatMap(({ checks }) => checks.flatMap(({ demand }) => demand ?? []));
  const fullReadsOf = (kind: keyof FullReads<Cost>) =>
    sumCosts(claims.flatMap(({ fullRead }) => (fullRead?.kind === kind ? fullRead.cost : [])));
  const fullReads = { pressing: fullReadsOf('pressing'), other: fullReadsOf('other') };
  const { allotments, fullReadEveryMs, fullReadsPerDay, spareCredits } = plan(
    demands,
    fullReads,
    capacity,
    daily.allowance,
  );
  const allotted = new Map(demands.map((demand, index) => [demand, allotments[index]]));
  const lists = claims.map(
    ({ list, choice: { main, isMainReliedOn }, fullRead, checks: wanted }): PlannedList => {
      const floorMs = floorOf(settings, list.source);
      const atFloor: Allotment = { intervalMs: floorMs, limitedBy: 'interval', perDay: FREE };
      const checks = wanted.map((one) => ({
        ...one,
        ...((one.demand && allotted.get(one.demand)) ?? atFloor),
      }));
      const everyMs = Object.fromEntries(checks.map(({ check, intervalMs }) => [check, intervalMs]));
      const isReadAside = list.state.checks.read && !('read' in everyMs);
      const backgroundMs = isReadAside
        ? Math.max(floorMs, fullRead ? fullReadEveryMs[fullRead.kind] : DAY)
        : null;
      const { limitedBy } = checks[0] ?? atFloor;
      return { list, checks, plan: { main, limitedBy, isMainReliedOn, everyMs, backgroundMs } };
    },
  );

  const { isCut } = pagingOf(context, 'stealer', 'read');
  const credits = { ...creditsOf(lists, isCut), deepScans };
  credits.changes += forCues;
  const searches = searchesOfKey(context);
  return {
    lists,
    searches: searches.map((search) => planSearch(search, all)),
    capacity,
    fullReadsPerDay,
    affordableCustomers: affordableCustomers(daily.allowance, all, isCut),
    windowRereadMs: windowRereadMs(
      all,
      spareCredits - Math.max(credits.changes + credits.polls - credits.daily, 0),
      now,
    ),
    isSearchOwed:
      searches.some(({ target }) => target.is === 'supplier') &&
      !searches.some(({ checkedAt, failure }) => failure || happenedWithin(checkedAt, DAY, now)),
    credits,
  };
}

function claimsOf(context: PollingContext, source: SourceName, lists: List[]): Claim[] {
  const { settings } = context;
  const facts = factsOf(context, source);
  const isStealer = sourceOf(source).kind === 'stealer';
  const floorMs = floorOf(settings, source);
  const rateOf = changeRates(
    lists.map(({ state }) => state),
    facts.now,
  );

  return lists.map((list) => {
    const { state, readAt, failure } = list;
    const choice = chooseChecks(state, facts);
    const { main, others, isMainReliedOn } = choice;
    const weight = importanceOf(context, list);
    const changesPerDay = rateOf(state);
    const isPlannable = (check: Check) =>
      !(check === 'read' && readAt === null) &&
      !isRefusal(failure) &&
      !isRefusal(state.tasks[check]?.failure ?? null);

    function demandOf(check: Check): Demand {
      const { poll, change } = costOf(state, check, facts);
      const isMain = check === main;
      const isHourly = !isMain && isMainReliedOn;
      return {
        pool: poolOf(sourceOf(source)),
        floorMs: isHourly ? Math.max(floorMs, HOUR) : floorMs,
        ceilingMs: isMain ? longestWait(settings, source) : DAY,
        hasPriority: isStealer && !isHourly,
        importance: isMain ? weight : LESSER_IMPORTANCE * weight,
        poll,
        // A change is read once, by whichever check comes first.
        change: isMain ? change : FREE,
        changesPerDay,
      };
    }

    const regular = [main, ...others];
    const hasFullRead = state.checks.read && !regular.includes('read') && isPlannable('read');
    const kind = isStealer && main !== 'window' ? 'pressing' : 'other';
    return {
      list,
      choice,
      checks: regular.map((check) => ({ check, demand: isPlannable(check) ? demandOf(check) : null })),
      fullRead: hasFullRead ? { cost: costOf(state, 'read', facts).poll, kind } : null,
    };
  });
}

/** Credits a day. A check that pays for every poll would otherwise be planned to leave none for a cue. */
function creditsForCues(context: PollingContext, claims: Claim[], allowance: number): number {
  if (!happenedWithin(lastCue(context)?.at ?? null, CUES_EXPECTED_FOR, context.clock.now())) return 0;
  const wanted = claims.map(({ list, checks: [main] }) => {
    if (!main?.demand?.poll.credits || sourceOf(list.source).kind !== 'stealer') return 0;
    // The look, and the read of the machine that it finds.
    return (main.demand.poll.credits + 1) * main.demand.changesPerDay.expected;
  });
  return Math.min(CUE_MARGIN * wanted.reduce((sum, credits) => sum + credits, 0), CUE_SHARE * allowance);
}

/** Searches begin once their feed has been scanned. */
function planSearch(list: List, lists: List[]): PlannedList {
  const feed = lists.find(({ source }) => source === list.source);
  const isOn = feed && feed.readAt !== null && !isRefusal(feed.failure);
  return { list, checks: [], plan: { ...list.state.plan, backgroundMs: isOn ? DAY : null } };
}

function importanceOf(context: PollingContext, list: List): number {
  const { source, target, domains, state } = list;
  if (target.is === 'everything') return domains.length;
  if (target.is === 'domain') return 1;
  if (source !== 'host-stealer') return LESSER_IMPORTANCE;
  const { asked = '' } = targetsOf(context.settings, list);
  const above = listAt(context, listKeyFor(context.settings, 'stealer', domainTarget(asked)));
  const isShown =
    above.domains.length > 0 &&
    above.state.plan.main === 'window' &&
    pagingOf(context, source, state.plan.main).emptyReplies !== 'charged';
  return isShown ? LESSER_IMPORTANCE : 1;
}

function poolOf({ operation, listFor }: Source): Demand['pool'] {
  if (operation === 'feed') return 'feed';
  if (operation === 'username') return 'addresses';
  return listFor ? 'domains' : 'lookalikes';
}

function creditsOf(lists: PlannedList[], isCut: boolean): Omit<CurrentPlan['credits'], 'deepScans'> {
  const credits = { daily: 0, polls: 0, changes: 0, scansWanted: 0 };
  for (const { checks, plan } of lists) {
    for (const { check, demand, perDay, intervalMs } of checks) {
      if (!demand) continue;
      const { pool, poll, change, changesPerDay, floorMs, hasPriority } = demand;
      if (pool === 'feed') {
        credits.scansWanted += (poll.credits * DAY) / floorMs;
        continue;
      }
      credits.daily += perDay.credits;
      if (check === plan.main) credits.polls += (poll.credits * DAY) / intervalMs;
      // Infections are provided for before any has been seen, and one often fills more than a cut page.
      credits.changes +=
        change.credits * (isCut ? 2 : 1) * (hasPriority ? changesPerDay.expected : changesPerDay.measured);
    }
  }
  return credits;
}

function affordableCustomers(allowance: number, lists: List[], isCut: boolean): number {
  const windows = lists.filter(({ source }) => source === 'stealer').length;
  const each = Math.max(2, (allowance * CUSTOMER_SHARE) / 2 / Math.max(windows, 1));
  // A page has to be able to show that there are more.
  return isCut ? Math.min(each, TRIAL_PAGE_SIZE / 2) : each;
}

/** No credit is spare while a baseline or a large change waits for some. */
function windowRereadMs(lists: List[], spareCredits: number, now: number): number {
  const hasBacklog = lists.some(
    ({ readAt, failure, state }) =>
      !failure && (readAt === null || turnsOf(state).some(({ reason }) => reason === 'large-change')),
  );
  const holding = lists.filter(({ state }) => rowsInWindow(state.window.batches, now) > 0).length;
  return hasBacklog || spareCredits <= 0 ? Infinity : (DAY * Math.max(holding, 1)) / spareCredits;
}

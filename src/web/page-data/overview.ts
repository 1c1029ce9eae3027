import { workloadsOf } from '../../accounts/verdict.ts';
import type { Context } from '../../app/context.ts';
import type { Fault } from '../../base/faults.ts';
import { DAY, utcDay } from '../../base/time.ts';
import { OPEN_HISTORY } from '../../cases/filter.ts';
import { casesOpenedByDay, countCases } from '../../cases/list.ts';
import { domainsKnownTo } from '../../findings/filter-words.ts';
import { SEVERITIES } from '../../findings/finding.ts';
import { TREND_DAYS } from '../../findings/totals.ts';
import { coverageOf } from '../../health/coverage/current.ts';
import { daysWatched, recentGaps } from '../../health/coverage/recent.ts';
import { listsKnownTo, statusOf } from '../../health/status.ts';
import { allBaselines } from '../../polling/baseline/table.ts';
import type { Actor } from '../../targets/actor.ts';
import { eachKey } from '../../vendor/keys.ts';
import { knownBalances } from '../../vendor/quotas/credits.ts';
import { organisationStates, sourcesOff } from './organisations.ts';
import { inView, queuePage, type ViewName } from './queue.ts';

const CASES_SHOWN = 10;
const BACKLOG_SHOWN = 3;

export type Overview = ReturnType<typeof overviewOf>;

/** It reads running counts, so it takes about as long for a million findings as for a thousand. */
export function overviewOf(context: Context, actor: Actor, faults: Fault[]) {
  const now = context.clock.now();
  const domains = domainsKnownTo(context.settings, actor);
  const lists = listsKnownTo(context, actor);
  const status = statusOf(context, actor, faults, lists);
  const coverage = coverageOf(
    context,
    domains.map(({ name }) => name),
    lists,
  );
  const queue = (view: ViewName) =>
    queuePage(context, actor, inView(context, actor, view), CASES_SHOWN).items;

  return {
    status,
    coverage,
    recentGaps: recentGaps(context, actor.scope),
    isScoped: actor.scope !== null,
    switchedOff: sourcesOff(lists),
    organisations: organisationStates(domains, lists, {
      coverage,
      problems: status.problems,
      channels: context.channels,
      workloads: workloadsOf(context, actor),
    }),
    unassigned: countCases(context.db, inView(context, actor, 'unassigned')),
    backlog: queuePage(context, actor, OPEN_HISTORY, BACKLOG_SHOWN).items,
    toDo: queue('action'),
    inProgress: queue('progress'),
    ...trendOf(context, actor),
    credits: actor.scope ? [] : eachKey(context).flatMap(knownBalances),
    /** When a baseline last spent credits. */
    baselineAt: allBaselines(context.db).reduce(
      (latest, { endedAt, leftAt }) => Math.max(latest, endedAt ?? leftAt ?? now),
      0,
    ),
  };
}

/** The last days and as many before them: the oldest first, and each day's worst cases first. */
function trendOf(context: Context, actor: Actor) {
  const from = Date.parse(utcDay(context.clock.now())) - (2 * TREND_DAYS - 1) * DAY;
  const opened = casesOpenedByDay(context.db, utcDay(from), actor.organisations ?? undefined);
  const days = daysWatched(context, actor.scope, from).map((watched, index) => {
    const day = utcDay(from + index * DAY);
    const counts = SEVERITIES.toReversed().map((severity) => ({
      severity,
      count: opened.find((one) => one.day === day && one.severity === severity)?.count ?? 0,
    }));
    return { day, watched, counts };
  });
  return { trend: days.slice(TREND_DAYS), trendBefore: days.slice(0, TREND_DAYS) };
}

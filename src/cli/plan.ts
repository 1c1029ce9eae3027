import type { Command } from 'commander';
import type { Io } from '../app/io.ts';
import { count, listSome, number } from '../base/text/wording.ts';
import { formatDuration } from '../base/time.ts';
import { baselineProgress, describeProgress } from '../polling/baseline/progress.ts';
import { listsOfKey } from '../polling/list-keys.ts';
import { type PlanReport, planReport, type SourcePlan } from '../polling/planner/plan-report.ts';
import { eachKey, keyLabel } from '../vendor/keys.ts';
import { quotasFor } from '../vendor/sources/registry.ts';
import { addExamples } from './examples.ts';
import { keyHeading } from './key-choice.ts';
import { print, printJson } from './output.ts';
import { STREAMS_OPTION, streamTable } from './stream-table.ts';
import { formatTable } from './table.ts';
import { withApp } from './with-app.ts';

const HEADERS = [
  'source',
  'method',
  'interval',
  'credits/day',
  'requests/day',
  'delay',
  'worst delay',
  'limited by',
];

export function registerPlan(program: Command, io: Io): void {
  const command = program
    .command('plan')
    .description('show intervals, credits a day and worst-case delay; it calls nobody')
    .option('--json', 'print JSON')
    .option(...STREAMS_OPTION)
    .action(({ json, streams }) =>
      withApp(command, io, {}, ({ context }) => {
        const plans = eachKey(context).map((own) => ({
          own,
          report: planReport(own),
          baseline: baselineProgress(own, listsOfKey(own)),
        }));
        if (json) {
          const keys = plans.map(({ own, report, baseline }) => ({
            ...keyLabel(own.settings),
            ...report,
            baseline,
          }));
          return printJson(io, keys.length > 1 ? { keys } : { ...keys[0] });
        }
        print(
          io,
          ...plans.flatMap(({ own, report, baseline }) => [
            keyHeading(own.settings),
            verdictOf(report.sources),
            formatTable(HEADERS, [...report.sources.map(sourceRow), fullReadRow(report)]),
            streams && streamTable(report.streams, context.clock.now()),
            describeRequests(report),
            describeCapacity(report),
            baseline && describeProgress(baseline),
            describeAdvice(report.sources),
          ]),
        );
      }),
    );
  addExamples(command, 'plan', 'plan --json');
}

function verdictOf(sources: SourcePlan[]): string {
  if (sources.length === 0) return 'No source is being checked.';
  const slow = sources
    .filter(({ delayMs, warnAfterMs }) => delayMs > warnAfterMs)
    .map(({ source }) => source);
  return slow.length > 0
    ? `Slower than warnAfter: ${listSome(slow, slow.length)}.`
    : 'Each source is planned within its warnAfter.';
}

function describeRequests({ requestsPerDay }: PlanReport): string {
  return `This makes about ${amount(requestsPerDay)} requests a day. Whether the vendor's terms allow that is yours to check: a longer sources.NAME.every makes fewer.`;
}

function amount(value: number): string {
  return number(Math.round(value));
}

function sourceRow(plan: SourcePlan): string[] {
  const { source, streams, leads, shortestIntervalMs, longestIntervalMs, limitedBy } = plan;
  return [
    source,
    Object.entries(leads)
      .map(([method, lists]) => (lists === streams ? method : `${method} ${lists}`))
      .join(', '),
    [...new Set([shortestIntervalMs, longestIntervalMs].map(formatDuration))].join(' to '),
    amount(plan.creditsPerDay),
    amount(plan.requestsPerDay),
    `${formatDuration(plan.delayMs)}${plan.delayMs > plan.warnAfterMs ? ' (slow)' : ''}`,
    formatDuration(plan.worstDelayMs),
    limitedBy,
  ];
}

function fullReadRow({ fullReads: { everyMs, credits, requests } }: PlanReport): string[] {
  return ['full reads', 'read', formatDuration(everyMs), amount(credits), amount(requests)];
}

function describeCapacity({ capacity, quotaIsAssumed, sources, suppliers, off }: PlanReport): string {
  const { dailyCredits, feedCredits, usernameCredits, requests } = capacity;
  const hasAddresses = sources.some(({ source }) => quotasFor(source).includes('username'));
  return [
    `A day allows ${amount(dailyCredits)} daily credits, ${amount(feedCredits)} feed credits and ${amount(requests)} requests, at the present pace and after the reserve is set aside.`,
    ...(hasAddresses
      ? [`Private addresses may also take ${amount(usernameCredits)} username credits a day.`]
      : []),
    ...(suppliers > 0
      ? [
          `The feed's scan also looks for ${count(suppliers, 'supplier')}, and spare feed credits search for each in turn.`,
        ]
      : []),
    ...(quotaIsAssumed
      ? ['The quota is not known yet, so the smallest plan is assumed. Set api.quota, or poll once.']
      : []),
    ...(off.length > 0 ? [`Outside your plan: ${listSome(off, off.length)}.`] : []),
  ].join('\n');
}

function describeAdvice(sources: SourcePlan[]): string {
  const lines = [...new Set(sources.map(({ advice }) => advice))].map((text) => {
    const names = sources.filter(({ advice }) => advice === text).map(({ source }) => source);
    return `  ${names.join(', ')}: ${text}`;
  });
  return ['What would help:', ...lines].join('\n');
}

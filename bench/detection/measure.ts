import { count } from '../../src/base/text/wording.ts';
import { formatDuration, MINUTE } from '../../src/base/time.ts';
import { mean, percentile, rounded, show } from '../report.ts';
import type { Result } from './arrivals.ts';
import type { Contained } from './containment.ts';
import { type Run, runLeakbell } from './leakbell.ts';
import { infectionCredits } from './ledger.ts';
import { drawArrivals, type Setup } from './scenario.ts';
import { runScript, throttleBound } from './stand-ins.ts';
import { TARGET_ARRIVALS_PER_DAY } from './targets.ts';

const WINDOW_DAYS = 1;
const HEADERS = [
  'method',
  'mean min',
  'p95',
  'p99',
  'max',
  'missed',
  'repeated',
  'stray',
  'credits/day',
  '429s',
  'refusals',
];

export type Measured = Awaited<ReturnType<typeof measure>>;

export function minutesOf(found: Result['found']): number[] {
  return found.map(({ delay }) => delay / MINUTE);
}

/** Runs a scenario and prints its figures. Delays are in minutes. */
export async function measure(scenario: Setup) {
  const arrivals = drawArrivals(scenario);
  const run = await runLeakbell(scenario, arrivals);
  const foundAt = (place: string) => run.found.filter(({ at }) => at === place);
  const fresh = foundAt('domain').filter(({ ageMs }) => ageMs === 0);
  const oldDated = foundAt('domain').filter(({ ageMs }) => ageMs > 0);
  const rows = [
    ['leakbell', ...cells(run)],
    ['  freshly dated', ...delayCells(minutesOf(fresh))],
    ['  old-dated', ...delayCells(minutesOf(oldDated))],
  ];
  for (const place of scenario.hasTargets ? ['domain', ...Object.keys(TARGET_ARRIVALS_PER_DAY)] : [])
    rows.push([`  ${place} (${foundAt(place).length})`, ...delayCells(minutesOf(foundAt(place)))]);
  const means = { leakbell: mean(minutesOf(run.found)), reRead: Number.NaN, bound: Number.NaN };

  // The scripts read one page of each list, so they cannot stand in where a list is longer. They have one key.
  if (!scenario.longestHistory && !scenario.keys) {
    const reRead = await runScript(scenario, arrivals, null);
    const bound = throttleBound(scenario, arrivals).map((delay) => delay / MINUTE);
    rows.push(
      ['re-read', ...cells(reRead)],
      ['date window', ...cells(await runScript(scenario, arrivals, WINDOW_DAYS))],
      ['throttle bound', ...delayCells(bound)],
    );
    Object.assign(means, { reRead: mean(minutesOf(reRead.found)), bound: mean(bound) });
  }

  const { name, domains, credits, days } = scenario;
  const title = `${domains} domains, ${credits} credits, ${arrivals.length} infections in ${count(days, 'virtual day')}`;
  show(`Detection, ${name}: ${title}`, HEADERS, rows);
  if (run.contained) showContained(run.contained);
  if (!scenario.keys) showLedger(run);
  return {
    ...run,
    foundAt,
    fresh,
    oldDated,
    means,
    creditsEach: infectionCredits(run.ledger) / arrivals.length,
  };
}

function showContained({ ended, overLimit, missed, stray }: Contained): void {
  const minutes = (until: 'alertMs' | 'endedMs') => delayCells(ended.map((one) => one[until] / MINUTE));
  show(
    `Sessions were ended for ${ended.length} infections; ${overLimit} were past the limit, ${missed} missed and ${stray} stray`,
    ['from being listed to', ...HEADERS.slice(1, 5)],
    [
      ['its alert', ...minutes('alertMs')],
      ['its sessions ending', ...minutes('endedMs')],
    ],
  );
}

function showLedger({ ledger, waitedMs, baselinesLeft }: Run): void {
  show(
    `Requests after the first ${formatDuration(waitedMs)}; ${baselinesLeft} baselines were under way at the end`,
    ['source', 'work', 'operation', 'requests', 'daily credits'],
    ledger.map(({ source, work, path, requests, credits }) => [source, work, path, requests, credits]),
  );
}

function delayCells(minutes: number[]): number[] {
  return [mean(minutes), ...[0.95, 0.99, 1].map((fraction) => percentile(minutes, fraction))].map(rounded);
}

function cells({ found, missed, repeated, stray, creditsPerDay, throttled, refusals }: Result): number[] {
  return [
    ...delayCells(minutesOf(found)),
    missed,
    repeated,
    stray,
    Math.round(creditsPerDay),
    throttled,
    refusals,
  ];
}

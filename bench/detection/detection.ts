import { MINUTE } from '../../src/core/time.ts';
import { atLeast, atMost, mean, percentile, rounded, show, type Target } from '../report.ts';
import { runLeakbell } from './leakbell.ts';
import { drawArrivals, type Result, type Scenario } from './scenario.ts';
import { runScript, throttleBound } from './stand-ins.ts';

const WINDOW_DAYS = 1;

/** Mean delays. */
type Delays = Record<'leakbell' | 'reRead' | 'bound', number>;

export const SCENARIOS: (Scenario & { targets(delays: Delays): Target[] })[] = [
  {
    name: 'typical',
    domains: 50,
    credits: 500,
    arrivalsPerDay: 100,
    targets: ({ leakbell, reRead, bound }) => [
      atLeast('re-reading ÷ leakbell', reRead / leakbell, 50, '×'),
      atMost('leakbell ÷ throttle bound', leakbell / bound, 2.5, '×'),
    ],
  },
  {
    name: 'small',
    domains: 5,
    credits: 50,
    arrivalsPerDay: 5,
    targets: ({ leakbell }) => [atMost('mean delay', leakbell / MINUTE, 5, ' min')],
  },
  {
    name: 'charged',
    domains: 50,
    credits: 500,
    arrivalsPerDay: 100,
    chargeEmptyReplies: true,
    targets: ({ leakbell, reRead }) => [atLeast('re-reading ÷ leakbell', reRead / leakbell, 1, '×')],
  },
  {
    name: 'large',
    domains: 500,
    credits: 5000,
    arrivalsPerDay: 1000,
    targets: ({ leakbell, reRead }) => [atLeast('re-reading ÷ leakbell', reRead / leakbell, 5, '×')],
  },
];

export async function benchDetection(scenario: (typeof SCENARIOS)[number], seed: number): Promise<Target[]> {
  const arrivals = drawArrivals(scenario, seed);
  const leakbell = await runLeakbell(scenario, arrivals);
  const reRead = await runScript(scenario, arrivals, null);
  const dateWindow = await runScript(scenario, arrivals, WINDOW_DAYS);
  const bound = throttleBound(scenario, arrivals);

  const { name, domains, credits } = scenario;
  show(
    `Detection, ${name}: ${domains} domains, ${credits} credits, ${arrivals.length} arrivals in seven virtual days`,
    ['method', 'mean min', 'p95 min', 'missed', 'repeated', 'credits/day', '429s', 'refusals'],
    [
      ['leakbell', ...cells(leakbell)],
      ['re-read', ...cells(reRead)],
      ['date window', ...cells(dateWindow)],
      ['throttle bound', ...delayCells(bound)],
    ],
  );
  const delays = { leakbell: mean(leakbell.delays), reRead: mean(reRead.delays), bound: mean(bound) };
  const faults = leakbell.missed + leakbell.repeated + leakbell.throttled + leakbell.refusals;
  return [...scenario.targets(delays), atMost('missed + repeated + 429s + refusals', faults, 0)];
}

function delayCells(delays: number[]): number[] {
  return [mean(delays), percentile(delays, 0.95)].map((delay) => rounded(delay / MINUTE));
}

function cells({ delays, missed, repeated, creditsPerDay, throttled, refusals }: Result): number[] {
  return [...delayCells(delays), missed, repeated, Math.round(creditsPerDay), throttled, refusals];
}

import { DAY, HOUR } from '../../src/base/time.ts';
import { atLeast, atMost, mean, percentile, type Target } from '../report.ts';
import type { Result } from './arrivals.ts';
import { type Measured, measure, minutesOf } from './measure.ts';
import type { Scenario } from './scenario.ts';
import {
  CHARGED,
  CUED,
  CUED_BADLY,
  CUED_CHARGED,
  EAGER,
  LARGE,
  REFUSED,
  ROUGH,
  SMALL,
  TARGETS,
  TEN_KEYS,
  TRIAL,
  TYPICAL,
} from './scenarios.ts';

export const SEED = 1;
export const DAYS = 7;

/** Each scenario with its targets, by name. A scenario runs once, however many others are compared with it. */
export function detectionBenchmarks(seed: number, days: number): Record<string, () => Promise<Target[]>> {
  const runs = new Map<Scenario, Measured>();

  async function measured(scenario: Scenario): Promise<Measured> {
    const run = runs.get(scenario) ?? (await measure({ ...scenario, seed, days }));
    runs.set(scenario, run);
    return run;
  }

  function bench(scenario: Scenario, targets: (run: Measured) => Target[] | Promise<Target[]>) {
    return async () => {
      const run = await measured(scenario);
      const faults = run.missed + run.repeated + run.stray + run.throttled + run.refusals;
      return [...(await targets(run)), atMost('missed + repeated + stray + 429s + refusals', faults, 0)];
    };
  }

  async function nearTypical(what: string, found: Result['found'], { creditsEach }: Measured) {
    const { means } = await measured(TYPICAL);
    return [
      atMost(`mean ${what} ÷ typical's`, mean(minutesOf(found)) / means.leakbell, 1.5, '×'),
      atMost(`p99 ${what}`, percentile(minutesOf(found), 0.99), 30, ' min'),
      atMost('credits for each infection', creditsEach, 3),
    ];
  }

  return {
    typical: bench(TYPICAL, ({ means }) => [
      atLeast('re-reading ÷ leakbell', means.reRead / means.leakbell, 50, '×'),
      atMost('leakbell ÷ throttle bound', means.leakbell / means.bound, 2.5, '×'),
    ]),
    rough: bench(ROUGH, async (run) => [
      ...(await nearTypical('delay', run.found, run)),
      ...containmentTargets(run),
    ]),
    refused: bench(REFUSED, async (run) => [
      ...(await nearTypical('fresh delay', run.fresh, run)),
      ...oldDatedTargets(run),
    ]),
    targets: bench(TARGETS, async ({ foundAt }) => {
      const [domains, hosts] = ['domain', 'host'].map((place) => mean(minutesOf(foundAt(place))));
      return [
        atMost("domains' mean delay ÷ rough's", domains / (await measured(ROUGH)).means.leakbell, 2, '×'),
        atMost("staff hosts' mean delay ÷ the domains'", hosts / domains, 2, '×'),
      ];
    }),
    trial: bench(TRIAL, ({ means, baselinesLeft }) => [
      atMost('mean delay', means.leakbell, 10, ' min'),
      atLeast('baselines still under way at the end', baselinesLeft, 1),
    ]),
    eager: bench(EAGER, ({ means }) => [
      atMost('leakbell ÷ throttle bound', means.leakbell / means.bound, 1.5, '×'),
    ]),
    small: bench(SMALL, ({ means }) => [atMost('mean delay', means.leakbell, 5, ' min')]),
    charged: bench(CHARGED, ({ means }) => [
      atLeast('re-reading ÷ leakbell', means.reRead / means.leakbell, 1, '×'),
    ]),
    cued: bench(CUED, async ({ means, creditsPerDay }) => [
      atMost('mean delay', 60 * means.leakbell, 20, ' s'),
      atMost("credits ÷ rough's", creditsPerDay / (await measured(ROUGH)).creditsPerDay, 1, '×'),
    ]),
    'cued-charged': bench(CUED_CHARGED, ({ means }) => [atMost('mean delay', 60 * means.leakbell, 60, ' s')]),
    'cued-badly': bench(CUED_BADLY, ({ means }) => [atMost('mean delay', 60 * means.leakbell, 60, ' s')]),
    keys: bench(TEN_KEYS, async ({ means }) => [
      atMost("mean delay ÷ typical's", means.leakbell / (await measured(TYPICAL)).means.leakbell, 1.25, '×'),
    ]),
    large: bench(LARGE, ({ means }) => [
      atLeast('re-reading ÷ leakbell', means.reRead / means.leakbell, 5, '×'),
    ]),
  };
}

function containmentTargets({ contained }: Measured): Target[] {
  if (!contained) throw new Error('The scenario has no containment');
  const { ended, missed, stray } = contained;
  const ratio = mean(ended.map(({ endedMs }) => endedMs)) / mean(ended.map(({ alertMs }) => alertMs));
  return [
    atMost('mean time to sessions ending ÷ to the alert', ratio, 1.1, '×'),
    atMost('containment missed + stray', missed + stray, 0),
  ];
}

/** Each delay is held against what `plan` stated at the start of the hour in which the infection arrived. */
function oldDatedTargets({ oldDated, statedDelays }: Measured): Target[] {
  const ratios = oldDated.map(({ delay, afterMs }) => delay / statedDelays[Math.floor(afterMs / HOUR)]);
  return [
    atMost('mean old-dated delay', mean(oldDated.map(({ delay }) => delay / HOUR)), DAY / HOUR, ' h'),
    atMost('old-dated delay ÷ the worst that plan stated, at its highest', percentile(ratios, 1), 1, '×'),
  ];
}

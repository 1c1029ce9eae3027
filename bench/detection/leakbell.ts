import { setImmediate } from 'node:timers/promises';
import { DAY, HOUR, MINUTE, SECOND } from '../../src/base/time.ts';
import { newestFindings } from '../../src/findings/search.ts';
import { unsummarisedBaselines } from '../../src/polling/baseline/table.ts';
import { planReport } from '../../src/polling/planner/plan-report.ts';
import { openRig, type Rig } from '../../test/support/rig.ts';
import { beginArrivals, type Result } from './arrivals.ts';
import { beginCustomerLeaks, beginRemovals, beginRemovalsFrom } from './churn.ts';
import { type Contained, type Containing, openContainment } from './containment.ts';
import { beginCues, HOOK_SETTINGS } from './cues.ts';
import { addAccounts, organisationsOnKeys, pollSideBySide } from './keys.ts';
import { type Entry, openLedger } from './ledger.ts';
import type { Scenario } from './scenario.ts';
import {
  type Arrival,
  domainShares,
  everyDomain,
  plantHistory,
  type Setup,
  vendorOptions,
} from './scenario.ts';
import { organisationsOf, plantTargetHistory } from './targets.ts';

/** The real worker ticks every second; this is coarser, and so a little slower to notice. */
const TICK = 5 * SECOND;
/** Arrivals begin after this long even if the baseline has not ended. */
const LONGEST_BASELINE = 7 * DAY;

export interface Run extends Result {
  ledger: Entry[];
  /** The worst delay that `plan` stated for stealer rows, in each hour of the run. */
  statedDelays: number[];
  /** From the first start to the first arrivals. */
  waitedMs: number;
  /** Baselines still under way when the run ended. */
  baselinesLeft: number;
  /** Only for a scenario that `contains`. */
  contained?: Contained;
}

/** The real monitor, store and client. Delay runs from arrival to commit. */
export async function runLeakbell(scenario: Setup, arrivals: Arrival[]): Promise<Run> {
  const domains = [...domainShares(scenario).keys()];
  const containing = scenario.contains ? await openContainment(arrivals) : undefined;
  const settings = {
    ...watching(scenario, domains, containing),
    channels: { hook: { type: 'webhook' } },
    ...(scenario.cues && HOOK_SETTINGS),
    ...scenario.settings,
  };
  const rig = await openRig(settings, vendorOptions(scenario), undefined, { fast: true });
  try {
    containing?.attach(rig);
    if (scenario.keys) {
      rig.vendor = addAccounts(rig.vendor, scenario, scenario.keys);
      rig.poll = pollSideBySide(rig, TICK);
    }
    plantHistory(rig.vendor, scenario);
    const hostRows = scenario.hasTargets
      ? plantTargetHistory(rig.vendor, everyDomain(scenario), rig.clock.now(), scenario.seed)
      : [];
    if (scenario.churn) beginCustomerLeaks(rig.vendor, domains[0], rig.clock.now, scenario.seed);
    const startedAt = rig.clock.now();
    if (!scenario.midBaseline) {
      await pollUntil(rig, () => baselinesLeft(rig) === 0 || rig.clock.now() > startedAt + LONGEST_BASELINE);
    }
    if (scenario.hasTargets) beginRemovalsFrom(rig.vendor, hostRows, rig.clock.now, scenario.seed);
    return {
      waitedMs: rig.clock.now() - startedAt,
      ...(await watchArrivals(rig, scenario, arrivals, containing)),
    };
  } finally {
    await rig.close();
    await containing?.close();
  }
}

function watching(scenario: Scenario, domains: string[], containing?: Containing) {
  if (containing) return containing.settingsFor(domains);
  if (scenario.keys) return organisationsOnKeys(domains, scenario.keys);
  return scenario.hasTargets ? organisationsOf(domains, scenario.domains) : { domains };
}

async function watchArrivals(rig: Rig, scenario: Setup, arrivals: Arrival[], containing?: Containing) {
  const { clock, vendor } = rig;
  const measure = beginArrivals(vendor, scenario, arrivals, clock.now);
  const ledger = openLedger(vendor);
  const statedDelays: number[] = [];
  const sendCues = beginCues(rig, scenario, arrivals);

  function watchUntil(isDone: () => boolean): Promise<void> {
    rig.app.monitor.onPoll((source, _outcome, work) => ledger.report(source, work));
    return pollUntil(
      rig,
      () => {
        while (measure.start + statedDelays.length * HOUR <= clock.now()) statedDelays.push(statedDelay(rig));
        return isDone();
      },
      containing,
      sendCues,
    );
  }

  if (scenario.churn) {
    beginRemovals(vendor, everyDomain(scenario), clock.now, scenario.seed);
    await watchUntil(() => clock.now() >= measure.start + (scenario.days * DAY) / 2);
    await rig.restart(watching(scenario, everyDomain(scenario), containing));
  }
  await watchUntil(() =>
    measure.isOver(({ username, site }) =>
      newestFindings(rig.context.db, { account: username }, 1000).some(
        ({ details }) => details.site === site,
      ),
    ),
  );

  await rig.app.monitor.flush();
  const alerts = rig
    .alerted()
    .map(({ subject, details, firstSeenAt }) => ({ username: subject, site: details.site, at: firstSeenAt }));
  const result = measure.result(alerts);
  return {
    ...result,
    contained: containing?.result(rig, result.found, measure.start),
    ledger: ledger.entries(),
    statedDelays,
    baselinesLeft: baselinesLeft(rig),
  };
}

/** Asks `isDone` about once a virtual minute. */
async function pollUntil(
  rig: Rig,
  isDone: () => boolean,
  containing?: Containing,
  sendCues?: () => Promise<void>,
): Promise<void> {
  const { clock } = rig;
  while (!isDone()) {
    for (const until = clock.now() + MINUTE; clock.now() < until; ) {
      // Containment and the listener run beside the polls, so they get their turn after each request.
      await sendCues?.();
      const ending = await rig.poll(containing || sendCues ? 1 : until - clock.now());
      await containing?.tick(rig);
      if (ending === 'idle') clock.advance(TICK);
    }
    // Nothing above waits for I/O, so without this a signal would never be handled.
    await setImmediate();
  }
}

function baselinesLeft({ context }: Rig): number {
  return unsummarisedBaselines(context.db).filter(({ endedAt }) => endedAt === null).length;
}

function statedDelay({ context }: Rig): number {
  return planReport(context).sources.find(({ source }) => source === 'stealer')?.worstDelayMs ?? 0;
}

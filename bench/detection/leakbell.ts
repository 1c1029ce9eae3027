import { MINUTE, SECOND } from '../../src/core/time.ts';
import { openRig } from '../../test/support/rig.ts';
import {
  type Arrival,
  beginArrivals,
  domainShares,
  plantHistory,
  type Result,
  type Scenario,
  vendorOptions,
} from './scenario.ts';

/** The real worker ticks every second; this is coarser, and so a little slower to notice. */
const TICK = 5 * SECOND;

/** The real monitor, store and client on default settings. Delay runs from arrival to commit. */
export async function runLeakbell(scenario: Scenario, arrivals: Arrival[]): Promise<Result> {
  const settings = { domains: [...domainShares(scenario).keys()], channels: { hook: { type: 'webhook' } } };
  const rig = await openRig(settings, vendorOptions(scenario));
  const { clock, vendor } = rig;

  async function pollUntil(isDone: () => boolean): Promise<void> {
    const { monitor, context, stop } = rig.app;
    let lookedAt = 0;
    const look = () => {
      if (clock.now() - lookedAt < MINUTE) return;
      lookedAt = clock.now();
      if (isDone()) stop();
    };
    // With every slot in use, `pollDue` never runs out of work.
    monitor.onPoll(look);
    for (; !context.signal.aborted; clock.advance(TICK)) {
      await monitor.pollDue();
      look();
    }
    await rig.restart();
  }

  plantHistory(vendor, scenario);
  await pollUntil(() => rig.context.store.baselines.unsummarised().length === 0);
  const history = rig.context.store.findings.lastSeq();
  const measure = beginArrivals(vendor, arrivals, clock.now);
  await pollUntil(() => measure.isOver(rig.context.store.findings.lastSeq() - history));

  await rig.app.monitor.flush();
  const result = measure.result(
    rig.alerted().map(({ subject, firstSeenAt }) => ({ subject, at: firstSeenAt })),
  );
  await rig.close();
  return result;
}

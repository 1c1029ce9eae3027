import { DAY, HOUR, MINUTE, utcDay } from '../../src/base/time.ts';
import { planReport } from '../../src/polling/planner/plan-report.ts';
import type { HistoryCounts } from '../../src/simulator/data/history.ts';
import type { SimulatorOptions } from '../../src/simulator/simulator.ts';
import { onlySources, type RigSettings, startRig } from './rig.ts';

export const DOMAIN = 'example.com';

interface WatchOptions extends SimulatorOptions {
  history?: HistoryCounts;
  settings?: RigSettings;
}

/** A rig whose database nothing else can open, which makes each request much cheaper. */
export function startFastRig(settings: RigSettings = {}, vendor: SimulatorOptions = {}) {
  return startRig(settings, vendor, undefined, { fast: true });
}

/** A worker that has watched one domain's stealer rows for an hour, on 50 credits a day. */
export async function startWatch({ history = { stealer: 37 }, settings, ...vendor }: WatchOptions = {}) {
  const rig = await startFastRig(
    { sources: onlySources('stealer'), channels: { hook: { type: 'webhook' } }, ...settings },
    { quota: { daily: 50 }, ...vendor },
  );
  const planted = rig.vendor.data.addHistory(DOMAIN, history);
  await rig.run(HOUR);

  /** Runs the worker until `row` is alerted. Answers how long that took, and what it cost. */
  async function alertOf(row: { username: string }, patience = HOUR) {
    const [from, spent] = [rig.clock.now(), rig.vendor.stats.spent.daily];
    const found = () => rig.alerted().find(({ subject }) => subject === row.username);
    const tick = patience > HOUR ? 20 * MINUTE : MINUTE;
    while (!found() && rig.clock.now() < from + patience) await rig.run(tick, tick);
    const minutes = ((found()?.firstSeenAt ?? Infinity) - from) / MINUTE;
    return { minutes, credits: rig.vendor.stats.spent.daily - spent };
  }

  return {
    rig,
    planted,
    alertOf,
    data: rig.vendor.data,
    /** A new stealer row, dated this many days ago. */
    arrive: (ageDays = 0, fields = {}) =>
      rig.vendor.data.addStealer(DOMAIN, {
        ...(ageDays > 0 && { log_date: utcDay(rig.clock.now() - ageDays * DAY) }),
        ...fields,
      }),
    roles: () =>
      Object.fromEntries(planReport(rig.context).streams.map(({ method, role }) => [method, role])),
    heard: () => rig.notices('hook', 'health').map(({ state, problem }) => `${problem.key} ${state}`),
  };
}

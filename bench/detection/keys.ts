import type { Simulator } from '../../src/simulator/simulator.ts';
import type { Rig } from '../../test/support/rig.ts';
import { type Scenario, vendorOptions } from './scenario.ts';

// A scenario with `keys`: each domain is an organisation, and they are dealt out to the keys in turn.

const keyAt = (index: number, keys: number) => `bench-key-${index % keys}`;

export function organisationsOnKeys(domains: string[], keys: number) {
  const entries = domains.map((domain, index) => [
    `org-${index + 1}`,
    { domains: [domain], api: { key: keyAt(index, keys) } },
  ]);
  return { api: { key: undefined }, domains: [], organisations: Object.fromEntries(entries) };
}

/** Answers the vendor with the statistics of all the accounts together. */
export function addAccounts(vendor: Simulator, scenario: Scenario, keys: number): Simulator {
  const { quota, watchlist = [] } = vendorOptions(scenario);
  const accounts = Array.from({ length: keys }, (_, at) =>
    vendor.addAccount({
      key: keyAt(at, keys),
      quota,
      watchlist: watchlist.filter((_, index) => index % keys === at),
    }),
  );
  const total = (amountOf: (stats: Simulator['stats']) => number) =>
    accounts.reduce((sum, { stats }) => sum + amountOf(stats), 0);
  return {
    ...vendor,
    get stats() {
      return {
        ...vendor.stats,
        throttled: total(({ throttled }) => throttled),
        quotaRefusals: total(({ quotaRefusals }) => quotaRefusals),
        spent: { ...vendor.stats.spent, daily: total(({ spent }) => spent.daily) },
      };
    },
  };
}

/**
 * In place of `rig.poll`. The rig's clock moves on as soon as anybody sleeps, which would put the keys' pauses end
 * to end. Here it moves only when every poller sleeps or is idle, and an idle one is started again at each tick.
 */
export function pollSideBySide({ app, clock }: Rig, tickMs: number): Rig['poll'] {
  const busy = new Set<unknown>();
  let sleepers: { at: number; wake(): void }[] = [];
  let onPause = () => {};
  let tickAt = clock.now();

  const sleep = (ms: number) =>
    new Promise<void>((wake) => {
      sleepers.push({ at: clock.now() + Math.ceil(ms), wake });
      onPause();
    });

  function tick(): void {
    tickAt += tickMs;
    for (const key of app.context.settings.keys.filter((one) => !busy.has(one))) {
      busy.add(key);
      app.monitor.pollDue(key).then(() => {
        busy.delete(key);
        onPause();
      });
    }
  }

  return async (ms) => {
    const usual = clock.sleep;
    clock.sleep = sleep;
    for (const until = clock.now() + ms; clock.now() < until; ) {
      clock.advance(Math.min(tickAt, ...sleepers.map(({ at }) => at)) - clock.now());
      const due = sleepers.filter(({ at }) => at <= clock.now());
      sleepers = sleepers.filter((one) => !due.includes(one));
      for (const { wake } of due) wake();
      if (clock.now() >= tickAt) tick();
      while (sleepers.length < busy.size) {
        await new Promise<void>((resolve) => {
          onPause = resolve;
        });
      }
    }
    clock.sleep = usual;
    return 'cut short';
  };
}

import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasItems } from '../src/alerts/outbox/items.ts';
import { systemClock } from '../src/app/wiring.ts';
import { MINUTE, SECOND } from '../src/base/time.ts';
import { lastFindingSeq } from '../src/findings/seen-set.ts';
import { onlySources, type Rig } from '../test/support/rig.ts';
import { atMost, mean, percentile, rounded, show, type Target } from './report.ts';
import { DAILY_CREDITS, ORGANISATIONS, openFilledRig, serve, TOKENS } from './site.ts';

const ROUNDS = 4;
const ALERTS_PER_ROUND = 40;
/** Lets the readers be at any point of their work when the vendor replies. */
const GAP_MS = 70;
const [, WATCHED = ''] = ORGANISATIONS;

/** The time from a vendor's reply to its alert being queued, with and without twenty clients that read without pause. */
export async function benchReaders(): Promise<Target[]> {
  const rig = await openFilledRig(1_000_000);
  // The time of one poll does not depend on how many others there are, and those would only make the run long.
  const domains = ORGANISATIONS.map((name) => ({ name, sources: { stealer: name === WATCHED } }));
  await rig.restart({ domains, sources: onlySources(), api: { quota: { daily: DAILY_CREDITS } } });
  await rig.sweep();
  const timeAlerts = alertTimer(rig);
  const web = await serve(rig, systemClock);
  const readers = fork(new URL('./read-without-pause.mjs', import.meta.url), [
    web.url,
    ...Object.values(TOKENS),
  ]);
  const tell = (wanted: 'read' | 'rest') => readers.send(wanted) && once(readers, 'message');
  const times = { quiet: [] as number[], read: [] as number[] };
  let [replies, readingMs] = [0, 0];

  try {
    // Round by round, so that warm-up and other load on the machine touch both alike.
    for (let round = 0; round < ROUNDS; round += 1) {
      times.quiet.push(...(await timeAlerts()));
      const startedAt = performance.now();
      await tell('read');
      await sleep(SECOND);
      times.read.push(...(await timeAlerts()));
      const [byStatus] = await tell('rest');
      assert.deepEqual(Object.keys(byStatus), ['200']);
      replies += byStatus[200];
      readingMs += performance.now() - startedAt;
    }
  } finally {
    readers.kill();
    await web.close().then(rig.close);
  }

  const row = (name: string, ms: number[]) => [
    name,
    ...[mean(ms), percentile(ms, 0.5), percentile(ms, 0.95)].map(rounded),
  ];
  show(
    `From the vendor's reply to the alert being queued; the readers had ${rounded(replies / (readingMs / SECOND))} replies a second`,
    ['', 'mean ms', 'median', 'p95'],
    [row('alone', times.quiet), row('20 readers', times.read)],
  );
  return [
    atMost(
      'mean time to queue an alert, with 20 readers ÷ alone',
      mean(times.read) / mean(times.quiet),
      2,
      '×',
    ),
  ];
}

/** The simulator answers at once, so a request's arrival stands for its reply. The time includes fetching the infection's record. */
function alertTimer({ vendor, context: { db }, clock, app: { monitor } }: Rig) {
  let [repliedAt, lastSeq] = [0, lastFindingSeq(db)];
  let times: number[] = [];
  vendor.onRequest(({ body }) => {
    if (Object.values(body).includes(WATCHED)) repliedAt = performance.now();
  });
  monitor.onPoll(() => {
    if (lastFindingSeq(db) > lastSeq) times.push(performance.now() - repliedAt);
    lastSeq = lastFindingSeq(db);
  });

  return async (): Promise<number[]> => {
    times = [];
    for (let alert = 0; alert < ALERTS_PER_ROUND; alert += 1) {
      await sleep(GAP_MS);
      vendor.data.addInfection(WATCHED, { logins: 5 });
      // A row that leaves the vendor's window at the same moment can hide it for one poll.
      for (let polls = 0; times.length === alert; polls += 1) {
        assert.ok(polls < 3, 'An infection was not found');
        clock.advance(10 * MINUTE);
        await monitor.pollDue();
      }
    }
    assert.ok(hasItems(db, 'hook'));
    return times;
  };
}

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { dirname, join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { countMembers } from '../src/cases/members.ts';
import { getCase } from '../src/cases/table.ts';
import { triage } from '../src/cases/triage.ts';
import { openDatabase } from '../src/db/database.ts';
import type { Status } from '../src/findings/finding.ts';
import { lastFindingSeq } from '../src/findings/seen-set.ts';
import type { Simulator } from '../src/simulator/simulator.ts';
import { startSimulator } from '../src/simulator/simulator.ts';
import { operator } from '../src/targets/actor.ts';
import { startBin } from '../test/support/bin.ts';
import { startReceiver } from '../test/support/receiver.ts';
import { onlySources, openRig } from '../test/support/rig.ts';
import { BIN, measure, withConfig } from './processes.ts';
import type { Target } from './report.ts';
import { atMost, percentile, rounded, show } from './report.ts';

const ROWS = 200_000;
const FEW_ROWS = 20;
const CLOSINGS = 41;
const PAGE_ROWS = 5000;
const TOKEN = 'only-for-the-benchmark';

/** In a thread of its own, since this one is busy being the vendor. A message asks for the longest wait since the last. */
const PROBE = `
  const { parentPort, workerData } = require('node:worker_threads');
  let longest = 0;
  parentPort.on('message', () => parentPort.postMessage([longest, (longest = 0)][0]));
  (async () => {
    for (;;) {
      const startedAt = performance.now();
      await (await fetch(workerData)).text();
      longest = Math.max(longest, performance.now() - startedAt);
      await new Promise((resolve) => setTimeout(resolve, 5));
    }
  })();
`;

/** The longest that the built worker keeps `/healthz` waiting while a dump is stored, and while its case is changed. */
export async function benchDump(): Promise<Target[]> {
  const commitMs = await timePageCommit();
  const holds = await timeHolds();
  show(
    `A dump of ${ROWS} rows; one page's commit takes ${rounded(commitMs)} ms`,
    ['while', 'took s', 'longest wait for /healthz, ms'],
    holds.map(({ what, seconds, ms }) => [what, rounded(seconds), rounded(ms)]),
  );
  return holds.map(({ what, ms }) =>
    atMost(`longest wait ÷ a page's commit, ${what}`, ms / commitMs, 3, '×'),
  );
}

function addDump({ data }: Simulator, rows = ROWS, name = 'user'): void {
  for (let row = 0; row < rows; row++)
    data.addCombolist('example.com', {
      username: `${name}${row}@example.com`,
      url: `https://site-${row % 997}.example/`,
    });
}

/** Resolving the case of a dump, and a small one. They take turns, and each is reopened after its turn. */
export async function benchClosing(): Promise<Target[]> {
  const rig = await openRig({ sources: onlySources('combolist') });
  const decide = (caseId: number, status: Status) =>
    triage(rig.context, operator('analyst-1'), { targets: [{ caseId }], status })[0];
  await rig.sweep();
  const cases = [FEW_ROWS, ROWS].map((rows, index) => ({ id: index + 1, rows, times: [] as number[] }));
  for (const { id, rows } of cases) {
    addDump(rig.vendor, rows, `user${id}-`);
    await rig.sweep();
    // A batch that somebody has taken gets no more rows.
    decide(id, 'acknowledged');
  }
  for (let turn = 0; turn < CLOSINGS; turn++) {
    for (const { id, rows, times } of cases) {
      const startedAt = performance.now();
      const { changed } = decide(id, 'resolved');
      times.push(performance.now() - startedAt);
      assert.equal(changed, rows);
      decide(id, 'open');
    }
  }
  await rig.close();
  const [small, large] = cases.map(({ times }) => percentile(times, 0.5));
  show(
    `Closing a case, median of ${CLOSINGS}`,
    ['findings', 'ms'],
    [
      [FEW_ROWS, rounded(small)],
      [ROWS, rounded(large)],
    ],
  );
  return [atMost(`closing ${ROWS} findings ÷ closing ${FEW_ROWS}`, large / small, 3, '×')];
}

/** The median of the transactions that store a full page of the same dump. */
async function timePageCommit(): Promise<number> {
  const rig = await openRig({ sources: onlySources('combolist'), channels: { chat: { type: 'slack' } } });
  await rig.sweep();
  addDump(rig.vendor);
  const { db } = rig.context;
  const { write } = db;
  const times: number[] = [];
  db.write = (work) => {
    const [startedAt, before] = [performance.now(), lastFindingSeq(db)];
    const result = write(work);
    if (lastFindingSeq(db) - before === PAGE_ROWS) times.push(performance.now() - startedAt);
    return result;
  };
  await rig.sweep();
  await rig.close();
  return percentile(times, 0.5);
}

async function timeHolds() {
  const vendor = await startSimulator({ throttleMs: 0, quota: { daily: 100_000_000 } });
  const receiver = await startReceiver();
  const config = {
    api: { key: vendor.key, url: vendor.url, throttle: '0ms' },
    domains: ['example.com'],
    sources: { ...onlySources(), combolist: { every: '200ms' } },
    channels: { soc: { type: 'slack', url: `${receiver.url}/slack`, updates: true } },
    http: { listen: '127.0.0.1:0', token: TOKEN },
  };
  const holds = await withConfig(config, async (file) => {
    const worker = startBin(['run', '--config', file], { cwd: dirname(file) });
    const { url } = JSON.parse(await worker.logged(/Listening/));
    await receiver.waitFor();
    const probe = new Worker(PROBE, { eval: true, workerData: `${url}/healthz` });
    const db = openDatabase(join(dirname(file), 'data'));

    async function longestWait(): Promise<number> {
      probe.postMessage('');
      return (await once(probe, 'message'))[0];
    }
    /** Until the channel has been told. */
    async function during(what: string, told: string, work: () => unknown) {
      await longestWait();
      const [startedAt, earlier] = [performance.now(), receiver.requests.length];
      await work();
      await receiver.waitFor(({ body }, index) => index >= earlier && body.includes(told));
      return { what, seconds: (performance.now() - startedAt) / 1000, ms: await longestWait() };
    }
    async function resolveOnPage(): Promise<void> {
      const post = (path: string, fields: Record<string, string>, cookie = '') =>
        fetch(url + path, {
          method: 'POST',
          headers: { origin: url, cookie },
          body: new URLSearchParams(fields),
          redirect: 'manual',
        });
      const cookie = (await post('/sign-in', { token: TOKEN })).headers.get('set-cookie')?.split(';')[0];
      const form = { status: 'resolved', note: 'Passwords reset', version: `${getCase(db, 1)?.version}` };
      assert.equal((await post('/cases/C-1', form, cookie)).status, 303);
    }

    const measured = [
      await during('it is stored and told', '200,000 logins', () => addDump(vendor)),
      await during(
        'a command acknowledges it',
        'acknowledged',
        () => measure([BIN, 'ack', 'C-1', '--config', file]).result,
      ),
      await during('the worker resolves it', 'resolved', resolveOnPage),
    ];
    assert.equal(countMembers(db, { caseId: 1, statuses: ['resolved'] }), ROWS);
    db.close();
    await probe.terminate();
    await worker.stop();
    return measured;
  });
  await Promise.all([vendor.close(), receiver.close()]);
  return holds;
}

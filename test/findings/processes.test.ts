import { expect, onTestFinished, test } from 'vitest';
import { startBin } from '../support/bin.ts';
import { BUNDLED_MAIN } from '../support/bundle.ts';
import { pinDate, sameDateArgs } from '../support/pinned-date.ts';
import { onlySources, startRig } from '../support/rig.ts';
import { filesHolding, plant, watchingRig } from './stored.ts';

test.each(['table', 'csv'])('a %s export ends quietly when its reader has had enough', async (format) => {
  const rig = await watchingRig();
  plant(rig, ...Array.from({ length: 5000 }, () => ({})));
  const under = ['bash', '-o', 'pipefail', '-c', '"$@" | head -n 1', '--'];
  const result = await startBin(['findings', '--format', format], {
    cwd: rig.folder,
    under,
    program: [BUNDLED_MAIN],
  }).exited;
  expect(result).toMatchObject({ status: 0, stderr: '', stdout: expect.stringMatching(/^id.*\n$/i) });
});

test('triage and purge work beside a worker in another process, which carries on', async () => {
  const sources = { ...onlySources(), stealer: { every: '100ms' } };
  const api = { throttle: '10ms', quota: { daily: 10_000_000 } };
  const vendor = { throttleMs: 0, quota: { daily: 10_000_000 }, now: () => Date.now() };
  const rig = await startRig({ sources, api, channels: { hook: { type: 'webhook' } } }, vendor, pinDate());
  const worker = startBin(['run'], { cwd: rig.folder, program: [...sameDateArgs(), BUNDLED_MAIN] });
  onTestFinished(() => worker.stop());
  async function alertOn(username) {
    rig.vendor.data.addStealer('example.com', { username });
    const { json } = await rig.receiver.waitFor(({ json }) => json.data.findings?.[0].subject === username);
    return json.data.findings[0];
  }

  const { id } = await alertOn('Gone.User@example.com');
  expect((await rig.cli('ack', id, '--note', 'Told gone.user by phone')).status).toBe(0);
  expect(filesHolding(rig, 'gone.user')).not.toEqual([]);
  expect((await rig.cli('purge', '--subject', 'gone.user@example.com', '--yes')).status).toBe(0);
  await alertOn('b.user@example.com');
  expect(filesHolding(rig, 'gone.user')).toEqual([]);
  expect(await worker.stop()).toMatchObject({ status: 0, stderr: expect.not.stringContaining('failing') });
});

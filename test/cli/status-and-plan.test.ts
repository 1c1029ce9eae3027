import { expect, test } from 'vitest';
import { watchingRig } from '../findings/stored.ts';

test('status counts what needs action, and gives the outbox a paragraph of its own', async () => {
  const rig = await watchingRig();
  rig.receiver.replyWith(503);
  rig.vendor.data.addInfection('example.com', { logins: 3 });
  await rig.sweep();
  const { stdout } = await rig.cli('status');
  expect(stdout).toContain('Cases:    1 needs action, 0 in progress, 0 overdue\nFindings: 3 stored\n');
  expect(stdout).toMatch(/Outbox: +waiting for 2 channels\n\nCHANNEL/);
});

test('plan has one line for all the sources that only their interval limits', async () => {
  const rig = await watchingRig({ api: { quota: { daily: 100_000 } } });
  const { stdout } = await rig.cli('plan');
  expect(stdout).toContain('after the reserve is set aside');
  expect(stdout.match(/^.*Lower sources.*$/gm)).toEqual([
    '  stealer, combolist, breaches: Lower sources.NAME.every to poll more often.',
  ]);
});

import { once } from 'node:events';
import { expect, it, onTestFinished } from 'vitest';
import { startBin } from '../support/bin.ts';
import { BUNDLED_MAIN } from '../support/bundle.ts';
import { pinDate, sameDateArgs } from '../support/pinned-date.ts';
import { ANALYST, said, startSlackRig } from './support.ts';

it('answers presses in a worker, under the users of the config that it has reloaded, and logs no token', async () => {
  const rig = await startSlackRig();
  const { slack } = rig;
  rig.find();
  await rig.deliver();
  const post = { ...rig.posts()[0] };

  pinDate(rig.clock.now());
  const worker = startBin(['run', '--verbose'], {
    cwd: rig.folder,
    program: [...sameDateArgs(), BUNDLED_MAIN],
  });
  onTestFinished(() => worker.stop('SIGKILL'));
  await worker.logged(/Connected to Slack/);
  await rig.press(ANALYST, post, 'Acknowledge');
  // A slow worker acknowledges a press before it has stored it.
  await expect.poll(() => rig.caseNow().status, { timeout: 60_000 }).toBe('acknowledged');

  await rig.restart({ users: { 'analyst-1': { slack: ANALYST } } });
  const closed = once(slack.events, 'closed');
  process.kill(worker.pid, 'SIGHUP');
  await Promise.all([closed, worker.logged(/Connected to Slack/, 2)]);
  expect(said(await rig.pressAndHear(ANALYST, post, 'Resolve'))).toContain('analyst-1 may not change');

  const { status, stderr } = await worker.stop('SIGTERM');
  expect(status).toBe(0);
  expect(stderr).not.toMatch(/xoxb-|xapp-|ticket=/);
});

import { once } from 'node:events';
import { expect, it, onTestFinished } from 'vitest';
import { MINUTE } from '../../src/base/time.ts';
import { currentProblems } from '../../src/health/problems.ts';
import { ANALYST, startSlackRig } from './support.ts';

function problems(rig) {
  rig.app.monitor.faults.publish();
  return currentProblems(rig.context).filter(({ key }) => key === 'slack');
}

it('takes presses while its socket is replaced, and after it has dropped', async () => {
  const rig = await startSlackRig();
  const { slack } = rig;
  rig.find(3);
  await rig.deliver();
  await rig.connect();

  slack.onRequest((method) => (method === 'websocket' ? 'reset' : undefined));
  slack.sockets[0].send({ type: 'disconnect', reason: 'warning' });
  await rig.press(ANALYST, rig.posts()[0], 'Resolve');
  slack.onRequest(() => undefined);
  await once(slack.events, 'closed');
  await rig.press(ANALYST, rig.posts()[1], 'Resolve');

  slack.sockets[0].drop();
  await once(slack.events, 'connected');
  await slack.deliver({ type: 'shortcut' });
  await rig.press(ANALYST, rig.posts()[2], 'Resolve');
  expect([1, 2, 3].map((id) => rig.caseNow(id).status)).toEqual(['resolved', 'resolved', 'resolved']);
  expect([slack.sockets.length, problems(rig)]).toEqual([1, []]);
});

it('has one socket for the channels of one app, and closes it when it stops', async () => {
  const rig = await startSlackRig({}, (app) => ({ one: app, two: { ...app, channel: 'CSECOND' } }));
  rig.slack.channels.set('CSECOND', true);
  rig.find();
  await rig.deliver();
  const stop = await rig.connect();
  await rig.press(ANALYST, rig.posts()[0], 'Acknowledge');
  await rig.deliver();
  await rig.press(ANALYST, rig.posts()[1], 'Resolve');
  expect([rig.slack.sockets.length, rig.caseNow().status]).toEqual([1, 'resolved']);
  await Promise.all([once(rig.slack.events, 'closed'), stop()]);
});

it('lets go of a socket that answers nothing, which would keep the process from ending', async () => {
  const rig = await startSlackRig();
  const stop = await rig.connect();
  await rig.slack.deliver({ type: 'shortcut' });
  rig.slack.sockets[0].mute();
  const closed = once(rig.slack.events, 'closed');
  await stop();
  await rig.restart();
  await closed;
  expect(rig.slack.sockets).toEqual([]);
});

it.each([
  ['websocket', 'reset', 'WebSocket did not open', 5 * MINUTE],
  ['apps.connections.open', { error: 'invalid_auth' }, 'token is not valid', 0],
])('has a health problem while %s fails, and posts all the same', async (failing, fault, cause, patience) => {
  const rig = await startSlackRig();
  const { slack, app, clock } = rig;
  const startedAt = clock.now();
  slack.onRequest((method) => (method === failing ? fault : undefined));
  const listening = app.answerSlack();
  onTestFinished(() => app.stop() ?? listening);
  while (problems(rig).length === 0) await once(slack.events, 'call');
  expect(problems(rig)).toMatchObject([{ blocking: false, detail: expect.stringContaining(cause) }]);
  expect(clock.now() - startedAt).toBeGreaterThanOrEqual(patience);

  rig.find();
  await rig.deliver();
  slack.onRequest(() => undefined);
  await once(slack.events, 'connected');
  await rig.press(ANALYST, rig.posts()[0], 'Resolve');
  expect([rig.caseNow().status, problems(rig)]).toEqual(['resolved', []]);
});

import { expect, it } from 'vitest';
import { infections, readWhole } from '../../support/infections.ts';
import { startOutboxRig } from '../../support/outbox-rig.ts';
import { openHttp } from './destinations.ts';
import { alert, finding, group, LINK, message } from './notices.ts';

it('posts an Adaptive Card of plain text runs, whose only action opens leakbell', async () => {
  const { channel, receiver } = await openHttp('teams');
  const stolen = finding('stealer', {}, { hostname: '**PC** {{{DATE(2027-01-05)}}' });
  await channel.send(message(alert([group([stolen])])));

  const { json } = await receiver.waitFor();
  expect(json).toMatchObject({
    type: 'message',
    attachments: [
      {
        contentType: 'application/vnd.microsoft.card.adaptive',
        contentUrl: null,
        content: { type: 'AdaptiveCard' },
      },
    ],
  });
  const { body } = json.attachments[0].content;
  const runs = body.flatMap(({ inlines }) => inlines);
  expect(new Set([...body, ...runs].map(({ type }) => type))).toEqual(new Set(['RichTextBlock', 'TextRun']));
  expect(runs[0].text).toBe('CRITICAL · Infostealer on **PC** { { {DATE(2027-01-05)}} · a.user@example.com');
  expect(runs.flatMap(({ selectAction }) => selectAction ?? [])).toEqual([
    { type: 'Action.OpenUrl', url: LINK },
  ]);
});

it('keeps its gap between channels, whose flows may share a connection', async () => {
  const rig = await startOutboxRig({ one: { type: 'teams' }, two: { type: 'teams' } });
  const times = [];
  for (const channel of rig.context.channels)
    channel.send = async () => times.push(rig.clock.now()) && { result: 'delivered' };
  readWhole(rig.context, infections(rig.context, 2));
  await rig.deliver();
  expect(times.slice(1).map((time, index) => time - times[index] >= 12_000)).toEqual([true, true, true]);
});

const failure = (cause) => `Webhook message delivery failed with error: ${cause}`;
const relayed = (status) =>
  failure(`Microsoft Teams endpoint returned HTTP error ${status} with ContextId 7`);

it.each([
  ['1', { result: 'delivered' }],
  [relayed(429), { result: 'retry', reason: expect.stringContaining('HTTP 429: ') }],
  [relayed(502), { result: 'retry' }],
  [relayed(413), { result: 'refused', reason: expect.stringContaining('create a workflow') }],
  [failure('Error contacting Microsoft Teams endpoint'), { result: 'retry' }],
])("goes by the body of an older connector's 200: %s", async (body, outcome) => {
  const { channel, receiver } = await openHttp('teams');
  receiver.replyNext({ status: 200, body });
  expect(await channel.send(message({ type: 'test' }))).toMatchObject(outcome);
});

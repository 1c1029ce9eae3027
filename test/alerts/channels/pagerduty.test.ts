import { expect, it } from 'vitest';
import { openHttp, TOKEN } from './destinations.ts';
import { alert, busyDigest, dump, health, infection, LINK, message } from './notices.ts';

async function eventsFor(...notices) {
  const { channel, receiver } = await openHttp('pagerduty');
  receiver.replyWith(202);
  for (const notice of notices) await channel.send(message(notice));
  return receiver.requests.map(({ json }) => json);
}

it('opens an incident for a case, and resolves it under the same key', async () => {
  const [trigger, resolve] = await eventsFor(alert([infection], { incident: 'incident-1' }), {
    type: 'resolved',
    incident: 'incident-1',
  });
  expect(trigger).toMatchObject({
    routing_key: TOKEN,
    event_action: 'trigger',
    dedup_key: 'incident-1',
    payload: {
      summary: 'CRITICAL · Infostealer on FIN-LAPTOP-07 · a.user@example.com',
      source: 'leakbell',
      severity: 'critical',
      custom_details: { message: expect.stringContaining('Do now: isolate the machine') },
    },
    links: [{ href: LINK }],
  });
  expect(resolve).toEqual({ routing_key: TOKEN, event_action: 'resolve', dedup_key: 'incident-1' });
});

it("uses PagerDuty's names for severities", async () => {
  const events = await eventsFor(
    ...['high', 'medium', 'low'].map((severity) => alert([{ ...dump, severity }])),
  );
  expect(events.map(({ payload }) => payload.severity)).toEqual(['error', 'warning', 'info']);
});

it.each(['api-key', 'k'.repeat(300)])('keeps one incident for a problem until it ends (%#)', async (key) => {
  const events = await eventsFor(...['started', 'ongoing', 'ended'].map((state) => health(state, { key })));
  expect(events.map(({ event_action }) => event_action)).toEqual(['trigger', 'trigger', 'resolve']);
  const keys = [...new Set(events.map(({ dedup_key }) => dedup_key))];
  expect(keys).toEqual([key.length <= 255 ? key : expect.stringMatching(/^\w{64}$/)]);
});

it('marks a test as one, and leaves no incident open', async () => {
  const [trigger, resolve] = await eventsFor({ type: 'test' });
  expect(trigger.payload).toMatchObject({ summary: expect.stringMatching(/^TEST/), severity: 'info' });
  expect(resolve).toMatchObject({ event_action: 'resolve', dedup_key: trigger.dedup_key });
});

it('pages nobody for a digest or a note', async () => {
  expect(await eventsFor(busyDigest(), health('note'))).toEqual([]);
});

import { describe, expect, it } from 'vitest';
import { HOUR } from '../../../src/base/time.ts';
import { startCaseRig } from '../../cases/support.ts';
import { openHttp } from './destinations.ts';
import { health, message } from './notices.ts';

const SUCCESS = { status: 200, body: '{"text":"Success","code":0}' };

/** Two findings whose first delivery fails, then a resolved case. Answers the bodies, the baseline's first. */
async function bodiesFor(format) {
  const rig = await startCaseRig({ channels: { siem: { type: 'webhook', format, updates: true } } });
  rig.receiver.replyWith(SUCCESS);
  rig.receiver.replyNext(503);
  rig.vendor.data.addInfection('example.com', { logins: 2 });
  await rig.sweep();
  await rig.run(HOUR, HOUR / 4);
  rig.decide(1, 'resolved', 'Reimaged');
  await rig.sweep();
  const [baseline, failed, retried, ...rest] = rig.receiver.requests.map(({ body }) => body);
  expect(retried).toBe(failed);
  return [baseline, retried, rest.at(-1)];
}

describe('format: splunk', () => {
  it('sends an event for each finding and each other notice, with an id that a retry keeps', async () => {
    const events = (await bodiesFor('splunk')).flatMap((body) =>
      body.split('\n').map((line) => JSON.parse(line)),
    );
    expect(events.map(({ sourcetype }) => sourcetype)).toEqual(
      ['baseline', 'finding', 'finding', 'case'].map((type) => `leakbell:${type}`),
    );
    expect(new Set(events.flatMap(({ event }) => event.id ?? [])).size).toBe(4);
    const [, { time, source, event }] = events;
    expect([time * 1000, source, event.case]).toEqual([Date.parse(event.firstSeenAt), 'leakbell', 'C-1']);
  });

  it.each([
    [SUCCESS, 'delivered'],
    [{ status: 200, body: '<html>Sign in</html>' }, 'retry'],
    [{ status: 200, body: '{"text":"HEC is healthy","code":17}' }, 'refused'],
    [{ status: 503, body: '{"text":"Server is busy","code":9}' }, 'retry'],
    [{ status: 403, body: '{"text":"Invalid token","code":4}' }, 'refused'],
  ])('takes %j for %s', async (reply, result) => {
    const { channel, receiver } = await openHttp('webhook', { format: 'splunk' });
    receiver.replyNext(reply);
    expect((await channel.send(message(health('started')))).result).toBe(result);
  });
});

describe('format: ocsf', () => {
  it('sends findings and changes as Detection Findings and the rest as Base Events, each with an id', async () => {
    const events = (await bodiesFor('ocsf')).flatMap((body) => JSON.parse(body));
    expect(events.map(({ type_uid }) => type_uid)).toEqual([99, 200401, 200401, 200403]);
    expect(new Set(events.flatMap(({ metadata }) => metadata.uid ?? [])).size).toBe(4);
    for (const { class_uid, activity_id, type_uid, time, severity_id, metadata } of events) {
      expect(type_uid).toBe(class_uid * 100 + activity_id);
      expect([time, severity_id].every(Number.isInteger)).toBe(true);
      expect(metadata).toMatchObject({ version: '1.8.0', product: { name: 'leakbell' } });
    }
    expect(events[1]).toMatchObject({ is_alert: true, metadata: { correlation_uid: 'C-1' } });
    expect(events[3]).toMatchObject({
      status: 'Resolved',
      comment: 'Reimaged',
      finding_info: { uid: 'C-1' },
    });
  });
});

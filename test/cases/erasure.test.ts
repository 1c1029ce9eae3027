import { describe, expect, test } from 'vitest';
import { DAY, HOUR } from '../../src/base/time.ts';
import { eventsOfCase } from '../../src/cases/history.ts';
import { queueAllDigests } from '../../src/reports/digest/digests.ts';
import { filesHolding } from '../findings/stored.ts';
import { CHAT, HOOK, PAGER } from '../support/outbox-rig.ts';
import { ACME, startCaseRig } from './support.ts';

const PERSON = 'gone.user@example.com';
const CHANNELS = {
  soc: { ...CHAT, updates: true, digest: true },
  hook: { ...HOOK, updates: true },
  pager: { ...PAGER, scope: { organisations: ['acme'] } },
};

/** C-1 is the person's machine, shared with a colleague at example.org. C-2 is theirs alone. Nothing can be sent. */
async function start() {
  const rig = await startCaseRig({ ...ACME, channels: CHANNELS, deadlines: { critical: '1h' } });
  const { data } = rig.vendor;
  data.addStealer('example.com', { log_id: 1, hostname: 'GONE-LAPTOP', username: PERSON });
  data.addStealer('example.org', { log_id: 1, hostname: 'GONE-LAPTOP', username: 'b.user@example.org' });
  await rig.sweep();
  data.addStealer('example.com', { log_id: 2, hostname: 'GONE-DESKTOP', username: PERSON });
  await rig.sweep();
  rig.receiver.replyWith(503);
  await rig.cli('note', 'C-1', 'Collected gone-laptop');
  await rig.cli('note', 'C-1', 'Ticket 4711', '--as', PERSON);
  await rig.cli('ack', 'C-2', '--note', 'On sick leave');
  await rig.cli('assign', 'C-1', PERSON);
  await rig.run(2 * HOUR, HOUR / 2);
  queueAllDigests(rig.context);
  return rig;
}

async function sentAfterRecovery(rig) {
  const before = rig.receiver.requests.length;
  rig.receiver.replyWith(200);
  await rig.run(HOUR, HOUR / 4);
  return JSON.stringify(rig.receiver.requests.slice(before).map(({ body }) => body));
}

describe('erasure', () => {
  test('of a person takes their case, and their traces from a shared one and from waiting updates', async () => {
    const rig = await start();
    const preview = (await rig.cli('purge', '--subject', PERSON)).stdout;
    const done = (await rig.cli('purge', '--subject', PERSON, '--yes')).stdout;
    for (const said of [preview, done])
      expect(said).toMatch(/2 findings\n {2}1 case\n.*3 details in the history of cases/s);

    const traces = ['gone.user', 'gone-laptop', 'gone-desktop', 'sick leave'];
    expect(traces.flatMap((text) => filesHolding(rig, text))).toEqual([]);
    expect(await rig.cases()).toMatchObject([
      { id: 'C-1', count: 1, owner: '[erased]', title: 'Infostealer on an unnamed machine' },
    ]);
    const sent = await sentAfterRecovery(rig);
    expect(sent).toMatch(/Ticket 4711/);
    expect(sent).toMatch(/Overdue/);
    expect(sent).not.toMatch(/gone|sick leave/i);
    expect(rig.paged().filter((event) => event.startsWith('resolve'))).toEqual(['resolve 2']);
  });

  test('of a domain leaves a shared case to the rest of its organisation', async () => {
    const rig = await start();
    await rig.restart({ organisations: { acme: { domains: ['example.org'] } } });
    await rig.cli('purge', '--domain', 'example.com', '--yes');
    expect(filesHolding(rig, 'example.com')).toEqual([]);
    expect(await rig.cases('--org', 'acme')).toMatchObject([{ id: 'C-1', count: 1 }]);
    const sent = await sentAfterRecovery(rig);
    expect(sent).toMatch(/Overdue/);
    expect(sent).not.toMatch(/example(\.|\[\.\])com/);
  });
});

test('retention takes a case with its last finding, and its id is not used again', async () => {
  const rig = await startCaseRig({ retention: '1d', channels: { pager: PAGER } });
  rig.vendor.data.addStealer('example.com');
  await rig.sweep();
  rig.clock.advance(2 * DAY);
  await rig.app.monitor.prune();
  rig.vendor.data.addStealer('example.com');
  await rig.sweep();
  expect([await rig.cases(), eventsOfCase(rig.context.db, 1)]).toMatchObject([[{ id: 'C-2' }], []]);
  expect(rig.paged().sort()).toEqual(['resolve 1', 'trigger 1', 'trigger 2']);
});

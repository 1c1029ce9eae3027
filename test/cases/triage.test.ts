import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DAY, HOUR } from '../../src/base/time.ts';
import { incidentKeyOf } from '../../src/cases/joining.ts';
import { triageHistory } from '../../src/cases/marks.ts';
import { LONGEST_NOTE } from '../../src/cases/refusal.ts';
import { triage } from '../../src/cases/triage.ts';
import { findingById } from '../../src/findings/search.ts';
import { previewDigest } from '../../src/reports/digest/digests.ts';
import { operator } from '../../src/targets/actor.ts';
import { allFindings, PAGER, plant, watchingRig } from '../findings/stored.ts';

const statuses = (rig) => allFindings(rig).map(({ status }) => status);

describe('triage', () => {
  test('sets each status by id or prefix, and keeps the history', async () => {
    const rig = await watchingRig();
    const [{ id }] = plant(rig, {}, { baseline: true });
    for (const [verb, status] of [
      ['ack', 'acknowledged'],
      ['resolve', 'resolved'],
      ['reopen', 'open'],
      ['dismiss', 'dismissed'],
    ]) {
      const result = await rig.cli(verb, ` ${id.slice(0, 8).toUpperCase()}`, id, '--note', `by ${verb}`);
      expect(result).toMatchObject({ status: 0, stdout: `1 finding is now ${status}.\n` });
      expect(statuses(rig)).toEqual(['open', status]);
    }
    expect((await rig.cli('dismiss', id)).stdout).toContain('nothing changed');
    expect((await rig.cli('dismiss', id, '--note', 'later')).stdout).toContain('the note was added');
    const { db } = rig.context;
    expect(triageHistory(db, findingById(db, id).seq).map(({ note }) => note)).toEqual([
      'by ack',
      'by resolve',
      'by reopen',
      'by dismiss',
      'later',
    ]);
  });

  test('changes nothing if any id or the note is wrong, and names the cause', async () => {
    const rig = await watchingRig({ retention: '1d' });
    plant(rig, { id: 'dead000000000000' });
    rig.clock.advance(2 * DAY);
    await rig.app.monitor.prune();
    plant(rig, { id: 'abcd100000000000' }, { id: 'abcd200000000000' });

    for (const [args, status, cause] of [
      [['abcd'], 1, 'ambiguous: it starts abcd100000000000, abcd200000000000'],
      [['ffff'], 1, 'No finding has an id'],
      [['dead'], 1, 'no longer stored'],
      [['ab%'], 2, "not a finding's id"],
      [[''], 2, "not a finding's id"],
      [['--note', 'n'.repeat(LONGEST_NOTE + 1)], 2, 'the limit is 1,000'],
    ]) {
      const result = await rig.cli('resolve', 'abcd1', ...args);
      expect(result).toMatchObject({ status, stderr: expect.stringContaining(cause) });
    }
    expect(statuses(rig)).toEqual(['open', 'open']);
  });

  test('says what is left open in the case', async () => {
    const rig = await watchingRig();
    const [first, second] = plant(rig, {}, {}, {});
    const said = async (...args) => (await rig.cli(...args)).stdout;
    expect(await said('resolve', first.id)).toBe(
      '1 finding is now resolved.\n2 more in C-1 are open; "leakbell resolve C-1" takes them too.\n',
    );
    expect(await said('ack', second.id)).toContain('1 more in C-1 is open');
    expect(await said('reopen', second.id)).toBe('1 finding is now open.\n');
    expect(await said('resolve', 'C-1')).toBe('C-1 is now resolved, with 2 findings.\n');
  });

  test('needs no API key, and nor do findings and purge', async () => {
    const rig = await watchingRig();
    const [{ id }] = plant(rig, {});
    writeFileSync(join(rig.folder, 'leakbell.yaml'), `dataDir: data\napi: { url: "${rig.vendor.url}" }`);
    for (const args of [['ack', id], ['findings'], ['purge', '--subject', 'nobody']])
      expect(await rig.cli(...args)).toMatchObject({ status: 0, stderr: '' });
  });
});

describe("a pager's incident", () => {
  async function pagedInfection(reply) {
    const rig = await watchingRig({ channels: { pager: PAGER } });
    rig.receiver.replyWith(reply);
    rig.vendor.data.addInfection('example.com', { logins: 3 });
    await rig.sweep();
    const findings = allFindings(rig);
    const events = () =>
      rig.receiver
        .accepted()
        .filter(({ json }) => json.dedup_key === incidentKeyOf(findings.at(-1)))
        .map(({ json }) => json.event_action);
    return { rig, ids: findings.map(({ id }) => id), events };
  }

  test('is resolved once by the whole case, and not by a part or an acknowledgement', async () => {
    const { rig, ids, events } = await pagedInfection(202);
    await rig.cli('ack', 'C-1');
    await rig.cli('resolve', ids[0], ids[1]);
    await rig.sweep();
    expect(events()).toEqual(['trigger', 'acknowledge']);

    expect((await rig.cli('resolve', 'C-1')).stdout).toBe('C-1 is now resolved, with 1 finding.\n');
    await rig.cli('dismiss', 'C-1');
    await rig.sweep();
    expect(events()).toEqual(['trigger', 'acknowledge', 'resolve']);
  });

  test('is resolved, and its trigger not repeated, if that only may have arrived', async () => {
    const { rig, events } = await pagedInfection(503);
    await rig.cli('resolve', 'C-1');
    rig.receiver.replyWith(202);
    await rig.run(HOUR, HOUR / 4);
    expect(events()).toEqual(['resolve']);
  });
});

test('the digest lists what is critical or high and still open, the worst first and then the oldest', async () => {
  const rig = await watchingRig();
  const arrivals = [
    ['a', 'high'],
    ['b', 'high'],
    ['c', 'critical'],
    ['d', 'medium'],
    ['a', 'high'],
  ];
  const inBreach = ([breach, severity]) => ({
    kind: 'breach',
    severity,
    details: { breach, password: 'none' },
  });
  plant(rig, ...arrivals.map(inBreach));
  const [firstOfA, b] = allFindings(rig).reverse();
  const listed = () =>
    previewDigest(rig.context, undefined).needAction.groups.map(({ findings }) => findings[0].details.breach);
  const set = (finding, status) => triage(rig.context, operator(), { targets: [{ finding }], status });

  expect(listed()).toEqual(['c', 'a', 'b']);
  await set(firstOfA, 'resolved');
  expect(listed()).toEqual(['c', 'a', 'b']);
  await set(b, 'acknowledged');
  expect(listed()).toEqual(['c', 'a']);
});

import { expect, test } from 'vitest';
import { queueAllDigests } from '../../src/reports/digest/digests.ts';
import { watchingRig } from '../findings/stored.ts';

test("a webhook's digest has an entry for each case, and counts a reopened one as its cases do", async () => {
  const rig = await watchingRig({ channels: { hook: { type: 'webhook', digest: true } } });
  const addLogin = () => rig.vendor.data.addCombolist('example.com', { url: 'https://vpn.example.com/' });
  addLogin();
  await rig.sweep();
  await rig.cli('resolve', 'C-1');
  addLogin();
  await rig.sweep();
  await rig.cli('reopen', 'C-1');
  queueAllDigests(rig.context);
  await rig.sweep();

  const { data } = rig.receiver.accepted().findLast(({ json }) => json.type === 'digest').json;
  const entries = ['C-1', 'C-2'].map((key) => ({ key, count: 1, subjects: 1 }));
  expect(data).toMatchObject({
    summary: expect.stringMatching(/^2 need action/),
    needAction: { total: 2, groups: entries },
    new: { groups: entries },
    cases: { toDo: 2, new: 2 },
  });
});

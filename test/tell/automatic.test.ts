import { expect, test } from 'vitest';
import { DAY, HOUR } from '../../src/base/time.ts';
import { ANN, BOB, CYD, SITES } from '../accounts/support.ts';
import { startTellRig } from './support.ts';

const { m365, shop } = SITES;

test('nothing is automatic by default', async () => {
  const rig = await startTellRig('entra');
  rig.list(ANN, m365);
  await rig.after();
  expect([rig.exposed(), rig.mailed()]).toEqual([1, []]);
});

test('auto tells active people of new rows once, but not of history, an infection or a private address', async () => {
  const watched = 'cfo@mailbox.example.net';
  const rig = await startTellRig(
    'okta',
    { auto: true },
    { history: (rig) => rig.list(CYD, shop, 30), acme: { addresses: [{ address: watched, label: 'CFO' }] } },
  );
  rig.user(ANN).aliases = [];
  rig.infect(BOB, [m365]);
  for (const name of [ANN, BOB, 'nobody@example.com']) rig.list(name, shop);
  rig.vendor.data.addCombolist('example.net', { username: watched, url: shop });
  await rig.after();
  rig.list(ANN, m365);
  await rig.after();
  expect(Object.keys(rig.states())).toHaveLength(5);
  expect(rig.mailed()).toEqual([ANN]);

  await rig.tell(rig.account(watched).cases[0]);
  expect(rig.mailed()).toEqual([ANN, watched]);
  expect(rig.heard()).not.toContain('cfo@');
});

test('auto needs a directory or a people file, and waits for a directory that is down', async () => {
  const alone = await startTellRig(null, { auto: true });
  alone.list(ANN, shop);
  await alone.after();
  await alone.withPeople('email', BOB);
  alone.list(BOB, shop);
  await alone.after();
  expect(alone.mailed()).toEqual([BOB]);

  const rig = await startTellRig('entra', { auto: true });
  const mend = rig.directory.onRequest(() => 'server-error');
  rig.list(ANN, shop);
  await rig.after();
  expect(rig.mailed()).toEqual([]);
  mend();
  await rig.after();
  expect(rig.mailed()).toEqual([ANN]);
});

test('auto stops at perDay, says so, and leaves the rest of the case to a person', async () => {
  const rig = await startTellRig('entra', { auto: true, perDay: 1 });
  for (const name of [ANN, BOB, CYD]) rig.list(name, shop);
  await rig.after();
  await rig.after(DAY);
  expect(rig.mailed()).toHaveLength(1);
  expect(rig.notices('chat', 'health').map(({ problem }) => problem.title)).toEqual([
    'Automatic notices stopped at 1 person in a day',
  ]);
  await rig.tell();
  expect(rig.mailed().sort()).toEqual([ANN, BOB, CYD]);
});

test('one reminder follows after three days, only for a company login that the directory shows unchanged', async () => {
  const rig = await startTellRig('entra');
  for (const [name, url] of [
    [ANN, m365],
    [ANN, shop],
    [BOB, m365],
    [CYD, shop],
  ])
    rig.list(name, url);
  await rig.after();
  await rig.tell();
  rig.changePassword(BOB);
  await rig.after(3 * DAY - 2 * HOUR);
  expect(rig.mailed()).toHaveLength(3);

  const mend = rig.directory.onRequest(() => 'server-error');
  await rig.after(2 * HOUR);
  expect(rig.mailed()).toHaveLength(3);
  mend();
  for (const wait of [HOUR, 4 * DAY]) await rig.after(wait);
  expect(rig.letters().slice(3)).toMatchObject([
    { recipients: [ANN], subject: expect.stringMatching(/^Reminder/) },
  ]);
  expect(rig.events().at(-1)).toEqual(['told', ANN, 'leakbell', 'A reminder']);
});

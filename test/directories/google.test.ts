import { expect, it } from 'vitest';
import { DAY, SECOND } from '../../src/base/time.ts';
import { ADMIN, AUTO, connect, fail, isChange, signal, startDirectoryRig, USER } from './support.ts';

const isReport = ({ path }) => path.includes('/reports/');

it("dates an admin's reset too, and with no event knows only that the last 180 days had none", async () => {
  const { user, dates, clock } = await connect('google');
  Object.assign(user, { wasResetByAdmin: true, passwordChangedAt: clock.now() - 179 * DAY });
  expect(await dates()).toEqual([user.passwordChangedAt, user.passwordChangedAt]);
  clock.advance(2 * DAY);
  expect(await dates()).toEqual([undefined, clock.now() - 180 * DAY]);
});

it("takes no date from somebody else's reset, or from a former holder of the address", async () => {
  const { standIn, user, dates, clock } = await connect('google');
  Object.assign(user, {
    createdAt: clock.now() - DAY,
    wasResetByAdmin: true,
    passwordChangedAt: clock.now() - 9 * DAY,
  });
  expect(await dates()).toEqual([undefined, user.createdAt]);
  const events = [{ name: 'CHANGE_PASSWORD', parameters: [{ name: 'USER_EMAIL', value: ADMIN }] }];
  fail(
    standIn,
    { status: 200, body: { items: [{ id: { time: new Date(clock.now()) }, events }] } },
    isReport,
  );
  expect(await dates()).toEqual([undefined, user.createdAt]);
});

it('says nothing of the password while the reports are throttled or forbidden, and still reads the user', async () => {
  const { standIn, read, dates, clock } = await connect('google');
  const stop = fail(standIn, 'throttle', isReport);
  expect(await read(ADMIN)).toMatchObject({ admin: true, mfa: false, isPartial: true });
  expect(await dates()).toEqual([undefined, undefined]);
  stop();
  clock.advance(SECOND);
  standIn.granted.delete('admin.reports.audit.readonly');
  standIn.expireTokens();
  expect(await read()).toMatchObject({ isPartial: false });
  expect(await dates()).toEqual([undefined, undefined]);
});

it('does not take a report that refuses the user for one with no change in it', async () => {
  const { standIn, dates } = await connect('google');
  fail(standIn, { status: 400, body: { error: { errors: [{ reason: 'invalid' }] } } }, isReport);
  expect(await dates()).toEqual([undefined, undefined]);
});

it("tells another customer's domain from a missing right", async () => {
  const { standIn, client, logins } = await connect('google');
  expect(await logins('a.user@example.org')).toBeUndefined();
  expect([
    await client.knowsAllAt('example.com', signal),
    await client.knowsAllAt('example.org', signal),
  ]).toEqual([true, false]);
  const body = { error: { errors: [{ reason: 'accessNotConfigured' }] } };
  fail(standIn, { status: 403, body }, ({ method }) => method === 'GET');
  await expect(logins(USER)).rejects.toThrow('the Admin SDK API is not enabled');
});

it.each([
  [{ archived: true }, { enabled: false }],
  [{ suspended: true, suspensionReason: 'ABUSE' }, { enabled: true }],
  [{ isAdmin: false, isDelegatedAdmin: true }, { admin: true }],
])('reads a user with %j', async (fields, expected) => {
  const { standIn, client, id } = await connect('google');
  fail(
    standIn,
    { status: 200, body: { id, primaryEmail: USER, ...fields } },
    ({ method }) => method === 'GET',
  );
  expect(await client.find(USER, signal)).toMatchObject([expected]);
});

it("ends a new infection's sessions, also after a 403 that only throttles", async () => {
  const rig = await startDirectoryRig('google', { contain: AUTO });
  fail(rig.directory, 'throttle', isChange, 1);
  rig.infect('sales@example.com');
  await rig.sweep();
  expect(rig.outcomes()).toEqual([expect.stringMatching(/^End sessions for sales@.*: done$/)]);
  expect([rig.changed(), rig.problems()]).toEqual([[USER], []]);
});

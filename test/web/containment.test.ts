import { EventEmitter, once } from 'node:events';
import { expect, it } from 'vitest';
import { eventsOfCase } from '../../src/cases/history.ts';
import { ADMIN, fail, isChange, startDirectoryRig, USER } from '../directories/support.ts';
import { fieldIn, serve, TEAM, textOf, tokenOf } from './site.ts';

async function infected(contain = { except: ['admin'] }) {
  const rig = await startDirectoryRig('entra', { contain }, { users: TEAM.users });
  rig.infect(USER, ADMIN);
  await rig.sweep();
  const site = await serve(rig);
  return { rig, site, analyst: await site.as('acme-soc') };
}

it("a case's page shows what would be done, does it once on confirmation, and says what it does not end", async () => {
  const { rig, analyst } = await infected();
  const page = await analyst.get('/cases/C-1');
  expect(textOf(page.text)).toMatch(/End sessions… .* a.user@example\.com .* enabled, has MFA/);
  const preview = await analyst.send('/cases/C-1', {
    version: '1',
    note: 'Calling them',
    contain: 'revoke-sessions',
  });
  expect([preview.location, eventsOfCase(rig.context.db, 1).at(-1).note]).toEqual([
    '/cases/C-1/revoke-sessions',
    'Calling them',
  ]);
  expect(textOf(preview.text)).toMatch(
    /would be done .* refused: it is in contain.except .* does not end .* End sessions for 1 account/,
  );
  expect(rig.changed()).toEqual([]);

  const confirm = () =>
    analyst.post('/cases/C-1/revoke-sessions', { version: fieldIn(preview.text, 'version') });
  await Promise.all([confirm(), confirm()]);
  expect(rig.changed()).toEqual([USER]);
  const text = await analyst.text('/cases/C-1');
  expect(text).toMatch(
    /^ End sessions in C-1: done for 1 account; not done for 1 account.* open .* sessions ended .* containment by acme-soc/,
  );
  expect(text).not.toMatch(/safe|contained/);
});

it('a page does nothing for a case that has changed since its preview, a viewer, or a directory that is only read', async () => {
  const { rig, site, analyst } = await infected();
  const viewer = await site.as('acme-it');
  await site.api('/cases/C-1', { body: { note: 'Meanwhile' } });
  const path = '/cases/C-1/require-reset';
  const replies = [
    await analyst.post(path, { version: '1' }),
    await viewer.get(path),
    await viewer.post(path, { version: '2' }),
  ];
  expect(replies.map(({ status }) => status)).toEqual([409, 403, 403]);
  expect(await viewer.text('/cases/C-1')).not.toContain('End sessions…');

  await site.reload({
    organisations: { acme: { domains: ['example.com'], directory: rig.directory.settings } },
  });
  expect(await analyst.text('/cases/C-1')).not.toContain('End sessions…');
  expect(textOf((await analyst.post(path, { version: '2' })).text)).toContain('is for reading only');
  expect(rig.changed()).toEqual([]);
});

it('the API acts only on the ETag of a preview, and gives each outcome', async () => {
  const { rig, site } = await infected({});
  const path = '/cases/C-1/containment';
  const send = (as, headers) =>
    site.api(path, { as, method: 'POST', body: { action: 'require-reset' }, headers });
  const preview = await site.api(`${path}?action=require-reset`, { as: 'analyst-1' });
  expect(preview.json).toMatchObject({
    accounts: [{ state: 'planned' }, { state: 'planned' }],
    limits: expect.stringContaining('ends no session'),
  });
  const headers = { 'if-match': preview.headers.get('etag') };
  expect([(await send('analyst-1')).status, (await send('acme-it', headers)).status, rig.changed()]).toEqual([
    428,
    403,
    [],
  ]);

  const { json } = await send('analyst-1', headers);
  expect(json.accounts).toMatchObject([
    { username: USER, state: 'done' },
    { username: ADMIN, state: 'refused' },
  ]);
  expect([(await send('analyst-1', headers)).status, rig.changed()]).toEqual([412, [USER]]);
  expect((await site.api('/events?type=contained')).json.items.map(({ actor }) => actor)).toEqual([
    'analyst-1',
    'analyst-1',
  ]);
});

it('the API contains chosen accounts, and no others', async () => {
  const { rig, site } = await infected({});
  const path = '/cases/C-1/containment';
  const preview = await site.api(`${path}?account=${USER}`);
  expect(preview.json.accounts).toMatchObject([{ username: USER, state: 'planned' }]);
  const headers = { 'if-match': preview.headers.get('etag') };
  const send = (accounts) => site.api(path, { method: 'POST', body: { accounts }, headers });
  expect([(await send([])).status, (await send(['nobody@example.com'])).status]).toEqual([400, 404]);
  expect((await send([USER])).json.accounts).toMatchObject([{ username: USER, state: 'done' }]);
  expect(rig.changed()).toEqual([USER]);
});

it('a page calls an unknown outcome unknown, in its message and on the account', async () => {
  const { rig, analyst } = await infected({});
  const path = `/cases/C-1/require-reset?account=${USER}`;
  const version = fieldIn((await analyst.get(path)).text, 'version');
  fail(rig.directory, 'reset', isChange);
  expect(textOf((await analyst.send(path, { version })).text)).toMatch(
    /^ Require a new password in C-1: the outcome is unknown for 1 account\. .* a.user@\S+ exposed .* unknown whether a new password was required/,
  );
});

it('a page answers while the directory stalls, and tells the outcome when there is one', async () => {
  const rig = await startDirectoryRig('entra', { contain: {} }, { users: TEAM.users });
  rig.infect(USER);
  await rig.sweep();
  const site = await serve(rig);
  const [analyst, colleague] = [await site.as('analyst-1'), await site.as('analyst-2')];
  const path = '/cases/C-1/revoke-sessions';
  const version = fieldIn((await analyst.get(path)).text, 'version');
  const directory = rig.context.directories.get('acme');
  const { find } = directory;
  const stall = new EventEmitter();
  const answered = once(stall, 'end');
  directory.find = (...given) => answered.then(() => find(...given));

  const [confirmed, preview] = await Promise.all([analyst.send(path, { version }), colleague.get(path)]);
  expect(textOf(confirmed.text)).toMatch(/^ End sessions in C-1: the directory is slow, .* Look again/);
  expect([textOf(preview.text), preview.headers.get('refresh')]).toEqual([
    expect.stringMatching(/^ Waiting for the directory/),
    '1',
  ]);
  stall.emit('end');
  expect(await colleague.text(path)).toContain('would be done');
  await expect
    .poll(() => analyst.text('/cases/C-1'), { timeout: 20_000 })
    .toMatch(/^ End sessions in C-1: done for 1 account/);
  expect(rig.changed()).toEqual([USER]);
});

it("what was contained stays with the case's organisation when a domain moves to another", async () => {
  const other = 'b.user@example.org';
  const rig = await startDirectoryRig(
    'entra',
    { domains: ['example.com', 'example.org'], contain: { auto: true } },
    { users: TEAM.users },
  );
  rig.directory.addUser({ login: other });
  rig.infect(USER, other);
  await rig.sweep();
  const site = await serve(rig);
  const users = {
    ...TEAM.users,
    'other-it': { token: tokenOf('other-it'), scope: { organisations: 'other' } },
  };
  await site.reload({ organisations: TEAM.organisations, users });
  const events = async (as) => JSON.stringify((await site.api('/events', { as })).json.items);
  expect(await events('acme-it')).toContain(`End sessions for ${other}: done`);
  expect(await events('other-it')).toBe('[]');
  expect((await site.api('/cases/C-1', { as: 'other-it' })).status).toBe(404);
});

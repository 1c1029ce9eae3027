import { expect, it } from 'vitest';
import { eventsOfCase } from '../../src/cases/history.ts';
import { ADMIN, startDirectoryRig, USER } from '../directories/support.ts';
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
  expect(textOf(page.text)).toMatch(/End sessions… .* a.user@example\[.\]com .* enabled, has MFA/);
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
    /^ End sessions: done for 1 of 2 accounts.* open C-1 .* sessions ended .* containment by acme-soc/,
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

import { describe, expect, it } from 'vitest';
import { DAY, MINUTE, utcDay } from '../../src/base/time.ts';
import { directorySlot } from '../../src/directories/status.ts';
import { fieldIn, serve, TEAM, textOf } from '../web/site.ts';
import { ADMIN, AUTO, fail, isChange, startDirectoryRig, USER } from './support.ts';

const RESET = 'require-reset';
const CONTAINMENT = '/cases/C-1/containment';

async function infected(usernames, contain = {}) {
  const rig = await startDirectoryRig('entra', { contain }, { users: TEAM.users });
  for (const login of usernames) if (![USER, ADMIN].includes(login)) rig.directory.addUser({ login });
  rig.infect(...usernames);
  await rig.sweep();
  return rig;
}

/** Each previews a reset, and answers the function that confirms it. That answers what the person is told. */
const WAYS = {
  async 'the page'(rig) {
    const analyst = await (await serve(rig)).as('acme-soc');
    const version = fieldIn((await analyst.get(`/cases/C-1/${RESET}`)).text, 'version');
    return async () => {
      await analyst.post(`/cases/C-1/${RESET}`, { version });
      return analyst.text('/cases/C-1');
    };
  },
  async 'the API'(rig) {
    const site = await serve(rig);
    const preview = await site.api(`${CONTAINMENT}?action=${RESET}`);
    const request = {
      method: 'POST',
      body: { action: RESET },
      headers: { 'if-match': preview.headers.get('etag') },
    };
    return async () => JSON.stringify((await site.api(CONTAINMENT, request)).json);
  },
  async 'the command'(rig) {
    await rig.cli('contain', 'C-1', '--action', RESET);
    return async () =>
      (await rig.cli('contain', 'C-1', '--action', RESET, '--yes', '--as', 'analyst-1')).stdout;
  },
};

describe.each(Object.entries(WAYS))('a confirmation in %s', (_, preview) => {
  it('leaves the accounts that a throttled preview did not offer', async () => {
    const staff = Array.from({ length: 12 }, (_, index) => `staff${10 + index}@example.com`);
    const rig = await infected(staff);
    const offered = staff.slice(0, 5);
    const isOfAnother = ({ path, query }) =>
      staff.slice(5).some((login) => decodeURIComponent(path + query).includes(login));
    const recover = fail(rig.directory, { status: 429, headers: { 'retry-after': '60' } }, isOfAnother);
    const confirm = await preview(rig);
    recover();
    directorySlot(rig.context.db, 'acme').update((before) => ({ ...before, retryAfterMs: 0 }));

    expect(await confirm()).toContain('the preview did not offer it');
    expect(rig.changed()).toEqual(offered);
  });

  it('leaves an account that has taken over a name since the preview', async () => {
    const rig = await infected([USER, 'desk@example.com']);
    const confirm = await preview(rig);
    rig.directory.users.at(-1).login = 'moved@example.com';
    rig.directory.addUser({ login: 'newcomer@example.com', aliases: ['desk@example.com'] });
    await confirm();
    expect(rig.changed()).toEqual([USER]);
  });
});

it("the API takes neither the preview of another action nor the case's own ETag", async () => {
  const rig = await infected([USER]);
  const site = await serve(rig);
  const tagAt = async (path) => ({ 'if-match': (await site.api(path)).headers.get('etag') });
  const ending = await tagAt(`${CONTAINMENT}?action=revoke-sessions`);
  for (const headers of [ending, await tagAt('/cases/C-1')])
    expect((await site.api(CONTAINMENT, { method: 'POST', body: { action: RESET }, headers })).status).toBe(
      412,
    );
  expect(rig.changed()).toEqual([]);
  expect((await site.api('/cases/C-1', { body: { note: 'Seen' }, headers: ending })).status).toBe(200);
});

it('--yes leaves an account that joined the case after the preview, until there is a new one', async () => {
  const rig = await startDirectoryRig('entra', { contain: {} });
  const { log_id, hostname } = rig.infect();
  await rig.sweep();
  await rig.cli('contain', 'C-1');
  rig.vendor.data.addStealer('example.com', { log_id, hostname, username: ADMIN });
  await rig.sweep();
  for (let times = 0; times < 2; times++)
    expect(await rig.cli('contain', 'C-1', '--yes')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('Your last preview left out 1 account'),
    });
  expect(rig.changed()).not.toContain(ADMIN);

  await rig.cli('contain', 'C-1');
  expect((await rig.cli('contain', 'C-1', '--yes')).status).toBe(0);
  expect(rig.changed()).toContain(ADMIN);
});

it.each([
  ['call', isChange],
  ['lookup', ({ path }) => path.startsWith('/v1.0')],
])('sessions stay ended in every view when the %s of a later try fails', async (_, when) => {
  const rig = await startDirectoryRig('entra', { contain: AUTO }, { users: TEAM.users });
  const { log_id, hostname } = rig.infect(USER, 'sales@example.com');
  await rig.sweep();
  const site = await serve(rig);
  const headers = { 'if-match': (await site.api(CONTAINMENT)).headers.get('etag') };
  const recover = fail(rig.directory, { status: 403 }, when);
  const { json } = await site.api(CONTAINMENT, { method: 'POST', body: {}, headers });
  const tried = { state: 'refused', doneBefore: { actor: 'leakbell' } };
  expect(json.accounts).toMatchObject([tried, tried]);
  recover();

  const sessions = { state: 'done', laterTry: { state: 'refused', reason: json.accounts[0].reason } };
  for (const { accounts } of [(await site.api('/cases/C-1')).json, await rig.cases('C-1')])
    expect(accounts).toMatchObject([{ sessions }, { sessions }]);

  rig.vendor.data.addStealer('example.com', { log_id, hostname, username: ADMIN });
  await rig.run(10 * MINUTE);
  const card = rig.said().findLast((text) => text.includes('Update: Infostealer'));
  const analyst = await site.as('acme-soc');
  const page = await analyst.text('/cases/C-1');
  for (const view of [card, page, (await rig.cli('cases', 'C-1')).stdout]) {
    expect(view).toContain(`sessions ended; a later try failed${view === card ? '' : ': '}`);
    expect(view).not.toContain('not ended');
  }
  const since = utcDay(rig.clock.now() - DAY);
  const report = textOf((await analyst.get(`/report?since=${since}&format=html`)).text);
  expect(report).toMatch(/End sessions for a.user\S+: done.*End sessions for a.user\S+: refused/s);
});

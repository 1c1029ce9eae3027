import { expect, it } from 'vitest';
import { MINUTE } from '../../src/base/time.ts';
import { SCHEMA_10 } from '../support/released.ts';
import { bodies, DOMAIN, startSite } from './site.ts';

const FRESH = `fresh@${DOMAIN}`;
/** The release left their actions unsettled. */
const WAITING = [`waiting1@${DOMAIN}`, `waiting2@${DOMAIN}`];

it('a worker upgrades a released database, finds a new infection and contains its account alone', async () => {
  // Soon after the dump, so that the fixture does not age, but after its backoffs.
  const startsAt = SCHEMA_10.frozenAt + 30 * MINUTE;
  const site = await startSite({ startsAt, vendor: { quirks: SCHEMA_10.simulator.quirks } });
  const { config, directory } = await SCHEMA_10.startConfig(Date.now);
  for (const [name, channel] of Object.entries(config.channels))
    channel.url = `${(name === 'hook' ? site.hook : site.chat).url}/${name}`;
  site.configure({ ...config, sources: { ...config.sources, stealer: { every: '200ms' } } });
  SCHEMA_10.fillVendor(site.vendor);
  SCHEMA_10.putDatabase(site.dataDir);
  const contained = (account) =>
    site.hook.waitFor(
      ({ json }) => json.data.event?.type === 'contained' && json.data.event.note.includes(account),
    );

  const worker = site.start(['run']);
  await worker.logged(/Worker started/);
  await Promise.all(WAITING.map(contained));
  site.vendor.data.addStealer(DOMAIN, { username: FRESH, url: `https://vpn.${DOMAIN}/login` });
  const sent = (channel) =>
    site.chat.waitFor(({ path, body }) => path === channel && body.includes('fresh@'));
  const [{ json }] = await Promise.all([
    contained(FRESH),
    site.hook.waitFor(({ json, body }) => json.type === 'findings' && body.includes(FRESH)),
    sent('/chat'),
    sent('/pager'),
  ]);
  expect((await worker.stop()).status).toBe(0);

  expect(json.data.case).toMatchObject({ organisation: 'acme', severity: 'critical' });
  expect(directory.changes.map(({ action, login }) => `${action} ${login}`).sort()).toEqual(
    [FRESH, ...WAITING].map((login) => `revoke-sessions ${login}`),
  );
  const known = SCHEMA_10.rows('SELECT id FROM findings').map(({ id }) => id);
  const infections = bodies(site.hook, 'findings')
    .flatMap(({ findings }) => findings)
    .filter(({ id, kind }) => kind === 'stealer' && !known.includes(id));
  expect(infections.map(({ subject }) => subject)).toEqual([FRESH]);
  expect(
    site.chat.requests.filter(({ path, body }) => path === '/client' && body.includes('fresh@')),
  ).toEqual([]);
});

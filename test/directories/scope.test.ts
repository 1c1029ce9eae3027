import { expect, it } from 'vitest';
import { MINUTE } from '../../src/base/time.ts';
import { withReports } from '../reports/support.ts';
import { AUTO, fail, startDirectoryRig, USER } from './support.ts';

const OUTSIDER = 'chief@example.org';
const NOTES = [`End sessions for ${USER}: done`, 'End sessions for another account: done'];

/** One machine with an account at each of acme's domains, contained after its alert. */
async function containedAcrossDomains(settings = {}) {
  const acme = { domains: ['example.com', 'example.org'], contain: AUTO };
  const rig = await startDirectoryRig('entra', acme, settings);
  rig.directory.addUser({ login: OUTSIDER });
  const recover = fail(rig.directory, 'server-error', ({ path }) => path.startsWith('/v1.0'));
  const { log_id, hostname } = rig.infect();
  rig.vendor.data.addStealer('example.org', {
    log_id,
    hostname,
    username: OUTSIDER,
    url: 'https://vpn.example.org/',
  });
  await rig.sweep();
  recover();
  await rig.run(3 * MINUTE);
  expect(rig.changed().sort()).toEqual([USER, OUTSIDER]);
  return rig;
}

const notesIn = ({ criticalAndHighCases: [{ events }] }) =>
  events.flatMap(({ type, note }) => (type === 'contained' ? note : [])).sort();

it('a channel with a scope hears of containment without the names outside it', async () => {
  const scope = { domains: ['example.com'] };
  const channels = { hook: { type: 'webhook', scope, updates: true }, chat: { type: 'slack', scope } };
  const rig = await containedAcrossDomains({ channels });
  expect(
    rig
      .notices('hook', 'case')
      .flatMap(({ event }) => (event.type === 'contained' ? event.note : []))
      .sort(),
  ).toEqual(NOTES);
  const updates = JSON.stringify(rig.notices('chat', 'updates'));
  expect(updates).toContain('another account');
  expect(updates + JSON.stringify(rig.notices('hook', 'case'))).not.toContain('chief');
});

it('a report names no contained account outside its scope, and keeps one whose domain has moved away', async () => {
  const rig = await containedAcrossDomains();
  const { json } = withReports(rig);
  expect(notesIn(json({ since: '1d' }))).toEqual([NOTES[0], `End sessions for ${OUTSIDER}: done`]);
  expect(notesIn(json({ since: '1d' }, ['example.com']))).toEqual(NOTES);
  await rig.reconfigure({ contain: AUTO }, { globex: { domains: ['example.org'] } });
  expect(notesIn(json({ since: '1d', org: 'acme' }))).toEqual([
    NOTES[0],
    `End sessions for ${OUTSIDER}: done`,
  ]);
  expect(json({ since: '1d', org: 'globex' }).criticalAndHighCases).toEqual([]);
});

it('a report does not call a refusal contained', async () => {
  const rig = await startDirectoryRig('entra', { contain: { ...AUTO, except: [USER] } });
  rig.infect();
  await rig.sweep();
  await rig.run(MINUTE);
  expect(withReports(rig).html({ since: '1d' })).toMatch(/Containment: End sessions for [^<]*: refused/);
});

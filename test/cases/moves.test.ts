import { describe, expect, test } from 'vitest';
import { HOUR } from '../../src/base/time.ts';
import { composeDigest } from '../../src/reports/digest/compose.ts';
import { readerAt, withReports } from '../reports/support.ts';
import { SCHEMA_10 } from '../support/released.ts';
import { onlySources, startRig } from '../support/rig.ts';

const [COM, ORG, NET] = ['example.com', 'example.org', 'example.net'];
const config = (owners, domains = []) => ({
  domains,
  organisations: Object.fromEntries(Object.entries(owners).map(([key, own]) => [key, { domains: own }])),
});
const BEFORE = config({ acme: [COM, ORG], beta: [NET] });
const MOVED = config({ acme: [COM], beta: [NET, ORG] });

/** With one case, at `example.org`. */
async function start(settings) {
  const rig = await startRig({ sources: onlySources('stealer'), ...settings });
  await rig.sweep();
  rig.vendor.data.addStealer(ORG);
  await rig.sweep();
  return withReports(rig);
}

const printed = async (rig, ...args) => JSON.parse((await rig.cli(...args, '--json')).stdout);

describe("a case's organisation", () => {
  test.each([
    ['stays when its domain goes to another', BEFORE, MOVED, 'acme'],
    ['stays when its domain is split off', BEFORE, config({ acme: [COM], gamma: [ORG] }), 'acme'],
    ['stays when its domain is no longer watched', BEFORE, config({ acme: [COM] }), 'acme'],
    ['stays when all its domains go to one that exists', BEFORE, config({ beta: [NET, COM, ORG] }), 'acme'],
    ['stays when only some go to a new key, and the rest leave', BEFORE, config({ gamma: [ORG] }), 'acme'],
    ['follows a rename', BEFORE, config({ gamma: [COM, ORG], beta: [NET] }), 'gamma'],
    [
      'follows a top-level domain into one',
      config({ beta: [NET] }, [ORG]),
      config({ beta: [NET, ORG] }),
      'beta',
    ],
  ])('%s', async (_, before, after, organisation) => {
    const rig = await start(before);
    await rig.restart(after);
    rig.clock.advance(HOUR);
    for (const list of ['cases', 'findings'])
      expect(await printed(rig, list, '--org', organisation)).toMatchObject([{ organisation }]);
    expect(rig.json({ since: '1d', org: organisation })).toMatchObject({
      cases: { opened: 1 },
      alerts: { queued: 2 },
    });
  });
});

describe('after a domain has moved', () => {
  test("both organisations' past reports are as they were", async () => {
    const rig = await start(BEFORE);
    await rig.run(HOUR, HOUR / 4);
    const until = new Date(rig.clock.now()).toISOString();
    const reports = () => ['acme', 'beta'].map((org) => rig.json({ since: '2027-01-01', until, org }));
    const before = reports();
    rig.clock.advance(HOUR);
    await rig.restart(MOVED);
    await rig.sweep();
    expect(before.map(({ cases }) => cases.opened)).toEqual([1, 0]);
    expect(reports()).toEqual(before);
  });

  test('its old case is in the digest of the old organisation alone, and a new one is the new one’s', async () => {
    const rig = await start(BEFORE);
    await rig.restart(MOVED);
    rig.vendor.data.addStealer(ORG);
    await rig.sweep();
    const period = { from: 0, afterSeq: 0, throughSeq: 2, afterEvent: 0 };
    for (const [index, domains] of [[COM], [NET, ORG]].entries()) {
      const digest = composeDigest(rig.context, readerAt(rig, domains), 'UTC', true, period);
      expect(digest.needAction.groups.map((group) => group.case.id)).toEqual([index + 1]);
      expect([digest.counts.critical, digest.trend.at(-1).count]).toEqual([1, 1]);
    }
  });

  test('an alert that was waiting still reaches the old organisation', async () => {
    const channels = { acme: { type: 'webhook', scope: { organisations: 'acme' } } };
    const rig = await startRig({ sources: onlySources('stealer'), channels, ...BEFORE });
    await rig.sweep();
    rig.vendor.data.addStealer(ORG);
    await rig.app.monitor.sweep('everything');
    await rig.restart(MOVED);
    await rig.sweep();
    expect(rig.alerted('acme')).toMatchObject([{ domain: ORG, organisation: 'acme' }]);
  });
});

test("an upgrade leaves each organisation's report as the release gave it", async () => {
  const rig = withReports(await SCHEMA_10.startRig());
  for (const org of Object.keys(SCHEMA_10.config.organisations)) {
    const { period, timezone, cases, alerts, history, repeatedAccounts } = SCHEMA_10.printed(`report-${org}`);
    const words = { since: period.from, until: period.to, timezone, org };
    expect(rig.json(words)).toMatchObject({ cases, alerts, history, repeatedAccounts });
  }
});

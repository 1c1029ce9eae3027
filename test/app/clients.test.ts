import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../src/base/time.ts';
import { digestVerdict } from '../../src/reports/digest/content.ts';
import { previewDigest, queueAllDigests } from '../../src/reports/digest/digests.ts';
import { reportAtOnce } from '../../src/reports/report/compose.ts';
import { publicReport } from '../../src/reports/report/formats/json.ts';
import { operator } from '../../src/targets/actor.ts';
import { startCaseRig } from '../cases/support.ts';
import { filesHolding } from '../findings/stored.ts';
import { onlySources, startRig } from '../support/rig.ts';
import { listedCases, serve } from '../web/site.ts';

const acme = { domains: ['example.com'] };
const globex = { domains: ['example.org', 'example.net'] };
const BOTH = { domains: [], organisations: { acme, globex } };

const infect = (rig, domain) =>
  rig.vendor.data.addInfection(domain, {
    logins: 1,
    username: `a.user@${domain}`,
    url: `https://vpn.${domain}/`,
  });
const reportOn = (rig, words) =>
  publicReport(reportAtOnce(rig.context, operator(), { org: 'globex', timezone: 'UTC', ...words }));

describe('a client that joins', () => {
  it('has coverage since it joined, and no comparison with a month that was hardly watched', async () => {
    const sources = { ...onlySources(), stealer: { every: '1h' }, combolist: { every: '1h' } };
    const rig = await startRig(
      { sources, domains: [], organisations: { acme } },
      {},
      Date.UTC(2027, 0, 31, 18),
    );
    await rig.sweep();
    await rig.restart(BOTH);
    await rig.sweep();
    infect(rig, 'example.org');
    await rig.run(8 * HOUR, 20 * MINUTE);

    const { coverage, verdict } = reportOn(rig, { month: '2027-01' });
    expect(coverage).toMatchObject({
      percent: 100,
      notRecorded: [],
      since: expect.stringMatching(/^2027-01-31T18/),
    });
    expect(verdict).toContain('coverage counts from then');
    const next = reportOn(rig, { month: '2027-02' });
    expect([next.coverage.since, next.previous.comparable]).toEqual([null, false]);
    expect(next.verdict).not.toContain('in January');
  });

  it('has its sources on in a report, as soon as its baseline is told', async () => {
    const rig = await startRig({
      sources: onlySources('stealer', 'lookalikes'),
      domains: [],
      organisations: { acme },
    });
    await rig.sweep();
    await rig.restart(BOTH);
    await rig.app.monitor.checkHealth();
    await rig.poll(HOUR);
    await rig.app.monitor.deliverDue();
    rig.clock.advance(1000);
    const { coverage } = reportOn(rig, { since: '1d' });
    expect(coverage.sources.map(({ source }) => source)).toEqual(['stealer', 'lookalikes']);
    expect(coverage.switchedOff).toEqual(['combolist', 'breaches', 'feed', 'news']);
  });

  it('hears nothing before its report on a channel that takes only that', async () => {
    const reports = { type: 'slack', scope: { organisations: 'globex' }, alerts: false, report: 'monthly' };
    const rig = await startCaseRig({ ...BOTH, channels: { reports, chat: { type: 'slack' } } });
    expect([rig.said('reports').length, rig.said('chat').length]).toEqual([0, 1]);
  });
});

it('calls clients partly watched, or overdue, when only the credits of the feed are spent', async () => {
  const rig = await startCaseRig({
    ...BOTH,
    sources: { ...onlySources('feed'), stealer: { every: '1h' } },
    deadlines: { critical: '1m' },
  });
  infect(rig, 'example.org');
  rig.vendor.spend('feed', 1e6);
  await rig.run(8 * HOUR, HOUR / 2);
  const site = await serve(rig);
  await site.signIn();
  const page = await site.text('/');
  expect(page).toContain('The feed credits are');
  expect(page).toMatch(/globex Overdue .* acme Partly watched/);
  expect(page).not.toContain('Blind');
});

it.each([
  ['client', 200],
  ['team', 503],
])(
  'answers a deleted webhook of the %s with %i at /readyz, as the heartbeat does, and says whose alerts are stuck',
  async (name, status) => {
    const client = { type: 'slack', scope: { organisations: 'globex' } };
    const rig = await startCaseRig({
      ...BOTH,
      channels: { client, team: { type: 'slack' }, hook: { type: 'webhook' } },
    });
    rig.receiver.replyWith(({ path }) => (path === `/${name}` ? { status: 404, body: 'no_service' } : 200));
    rig.vendor.data.addCombolist('example.org');
    await rig.sweep();
    rig.decide(1, 'resolved');
    const site = await serve(rig);
    await site.signIn();
    expect((await site.get('/readyz')).status).toBe(status);
    expect(rig.said('hook').join()).toContain(`Channel ${name} refused`);
    expect(await site.text('/')).toContain('globex Alerts are stuck');
    await site.reload({ heartbeat: `${rig.receiver.url}/ping` });
    await rig.app.monitor.checkHealth();
    expect(rig.said('ping')).toHaveLength(status === 200 ? 1 : 0);
  },
);

describe('neither the digest nor the overview says all clear of a client', () => {
  const digestFor = (key) => ({ type: 'slack', digest: true, scope: { organisations: key } });
  const channels = {
    team: { type: 'slack', digest: true },
    acme: digestFor('acme'),
    globex: digestFor('globex'),
  };
  const verdicts = ({ context }) => context.channels.map((one) => digestVerdict(previewDigest(context, one)));
  const [CLEAR, TROUBLED] = ['All clear, coverage OK', 'Nothing new, but leakbell has 1 problem'];

  it('whose people file cannot be read, and no other client hears of that', async () => {
    const rig = await startCaseRig({ ...BOTH, channels });
    const write = (name, text) => writeFileSync(join(rig.folder, name), text);
    for (const name of ['all.csv', 'acme.csv']) write(name, 'email\na.user@example.com\n');
    await rig.restart({
      peopleFile: 'all.csv',
      organisations: { acme: { ...acme, peopleFile: 'acme.csv' }, globex },
    });
    write('all.csv', 'name\nnobody\n');
    const site = await serve(rig);
    await site.signIn();
    expect(verdicts(rig)).toEqual([TROUBLED, CLEAR, TROUBLED]);
    expect(await site.text('/')).toMatch(/globex Partly watched .* acme All clear/);
    queueAllDigests(rig.context);
    await rig.app.monitor.flush();
    expect(rig.said('globex').at(-1)).toContain('The people file cannot be read');
  });

  it('while the credits are spent', async () => {
    const rig = await startCaseRig({ ...BOTH, channels });
    rig.vendor.spend('daily', rig.vendor.remaining('daily'));
    await rig.sweep();
    expect(verdicts(rig).join()).not.toMatch(/All clear|coverage OK/);
  });

  it('while a task keeps failing', async () => {
    const rig = await startCaseRig({ ...BOTH, channels });
    rig.app.monitor.faults.report('accounts', 'bug', 'It broke');
    await rig.app.monitor.checkHealth();
    expect(verdicts(rig)).toEqual([TROUBLED, TROUBLED, TROUBLED]);
  });

  it('whose own channel has refused a message', async () => {
    const rig = await startCaseRig({ ...BOTH, channels });
    rig.receiver.replyWith(({ path }) => (path === '/globex' ? { status: 404, body: 'no_service' } : 200));
    queueAllDigests(rig.context);
    await rig.app.monitor.flush();
    expect(verdicts(rig)).toEqual(['Nothing new, but 1 message undelivered', CLEAR, TROUBLED]);
  });
});

describe('a client that leaves', () => {
  async function withCases() {
    const rig = await startCaseRig({ ...BOTH, deadlines: { critical: '1h' } });
    infect(rig, 'example.com');
    await rig.sweep();
    for (const domain of globex.domains) infect(rig, domain);
    await rig.sweep();
    return rig;
  }

  it('takes its cases out of the queue and the digest until it returns, and still gets a report', async () => {
    const rig = await withCases();
    const site = await serve(rig);
    async function work() {
      await site.signIn();
      return [
        listedCases((await site.get('/cases')).text).length,
        (await rig.cases('--status', 'open')).length,
        JSON.parse((await rig.cli('accounts', '--json')).stdout).length,
        (await site.api('/status')).json.cases.needingAction,
        (await site.api('/status')).json.findings.needingAction,
        previewDigest(rig.context, undefined).needAction.total,
      ];
    }
    await site.reload({ organisations: { acme } });
    expect(await work()).toEqual([1, 1, 1, 1, 1, 1]);
    expect(await rig.cases('--status', 'open', '--org', 'globex')).toHaveLength(2);
    rig.clock.advance(DAY);
    await rig.app.monitor.deliverDue();
    expect(await rig.history('C-1')).toContain('overdue');
    expect(await rig.history('C-2')).not.toContain('overdue');
    expect(reportOn(rig, { since: '2d' }).cases.opened).toBe(2);
    expect((await rig.cli('report', '--org', 'globex')).status).toBe(0);
    rig.decide(3, 'resolved');
    expect(previewDigest(rig.context, undefined).cases.closed.total).toBe(0);
    rig.decide(3, 'open');

    await site.reload(BOTH);
    expect(await work()).toEqual([3, 3, 3, 3, 3, 3]);
  });

  it('is erased by purge --org, but for what another client found at a domain that it took over', async () => {
    const rig = await withCases();
    await rig.restart({ organisations: { acme: { domains: ['example.com', 'example.net'] } } });
    await rig.sweep();
    rig.vendor.data.addInfection('example.net', { logins: 1, username: 'b.user@example.net' });
    await rig.sweep();

    expect((await rig.cli('purge', '--org', 'globe', '--yes')).status).toBe(2);
    expect((await rig.cli('purge', '--org', 'globex')).stdout).toContain('2 cases');
    expect(await rig.cases()).toHaveLength(4);
    expect(await rig.cli('purge', '--org', 'globex', '--yes')).toMatchObject({ status: 0, stderr: '' });
    expect((await rig.cases()).map(({ id, organisation }) => `${id} ${organisation}`)).toEqual([
      'C-4 acme',
      'C-1 acme',
    ]);
    for (const text of ['globex', 'example.org', 'a.user@example.net'])
      expect(filesHolding(rig, text), text).toEqual([]);
  });
});

it("holds a client to its own deadlines, and to the others' for a severity that it leaves out", async () => {
  const own = (deadlines) => ({ organisations: { acme, globex: { ...globex, deadlines } } });
  const rig = await startCaseRig({ domains: [], deadlines: { critical: '1h' }, ...own({ critical: '4h' }) });
  for (const domain of ['example.com', 'example.org']) {
    infect(rig, domain);
    await rig.sweep();
  }
  async function hoursLeft() {
    await rig.app.monitor.deliverDue();
    return (await rig.cases()).map(
      ({ dueAt }) => dueAt && Math.round((Date.parse(dueAt) - rig.clock.now()) / HOUR),
    );
  }
  expect(await hoursLeft()).toEqual([4, 1]);
  await rig.restart(own({ critical: '2h' }));
  expect(await hoursLeft()).toEqual([2, 1]);
  await rig.restart(own({ high: '8h' }));
  expect(await hoursLeft()).toEqual([1, 1]);
  rig.decide(2, 'resolved');
  rig.decide(2, 'open');
  expect(await hoursLeft()).toEqual([1, 1]);
});

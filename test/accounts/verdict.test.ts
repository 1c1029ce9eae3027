import { describe, expect, test } from 'vitest';
import { verdictOn, workloadOf } from '../../src/accounts/verdict.ts';
import { renderText } from '../../src/alerts/cards/text.ts';
import { DAY, HOUR, MINUTE } from '../../src/base/time.ts';
import { addNote } from '../../src/cases/amend.ts';
import { triage } from '../../src/cases/triage.ts';
import { digestContent } from '../../src/reports/digest/content.ts';
import { previewDigest } from '../../src/reports/digest/digests.ts';
import { reportAtOnce } from '../../src/reports/report/compose.ts';
import { verdictOf } from '../../src/reports/report/formats/verdict.ts';
import { takeSnapshot } from '../../src/web/health-snapshot.ts';
import { createMetrics, createPollCounter } from '../../src/web/metrics.ts';
import { overviewOf } from '../../src/web/page-data/overview.ts';
import { overviewView } from '../../src/web/views/overview.ts';
import { filesHolding } from '../findings/stored.ts';
import { readerAt, withReports } from '../reports/support.ts';
import { ANALYST, ANN, BOB, SITES, startAccountsRig } from './support.ts';

const JANUARY = { month: '2027-01', timezone: 'UTC' };
const oldInfection = (rig) => rig.infect(ANN, [SITES.vpn], 41, { hostname: 'OLD-PC' });
const decide = (rig, status) => triage(rig.context, ANALYST, { targets: [{ caseId: 1 }], status });

async function viewsOf(rig) {
  const overview = overviewOf(rig.context, ANALYST, []);
  const { monitor } = rig.app;
  return {
    heading: /<h1>(.*)<\/h1>/.exec(String(overviewView(overview, rig.clock.now()).body))[1],
    client: overview.organisations[0].verdict,
    metrics: await createMetrics(monitor, createPollCounter())(takeSnapshot(rig.context, monitor.faults)),
    report: verdictOf(reportAtOnce(rig.context, ANALYST, JANUARY)),
  };
}

describe('the verdict', () => {
  test('is not green anywhere over an infection in history, until somebody has dealt with it', async () => {
    const rig = await startAccountsRig(null, { history: oldInfection });
    await rig.after(MINUTE);
    const before = await viewsOf(rig);
    expect(before).toMatchObject({
      heading: '1 case from history needs action',
      client: 'Needs action',
      report: {
        tone: 'critical',
        headline: expect.stringMatching(/^1 critical or high account still exposed/),
      },
    });
    expect(before.metrics).toContain('leakbell_accounts_exposed{severity="critical"} 1');
    expect(before.metrics).toContain('leakbell_cases{kind="stealer",severity="critical",status="open"} 1');

    decide(rig, 'resolved');
    await rig.after(MINUTE);
    const after = await viewsOf(rig);
    expect(after).toMatchObject({ heading: 'Nothing needs action', client: 'All clear' });
    expect(after.metrics).toContain('leakbell_accounts_exposed{severity="critical"} 0');
  });

  test('is not green over a resolved case whose password the directory shows unchanged', async () => {
    const rig = await startAccountsRig('entra', { history: oldInfection });
    await rig.after();
    decide(rig, 'resolved');
    await rig.after();
    expect(await viewsOf(rig)).toMatchObject({
      heading: '1 critical or high account still exposed',
      client: 'Accounts exposed',
      report: { tone: 'critical' },
    });
    expect((await rig.cli('status')).stdout).toContain('Accounts: 1 exposed: 1 critical');
  });

  test('counts critical work as to do again once nobody has touched it for three days', async () => {
    const rig = await startAccountsRig(null);
    rig.infect(ANN, [SITES.vpn]);
    await rig.after();
    decide(rig, 'acknowledged');
    const headlineAfter = (ms) => {
      rig.clock.advance(ms);
      return verdictOn(workloadOf(rig.context, ANALYST)).headline;
    };
    expect(headlineAfter(3 * DAY - HOUR)).toBe('1 case in progress');
    expect(headlineAfter(2 * HOUR)).toBe('1 case needs action');
    addNote(rig.context, ANALYST, { caseId: 1 }, 'IT has the laptop');
    expect(headlineAfter(HOUR)).toBe('1 case in progress');
  });
});

describe('messages', () => {
  const channels = { chat: { type: 'slack', digest: true } };
  const digestOf = (rig) =>
    renderText(digestContent(previewDigest(rig.context, undefined), rig.clock.now()), {});

  test('the baseline waits for the directory, and names only those whose password still works', async () => {
    const history = (rig) => {
      rig.user(BOB).passwordChangedAt = rig.clock.now() - DAY;
      for (const name of [ANN, BOB, 'left@example.com']) rig.list(name, SITES.m365, 100);
    };
    const rig = await startAccountsRig('entra', { channels, history });
    expect(rig.said()).toEqual([]);
    await rig.after(MINUTE);
    const [summary, ...more] = rig.said();
    expect(more).toEqual([]);
    expect(summary).toMatch(
      /1 account exposed: 1 high.*The worst accounts\\nhigh: ann@example.com · Microsoft 365\\n\\n/,
    );
    expect(digestOf(rig)).toMatch(
      /1 case from history needs action.*\n1 account exposed: 1 high \(3 newly exposed, 2 no longer\)/,
    );
  });

  test('the baseline does not wait long for a directory that is down, and says what was not checked', async () => {
    const history = (rig) => {
      rig.directory.onRequest(() => 'throttle');
      rig.list(ANN, SITES.m365, 100);
    };
    const rig = await startAccountsRig('entra', { channels, history });
    await rig.after(11 * MINUTE);
    expect(rig.said()[0]).toContain('The directory has yet to be asked about 1 of them.');
  });

  test('a baseline that waits to be sent loses the account of a person who is erased', async () => {
    const history = (rig) => {
      rig.receiver.replyWith(503);
      for (const name of [ANN, BOB]) rig.list(name, SITES.m365, 100);
    };
    const rig = await startAccountsRig(null, { channels, history });
    expect(filesHolding(rig, ANN)).not.toEqual([]);
    await rig.cli('purge', '--subject', ANN, '--yes');
    expect(filesHolding(rig, ANN)).toEqual([]);
  });

  test('the digest names a case that is overdue and not urgent', async () => {
    const rig = await startAccountsRig(null, { channels, deadlines: { medium: '1d' } });
    rig.list(ANN, SITES.shop);
    await rig.after();
    await rig.after(2 * DAY);
    expect(digestOf(rig)).toMatch(/1 case is overdue.*Overdue: 1 case\nC-1: medium · .* overdue\n/s);
  });

  test('the digest counts the overdue cases that it has no room for', async () => {
    const rig = await startAccountsRig(null, { channels, deadlines: { medium: '1d' } });
    for (let day = 0; day < 12; day++) {
      rig.list(`user${day}@example.com`, SITES.shop);
      await rig.after(2 * DAY);
    }
    await rig.after(2 * DAY);
    expect(digestOf(rig)).toMatch(/12 cases are overdue.*Overdue: 12 cases\n.*Not shown: 5 overdue\./s);
  });

  test('the digest lists stalled work as to do, once', async () => {
    const rig = await startAccountsRig(null, { channels });
    rig.infect(ANN, [SITES.vpn], 1, { hostname: 'ANN-PC' });
    await rig.after();
    decide(rig, 'acknowledged');
    await rig.after(4 * DAY);
    expect(digestOf(rig)).toMatch(
      /1 needs action.*To do: 1 case\nC-1: critical · Infostealer on ANN-PC · opened 4d ago · owner analyst-1 · untouched/s,
    );
    expect(digestOf(rig)).not.toContain('In progress');
  });

  test('what an alert leaves out is on its case', async () => {
    const rig = await startAccountsRig(null, { channels });
    const [{ log_id: logId }] = rig.infect(ANN, [SITES.vpn], 1, {
      ip: '203.0.113.7',
      malware_path: 'C:\\stealer',
    });
    await rig.after();
    expect(rig.said().at(-1)).not.toMatch(/203\[|Malware|Log ID/);
    const { stdout } = await rig.cli('cases', 'C-1');
    for (const fact of [/IP address +203/, /Malware path +C:/, new RegExp(`Log ID +${logId}`)])
      expect(stdout).toMatch(fact);
  });
});

describe('the report', () => {
  test('gives exposure at its start and end, the time to a verified change, and who is exposed now', async () => {
    const rig = withReports(await startAccountsRig('entra', { history: oldInfection }));
    await rig.after(DAY);
    const since = new Date(rig.clock.now()).toISOString().replace(/\.\d+/, '');
    rig.list(BOB, SITES.m365, 2);
    await rig.after();
    rig.changePassword(BOB);
    await rig.after();
    rig.clock.advance(HOUR);

    const report = rig.json({ since });
    expect(report.exposure).toMatchObject({
      atStart: { total: 1 },
      atEnd: { total: 1, bySeverity: { critical: 1 } },
      newlyExposed: 1,
      ended: { changed: 1 },
    });
    expect(report.minutesToChange).toMatchObject({ count: 1, median: expect.closeTo(60, -1) });
    expect(report.exposedNow.accounts).toMatchObject([
      { account: ANN, sites: ['vpn.example.com'], unchanged: true },
    ]);
    expect(rig.csv({ since })).toContain(`exposedNow.accounts,1,account,${ANN}`);
    // The month before the client joined is still their assessment.
    expect(rig.html({})).toMatch(/verdict critical.*Exposed now.*ann@example\.com.*vpn\.example\.com/s);
  });

  test('names no account beyond its scope', async () => {
    const rig = await startAccountsRig(null, {
      acme: { domains: ['example.com', 'example.org'] },
      history: oldInfection,
    });
    await rig.after();
    const exposureFor = (domain) => reportAtOnce(rig.context, readerAt(rig, [domain]), JANUARY).exposure;
    expect(exposureFor('example.com')).toMatchObject({ atEnd: { total: 1 }, now: { total: 1 } });
    expect(exposureFor('example.org')).toMatchObject({ atEnd: { total: 0 }, now: { total: 0, listed: [] } });
  });
});

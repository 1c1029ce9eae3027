import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../src/base/time.ts';
import { removeFromCases, rewriteFinding } from '../../src/cases/changes.ts';
import { stalledAt } from '../../src/cases/filter.ts';
import { casesOpenedByDay, countCases, newestCases } from '../../src/cases/list.ts';
import { triageHistory } from '../../src/cases/marks.ts';
import { countMembers } from '../../src/cases/members.ts';
import { getCase } from '../../src/cases/table.ts';
import { triage } from '../../src/cases/triage.ts';
import { undo } from '../../src/cases/undo.ts';
import { isClosed, STATUSES } from '../../src/findings/finding.ts';
import { countedTallies, sumTallies } from '../../src/findings/totals.ts';
import { previewDigest } from '../../src/reports/digest/digests.ts';
import { operator } from '../../src/targets/actor.ts';
import { allFindings, filesHolding, plant } from '../findings/stored.ts';
import { SCHEMA_1, SCHEMA_10 } from '../support/released.ts';
import { startCaseRig } from './support.ts';

const ANALYST = operator('analyst-1');

/** A breach is one case for good, so it can grow after it was closed. */
const leak = (user, breach = 'Example Forum') => ({
  kind: 'breach',
  subject: `${user}@example.com`,
  severity: 'high',
  details: { breach, password: 'none' },
});

async function startWith(...users) {
  const rig = await startCaseRig();
  plant(rig, ...users.map((user) => leak(user)));
  const findings = () => allFindings(rig).reverse();
  const set = (target, status, note?) => triage(rig.context, ANALYST, { targets: [target], status, note });
  return Object.assign(rig, {
    /** The case's status, and those of its findings from the oldest on. */
    statuses: () =>
      `${getCase(rig.context.db, 1).status}: ${findings()
        .map(({ status }) => status)
        .join(' ')}`,
    setFinding: (index, status, note?) => set({ finding: findings()[index] }, status, note),
    setAccount: (user, status, note?) => set({ caseId: 1, accounts: [`${user}@example.com`] }, status, note),
  });
}

describe('a case that is reopened', () => {
  test('has what its closing closed to do again, in every count, and keeps its marks', async () => {
    const rig = await startWith('a', 'b', 'c');
    rig.setFinding(0, 'dismissed');
    rig.decide(1, 'resolved');
    expect(rig.statuses()).toBe('resolved: dismissed resolved resolved');

    expect((await rig.cli('reopen', 'C-1')).stdout).toBe('C-1 is now open, with 2 findings.\n');
    expect(rig.statuses()).toBe('open: dismissed open open');
    expect(allFindings(rig, { statuses: ['open'] })).toHaveLength(2);
    expect(previewDigest(rig.context, undefined).needAction.total).toBe(1);
  });

  test('stays open when a person is erased, a finding is pruned, or one is triaged', async () => {
    const rig = await startWith('a');
    rig.clock.advance(300 * DAY);
    plant(rig, leak('b'), leak('c'), leak('d'));
    rig.decide(1, 'resolved');
    rig.decide(1, 'open');

    await rig.cli('purge', '--subject', 'b@example.com', '--yes');
    rig.clock.advance(rig.context.settings.retentionMs - DAY);
    await rig.app.monitor.prune();
    rig.setFinding(0, 'resolved');
    expect(rig.statuses()).toBe('open: resolved open');
  });

  test('takes back the marks that closed it, if it would have nothing to do', async () => {
    const rig = await startWith('a', 'b');
    rig.setFinding(0, 'dismissed');
    rig.setFinding(1, 'resolved');
    expect(rig.statuses()).toBe('resolved: dismissed resolved');
    const done = rig.decide(1, 'open');
    expect(rig.statuses()).toBe('open: dismissed open');
    undo(rig.context, ANALYST, done);
    expect(rig.statuses()).toBe('resolved: dismissed resolved');
  });

  test('by one finding has only that to do', async () => {
    const rig = await startWith('a', 'b');
    rig.decide(1, 'dismissed');
    rig.setFinding(1, 'open');
    expect(rig.statuses()).toBe('open: dismissed open');
    rig.decide(1, 'resolved');
    plant(rig, leak('c'));
    expect(rig.statuses()).toBe('open: dismissed resolved open');
  });

  test('by growing has only the new findings to do, also after it is closed and reopened again', async () => {
    const rig = await startWith('a');
    rig.decide(1, 'dismissed', 'A test account');
    plant(rig, leak('b'));
    rig.decide(1, 'resolved', 'Reset');
    rig.decide(1, 'open');
    expect(rig.statuses()).toBe('open: dismissed open');
    expect(triageHistory(rig.context.db, 1)).toMatchObject([{ status: 'dismissed', note: 'A test account' }]);
  });

  test('keeps its deadline when a finding of the same severity joins', async () => {
    const rig = await startCaseRig({ deadlines: { critical: '1h' }, channels: { chat: { type: 'slack' } } });
    const login = (url) => ({ log_id: 7, hostname: 'PC-7', username: 'a@example.com', url });
    rig.vendor.data.addStealer('example.com', login('https://vpn.example.com/'));
    await rig.sweep();
    rig.decide(1, 'resolved');
    rig.decide(1, 'open');
    const due = rig.clock.now() + HOUR;

    rig.clock.advance(30 * MINUTE);
    rig.vendor.data.addStealer('example.com', login('https://mail.example.com/'));
    await rig.sweep();
    expect(rig.said().at(-1)).toContain('Update');
    expect(getCase(rig.context.db, 1).dueAt).toBe(due);
  });
});

describe('the mark of an account', () => {
  test('covers its findings so far, and no later one', async () => {
    const rig = await startWith('a', 'b', 'a');
    expect(rig.setAccount('a', 'resolved')).toMatchObject([{ changed: 2, leftOpen: 1 }]);
    plant(rig, leak('a'));
    expect(rig.statuses()).toBe('open: resolved open resolved open');
    rig.setAccount('a', 'open');
    expect(rig.statuses()).toBe('open: open open open open');
  });

  test('goes when the account is erased, and is not made for one that the case lacks', async () => {
    const rig = await startWith('leaver', 'b');
    rig.setAccount('leaver', 'resolved');
    expect(rig.setAccount('stranger', 'resolved')).toMatchObject([{ marks: [] }]);
    await rig.cli('purge', '--subject', 'leaver@example.com', '--yes');
    expect(filesHolding(rig, 'leaver@')).toEqual([]);
  });

  test('stays with a finding whose subject is rewritten', async () => {
    const rig = await startWith('a', 'b');
    const { db } = rig.context;
    rig.setAccount('a', 'resolved');
    db.write(() => rewriteFinding(db, { ...allFindings(rig).at(-1), subject: 'a@[erased]' }));
    expect(rig.statuses()).toBe('open: resolved open');
  });
});

test('an ignored finding does not join an ignored case that a person has reopened', async () => {
  const rig = await startCaseRig();
  plant(rig, { ...leak('a'), ignored: true });
  rig.decide(1, 'open');
  plant(rig, { ...leak('b'), ignored: true });
  expect(allFindings(rig).map(({ status }) => status)).toEqual(['dismissed', 'open']);
});

test('resolving one finding of a dismissed case leaves the others dismissed', async () => {
  const rig = await startWith('a', 'b');
  rig.decide(1, 'dismissed');
  rig.setFinding(0, 'resolved');
  expect(rig.statuses()).toBe('resolved: resolved dismissed');
});

test('a finding that is not news does not join a case that a person has resolved', async () => {
  const rig = await startCaseRig();
  plant(rig, { ...leak('a'), novelty: 'dead' });
  rig.decide(1, 'open');
  rig.decide(1, 'resolved');
  plant(rig, { ...leak('b'), novelty: 'dead' });
  expect(allFindings(rig).map(({ caseId }) => caseId)).toEqual([2, 1]);
});

test('work stalls though a clock that ran ahead dated its last step', async () => {
  const rig = await startCaseRig();
  plant(rig, { ...leak('a'), severity: 'critical' });
  const now = rig.clock.now();
  rig.clock.advance(300 * DAY);
  rig.decide(1, 'acknowledged');
  expect([now, rig.clock.now()].map((time) => countCases(rig.context.db, stalledAt(time)))).toEqual([1, 0]);
});

test('closing a case writes as many rows at any size', async () => {
  const rig = await startWith('a');
  plant(rig, ...Array.from({ length: 500 }, (_, index) => leak(`u${index}`, 'Example Games')));
  plant(rig, leak('a', 'Example Shop'));
  const written = () => rig.context.db.sql('SELECT total_changes()').pluck().get();
  const [small, large] = [1, 2].map((caseId) => {
    const before = written();
    rig.decide(caseId, 'resolved');
    return written() - before;
  });
  expect(large).toBe(small);
});

function expectCountsToAgree(rig) {
  const { db } = rig.context;
  const [findings, cases] = [allFindings(rig), newestCases(db, {}, 10_000)];
  for (const status of STATUSES) {
    const having = findings.filter((one) => one.status === status);
    expect(sumTallies(countedTallies(db, { statuses: [status] }))).toBe(having.length);
    expect(countCases(db, { statuses: [status] })).toBe(cases.filter((one) => one.status === status).length);
    for (const { id } of cases)
      expect(countMembers(db, { caseId: id, statuses: [status] })).toBe(
        having.filter(({ caseId }) => caseId === id).length,
      );
  }
  const opened = casesOpenedByDay(db, '').reduce((sum, { count }) => sum + count, 0);
  expect(opened).toBe(cases.filter(({ history }) => !history).length);
}

test('whatever people do, the counts agree, an undo is exact, and a case is closed only when all of it is', async () => {
  const rig = await startCaseRig();
  const { context } = rig;
  const step = fc.tuple(
    fc.constantFrom('grow', 'case', 'finding', 'account', 'remove'),
    fc.nat(5),
    fc.constantFrom(...STATUSES),
    fc.boolean(),
  );
  const statuses = () => allFindings(rig).map(({ status }) => status);

  const holds = fc.property(fc.array(step, { minLength: 10, maxLength: 20 }), (steps) => {
    for (const [what, pick, status, isUndone] of steps) {
      const findings = allFindings(rig);
      const finding = findings[pick % findings.length];
      if (what === 'grow' || !finding)
        plant(rig, leak(`u${pick % 2}`), { ...leak('x'), severity: pick > 3 ? 'critical' : 'low' });
      else if (what === 'remove') context.db.write(() => removeFromCases(context, [finding.seq]));
      else {
        const { caseId, subject } = finding;
        const target = { case: { caseId }, finding: { finding }, account: { caseId, accounts: [subject] } }[
          what
        ];
        const before = statuses();
        const done = triage(context, ANALYST, { targets: [target], status });
        if (what !== 'case') expect(allFindings(rig, { seqs: [finding.seq] })[0].status).toBe(status);
        if (isUndone) undo(context, ANALYST, done);
        if (isUndone) expect(statuses()).toEqual(before);
      }
      expectCountsToAgree(rig);
      for (const { status } of newestCases(context.db, {}, 1))
        expect(statuses().every(isClosed)).toBe(isClosed(status));
    }
    context.db.write(() =>
      removeFromCases(
        context,
        allFindings(rig).map(({ seq }) => seq),
      ),
    );
  });
  fc.assert(holds, { seed: 1, numRuns: 25, endOnFailure: true });
});

describe.each([
  ['1', SCHEMA_1],
  ['10', SCHEMA_10],
])('the upgrade from schema %s', (_, released) => {
  test("keeps each finding's status and notes, and counts them right", async () => {
    const rig = await released.startRig();
    const statuses = allFindings(rig).map(({ seq, status }) => ({ seq, status }));
    expect(statuses).toEqual(released.rows('SELECT seq, status FROM findings ORDER BY seq DESC'));
    for (const { finding, at, note } of released.rows(
      "SELECT * FROM triage WHERE note NOT LIKE '%Glued%' AND note NOT LIKE 'jdoe%'",
    ))
      expect(triageHistory(rig.context.db, finding)).toContainEqual(expect.objectContaining({ at, note }));
    expectCountsToAgree(rig);
  });
});

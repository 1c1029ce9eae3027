import { describe, expect, it } from 'vitest';
import { auditCases, auditMail, auditWebhook } from './audit.ts';
import { auditActions } from './audit-actions.ts';

const CLEAN = { lost: 0, repeated: 0, unexpected: 0 };
const WITHIN_RAILS = { unsettled: 0, outsideRails: 0, lost: 0, repeated: 0 };

describe('the audit', () => {
  const planted = ['a', 'b', 'c'];
  const body = (id, ...subjects) => ({
    id,
    content: JSON.stringify({ data: { findings: subjects.map((subject) => ({ subject })) } }),
  });
  const mail = (id, findings, reference) => ({
    id,
    content: `HIGH · Breach of Example · ${findings} accounts at example.com\n• ${reference}@example.com: hashed\nC-1 · acme`,
  });

  it.each([
    ['a message resent unchanged', [body(1, 'a', 'b'), body(1, 'a', 'b'), body(2, 'c')], { resent: 1 }],
    ['a loss', [body(1, 'a', 'b')], { lost: 1 }],
    ['a repeat under a new id', [body(1, 'a', 'b'), body(2, 'b', 'c')], { repeated: 1 }],
    ['new content under an old id', [body(1, 'a', 'b', 'c'), body(1, 'c', 'b', 'a')], { repeated: 1 }],
    ['an alert for history', [body(1, 'a', 'b', 'c', 'old')], { unexpected: 1 }],
  ])('of the webhook counts %s', (_, arrivals, expected) => {
    expect(auditWebhook(planted, arrivals)).toMatchObject({ ...CLEAN, ...expected });
  });

  const opened = { seq: 1, caseId: 1, type: 'opened', note: null };
  const noted = { seq: 2, caseId: 1, type: 'noted', note: 'Note 0' };
  const overdue = (seq) => ({ seq, caseId: 1, type: 'overdue', note: null });
  const infection = { id: 1, kind: 'stealer', key: 'a' };
  it.each([
    ['nothing in a sound record', {}, [2], {}],
    ['a finding without a case', { casesOfFindings: [1, 2] }, [2], { lost: 1 }],
    [
      'a doubled case',
      { cases: [infection, { ...infection, id: 2 }], casesOfFindings: [1, 2] },
      [2],
      { repeated: 1, lost: 1 },
    ],
    ['a lost note', { events: [opened] }, [], { lost: 1 }],
    [
      'a case that is overdue twice',
      { events: [opened, noted, overdue(3), overdue(4)] },
      [2, 3, 4],
      { repeated: 1 },
    ],
    ['an update that was not sent', {}, [], { lost: 1 }],
    ['an update under a second id', {}, [2, 2], { repeated: 1 }],
  ])('of cases counts %s', (_, changes, sent, expected) => {
    const record = { cases: [infection], casesOfFindings: [1], events: [opened, noted], ...changes };
    const arrivals = sent.map((seq, id) => ({ id, content: JSON.stringify({ data: { event: { seq } } }) }));
    expect(auditCases(record, ['Note 0'], arrivals)).toMatchObject({ ...CLEAN, ...expected });
  });

  it.each([
    ['a mail resent unchanged', [mail(1, 3, 'a'), mail(1, 3, 'a')], { resent: 1 }],
    ['a loss', [mail(1, 2, 'a')], { lost: 1 }],
    ['a repeat under a new id', [mail(1, 3, 'a'), mail(2, 2, 'b')], { repeated: 2 }],
    ['a repeat that hides a loss', [mail(1, 2, 'a'), mail(2, 1, 'a')], { repeated: 1 }],
    ['new content under an old id', [mail(1, 3, 'a'), mail(1, 3, 'b')], { repeated: 1 }],
  ])('of the mail counts %s', (_, arrivals, expected) => {
    expect(auditMail(planted, arrivals)).toMatchObject({ ...CLEAN, ...expected });
  });

  const account = (username, traits = {}) => ({
    username,
    domain: 'example.com',
    isCritical: true,
    isExcepted: false,
    ...traits,
  });
  const action = (username, traits = {}) => ({
    username,
    state: 'done',
    reason: null,
    sends: 1,
    event: 1,
    ...traits,
  });
  const change = (login, traits = {}) => ({
    login,
    action: 'revoke-sessions',
    domain: 'example.com',
    at: 0,
    ...traits,
  });
  const contained = (...seqs) => seqs.map((seq) => ({ seq, type: 'contained' }));
  it.each([
    ['nothing in a sound record', {}, {}],
    [
      'a call that was sent again',
      { actions: [action('a', { sends: 2 })], changes: [change('a'), change('a')] },
      { resent: 1 },
    ],
    ['a call that no action accounts for', { changes: [change('a'), change('a')] }, { repeated: 1 }],
    [
      'a second action',
      { actions: [action('a'), action('a', { event: 2 })], events: contained(1, 2) },
      { repeated: 1 },
    ],
    ['a second event', { events: contained(1, 2) }, { repeated: 1 }],
    ['an outcome without an event', { events: [] }, { lost: 1 }],
    ['a claim that the directory does not bear out', { changes: [] }, { lost: 1 }],
    ['an infection without an action', { actions: [], events: [], changes: [] }, { lost: 1 }],
    [
      'a limit that was not reached',
      { actions: [action('a', { state: 'refused', reason: 'the limit of 1', sends: 0 })], changes: [] },
      { lost: 1 },
    ],
    [
      'an action in flight',
      { actions: [action('a', { state: 'sent', event: null })], events: [] },
      { unsettled: 1 },
    ],
    [
      'a call to the wrong directory',
      { changes: [change('a', { domain: 'example.org' })] },
      { outsideRails: 1 },
    ],
    ['a reset', { changes: [change('a', { action: 'require-reset' })] }, { outsideRails: 1 }],
    ['an excepted account', { infections: [account('a', { isExcepted: true })] }, { outsideRails: 1 }],
    [
      'an infection that is not critical',
      { infections: [account('a', { isCritical: false })] },
      { outsideRails: 2 },
    ],
    [
      'one account too many',
      {
        infections: [account('a'), account('b')],
        actions: [action('a'), action('b', { event: 2 })],
        events: contained(1, 2),
        changes: [change('a'), change('b')],
      },
      { outsideRails: 1 },
    ],
  ])('of actions counts %s', (_, { infections = [account('a')], ...changes }, expected) => {
    const record = { actions: [action('a')], events: contained(1), changes: [change('a')], ...changes };
    expect(auditActions(infections, 1, record)).toMatchObject({ ...WITHIN_RAILS, ...expected });
  });
});

import { describe, expect, it } from 'vitest';
import { fit } from '../../../src/alerts/cards/fit.ts';
import { renderText } from '../../../src/alerts/cards/text.ts';
import { DAY, HOUR } from '../../../src/base/time.ts';
import { KINDS, traitsOf } from '../../../src/findings/kinds/kinds.ts';
import {
  alert,
  baseline,
  busyDigest,
  contentOf,
  digestCases,
  dump,
  finding,
  group,
  health,
  infection,
  NOW,
  quietDigest,
  times,
} from './notices.ts';

const plain = (content) => renderText(content, { color: false });
const textOf = (notice) => plain(contentOf(notice, NOW));
const subjectOf = (notice) => contentOf(notice, NOW).subject;

describe('an alert', () => {
  const accounts = {
    total: 2,
    machine: 'read',
    sessions: { ended: 1, underWay: 0 },
    shown: [
      {
        username: 'a.user@example.com',
        hosts: ['login.microsoftonline.com', 'login.xero.com', 'app.hubspot.com'],
        state: 'exposed',
        isUnchanged: true,
        sessions: { state: 'done', reason: null },
      },
      { username: 'CORP\\svc-backup', hosts: ['files.example.com'], state: 'exposed' },
    ],
  };
  const ofAcme = { ...infection.case, id: 12, organisationName: 'Acme Ltd', dueAt: NOW + HOUR };
  const stepsOf = (one) => /^Do now: (.*)/m.exec(textOf(alert([one])))?.[1];

  it('says what happened, to whom and what to do, and stops', () => {
    expect(textOf(alert([{ ...infection, case: ofAcme, accounts, link: undefined }])).split('\n')).toEqual([
      'CRITICAL · Infostealer on FIN-LAPTOP-07 · a.user@example.com',
      'Stolen 3 days ago. The password has not changed since.',
      '• a.user@example.com: Microsoft 365, Xero, HubSpot · sessions ended',
      '• CORP\\svc-backup: files.example.com',
      'Do now: isolate the machine, revoke sessions, then reset the passwords from a clean device.',
      'C-12 · Acme Ltd · due in 1h',
      '',
    ]);
  });

  it.each([...KINDS.map((kind) => [kind, group([finding(kind)])]), ['dump', dump]])(
    'fits a phone: %s',
    (_name, one) => {
      const text = textOf(alert([{ ...one, link: undefined }])).trimEnd();
      expect(text.split('\n').length).toBeLessThanOrEqual(one === dump ? 8 : 6);
      expect(text.length).toBeLessThan(400);
    },
  );

  it('lists no step that is done, or that its reader cannot take', () => {
    const [ended] = accounts.shown;
    const alone = (account) => ({ ...infection, accounts: { total: 1, shown: [{ ...ended, ...account }] } });
    expect(stepsOf(alone({}))).toBe('isolate the machine, then reset the passwords from a clean device.');
    expect(stepsOf(alone({ state: 'gone', sessions: undefined }))).toBe('isolate the machine.');
    expect(stepsOf(group([finding('stealer', {}, { label: 'CFO', companyLogin: false })]))).toMatch(
      /^have its owner clean/,
    );
    expect(stepsOf(group([finding('breach', {}, { password: 'none' })]))).toBe('warn of phishing.');
    expect(stepsOf({ ...infection, case: { ...ofAcme, status: 'resolved' } })).toBeUndefined();
  });

  it('sums up a dump by its accounts, and says when it is only a part of its case', () => {
    const text = textOf(alert([dump]));
    expect(text).toMatch(/1,200 accounts at example.com\n340 of these accounts were never seen before/);
    expect(text).toContain('and 1,197 more');
    expect(textOf(alert([{ ...dump, count: 19 }]))).toContain(
      "This is 19 of the case's 40,000 combolist logins.",
    );
  });

  it('adds a reason that it has not given in other words, and names its account unless all have it', () => {
    const raised = (subject) => finding('combolist', { subject, reasons: ['Raised: a privileged account'] });
    const second = (findings) => textOf(alert([group(findings)])).split('\n')[1];
    expect(second([raised('a@example.com'), raised('b@example.com')])).toBe('Raised: a privileged account.');
    expect(second([raised('a@example.com'), finding('combolist')])).toBe(
      'For a@example.com: Raised: a privileged account.',
    );
  });

  it('gives a ticket the facts that others find on the case', () => {
    expect(textOf(alert([infection]))).not.toMatch(/4091|setup/);
    const ticket = alert([infection], { ticket: { follows: null } });
    expect(textOf(ticket)).toContain('Log ID: 4091');
    expect(subjectOf(ticket)).toBe('[C-1] a.user@example[.]com · example[.]com');
  });

  it.each([
    ['VPN.example.com', 'VPN.example.com'],
    ['example.com.evil.example', 'example[.]com[.]evil[.]example'],
    ["a.o'neil+shop@example.com", "a.o'neil+shop@example.com"],
    ['notexample.com', 'notexample[.]com'],
    ['example.com@evil.example', 'example.com@evil[.]example'],
    ['a.example.com/r?to=evil%2eexample', 'a[.]example[.]com/r?to=evil%2eexample'],
    ['evil.example。example.com:1@x.y', 'evil[.]example[.]example[.]com:1@x[.]y'],
  ])('writes the machine %s as %s', (hostname, written) => {
    expect(subjectOf(alert([group([finding('stealer', {}, { hostname })])]))).toContain(` on ${written} ·`);
  });

  it('leads with the worst of several groups, and says when it was folded', () => {
    const notice = alert([infection, dump], { omitted: { groups: 3, findings: 6 }, folded: true });
    expect(subjectOf(notice)).toMatch(/^CRITICAL · Infostealer on .* · plus 4 more alerts$/);
    expect(textOf(notice)).toMatch(/^CRITICAL · 5 alerts with 40,020 new findings\n.*folded/);
    expect(textOf(notice)).toContain('Not shown: 3 more cases with 6 findings');
  });

  it.each([
    [
      group([finding('stealer', {}, { hostname: undefined })], { subjects: 3 }),
      'Infostealer on an unnamed machine · a.user@example[.]com and 2 other accounts',
    ],
    [group([finding('combolist')]), 'Login in a combolist · user17@example[.]com'],
    [
      group([finding('breach')], { count: 120, subjects: 120 }),
      'Breach of Example Forum · 120 accounts at example[.]com',
    ],
    [
      group([finding('lookalike', {}, { gainedAddress: true })]),
      'Lookalike of example[.]com now has an IP address · xn--exmple-cua[.]test',
    ],
    [group([finding('post', { subject: 'T' })]), 'example[.]com named as the victim in a threat post · T'],
    [
      group([finding('post', { subject: 'T' }, { match: 'text' })], { count: 2, subjects: 2 }),
      'example[.]com mentioned in a threat post · T and 1 other post',
    ],
    [group([finding('news', { subject: 'T' })]), 'example[.]com in the news · T'],
  ])('has a headline that stands alone (%#)', (one, headline) => {
    expect(traitsOf(one.kind).headline({ ...one, lead: one.findings[0] })).toBe(headline);
  });

  it.each([
    [NOW - 8 * 3_600_000, '4 Jan (yesterday)'],
    [NOW - 100 * DAY, '27 Sep 2026 (3 months ago)'],
    [NOW - 1200 * DAY, '23 Sep 2023 (3 years ago)'],
    [NOW + 2 * DAY, '7 Jan (in the future)'],
    [null, undefined],
  ])('dates %s as %s', (occurredAt, words) => {
    expect(
      traitsOf('combolist')
        .facts(finding('combolist', { occurredAt }), NOW)
        .find(({ label }) => label === 'Dated')?.value,
    ).toBe(words);
  });
});

describe('a digest', () => {
  const { coverage } = quietDigest();
  const gap = {
    source: 'stealer',
    domains: ['example.org'],
    reason: 'the key was refused',
    checkedAt: NOW - DAY,
  };
  const nothingOpen = { needAction: { total: 0, groups: [] }, cases: digestCases({ medium: 3 }) };

  it.each([
    [busyDigest(), '2 need action, coverage OK'],
    [
      quietDigest({ needAction: { total: 1, groups: [dump] }, coverage: { ...coverage, gaps: [gap] } }),
      '1 needs action, 1 coverage gap',
    ],
    [busyDigest(nothingOpen), '3 new, nothing needs action, coverage OK'],
    [quietDigest({ cases: digestCases({}, 4) }), '4 cases from history need action, coverage OK'],
    [quietDigest(), 'All clear, coverage OK'],
    [quietDigest({ coverage: { ...coverage, gaps: [gap, gap] } }), 'Nothing new, but 2 coverage gaps'],
    [quietDigest({ coverage: { ...coverage, checkedAt: null } }), 'Nothing new, but nothing checked yet'],
  ])('gives the verdict in its subject (%#)', (digest, subject) => {
    expect(subjectOf(digest)).toBe(subject);
    expect(/all clear/i.test(textOf(digest))).toBe(subject.startsWith('All clear'));
  });

  it('is two lines on a quiet day, and hides nothing in them', () => {
    const digest = quietDigest({
      coverage: { ...coverage, off: ['feed'] },
      counted: { repeats: 0, otherLow: 0, ignored: 2, history: 120 },
      operations: { credits: [], undelivered: 1 },
    });
    const [first, second, ...rest] = textOf(digest).trimEnd().split('\n');
    expect([first, ...rest]).toEqual(['Daily digest · 5 Jan · Nothing new, but 1 message undelivered']);
    expect(second.split(' · ')).toEqual([
      'Checked example.com and example.org, 5 Jan 07:12 or later',
      'Not in your plan: the threat feed',
      '120 past findings stored',
      '2 findings ignored',
      '1 message undelivered',
    ]);
  });

  it("shows gaps, counts and times on the reader's clock", () => {
    const text = textOf(busyDigest({ timezone: 'Pacific/Honolulu', coverage: { ...coverage, gaps: [gap] } }));
    expect(text).toContain('Daily digest · 4 Jan');
    expect(text).toContain(
      'Not checked: infostealer logs for example.org: the key was refused (last checked 3 Jan 21:00)',
    );
    expect(text).toContain('28 repeats of known logins · 3 low-severity findings · 2 findings ignored');
    expect(text).toContain('412 of 500 daily');
    expect(textOf(busyDigest({ operations: undefined }))).not.toMatch(/credits|undelivered/i);
  });

  it('gives each case one line with its age and owner, also one that is both new and to do', () => {
    expect(textOf(busyDigest()).match(/^C-\d.*?owner/gm)).toEqual([
      'C-1: critical · Infostealer on FIN-LAPTOP-07 · a.user@example.com · example.com · opened 1h ago · no owner',
      'C-3: high · Breach of Example Forum · user4@example.com · example.com · opened 4d ago · no owner',
      expect.stringMatching(/^C-4: medium · 2 lookalikes/),
    ]);
  });

  it('is one screen however much there is, and counts the rest', () => {
    const text = textOf(
      busyDigest({
        groups: times(15, () => ({ ...dump, case: { ...dump.case, id: 99 } })),
        needAction: { total: 300, groups: times(10, () => dump) },
        cases: digestCases({ high: 15 }, 4000),
      }),
    );
    expect(text.match(/^C-/gm)).toHaveLength(7);
    expect(text).toMatch(/To do: 300 cases.*Not shown: 293 to do, 4,000 to do from history, 15 new\./s);
  });
});

it('accounts for every case of an alert at any size', () => {
  const content = contentOf(
    alert(
      times(9, () => dump),
      { omitted: { groups: 3, findings: 3 } },
    ),
    NOW,
  );
  for (let limit = 750; limit < 3000; limit += 250) {
    const text = fit(content, plain, ({ length }) => length <= limit);
    expect(text.length).toBeLessThanOrEqual(limit);
    expect(text.match(/^HIGH · 40/gm).length + Number(/Not shown: (\d+)/.exec(text)[1])).toBe(12);
  }
});

describe('a baseline', () => {
  it('counts by kind, and gives each of the worst cases a line', () => {
    const text = textOf(baseline({ worst: [infection, infection, dump] }));
    expect(text).toContain(
      '212 stolen logins · 40,000 combolist logins · 930 breached accounts · 1 lookalike · 0 threat posts',
    );
    expect(text.match(/^C-/gm)).toHaveLength(3);
  });

  it('does not pass off what it could not read as clean', () => {
    const unread = [
      { source: 'breaches', domains: ['example.com'], reason: 'outside your plan', checkedAt: null },
    ];
    const empty = { domains: ['example.com'], worst: [], unread };
    expect(subjectOf(baseline({ ...empty, counts: { stealer: 0 } }))).toBe(
      'Baseline · No past findings for example.com, with gaps',
    );
    expect(subjectOf(baseline({ ...empty, counts: {} }))).toBe(
      'Baseline · Nothing could be read for example.com',
    );
    expect(textOf(baseline(empty))).toContain('Not read: breaches for example.com: outside your plan');
  });
});

it('says since when a problem has lasted and what to do, until it ends', () => {
  expect(textOf(health('ongoing'))).toMatch(
    /still has a problem.*\nSince: 5 Jan 04:00 UTC \(3h ago\)\n.*\nWhat to do: Check api\.key/,
  );
  expect(textOf(health('ended'))).toMatch(/^leakbell has recovered/);
  expect(textOf(health('ended'))).not.toContain('What to do');
});

it("defangs the hosts in a problem's cause, and not config keys or file names", () => {
  const notice = health('started');
  const detail = 'evil.example and api.key.example failed. Check api.url, /data/leakbell.db and people.csv.';
  expect(textOf({ ...notice, problem: { ...notice.problem, detail } })).toContain(
    'Cause: evil[.]example and api[.]key[.]example failed. Check api.url, /data/leakbell.db and people.csv.',
  );
});

it('marks a test so that nobody acts on it', () => {
  expect(textOf({ type: 'test' })).toMatch(/^TEST.*\n.*Nothing has leaked/);
  expect(textOf({ type: 'test' })).not.toMatch(/CRITICAL|Do now/);
});

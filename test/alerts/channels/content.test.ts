import { describe, expect, it } from 'vitest';
import { fit } from '../../../src/alerts/cards/fit.ts';
import { renderText } from '../../../src/alerts/cards/text.ts';
import { DAY } from '../../../src/base/time.ts';
import { traitsOf } from '../../../src/findings/kinds/kinds.ts';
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
  privateLogin,
  quietDigest,
  times,
} from './notices.ts';

const plain = (content) => renderText(content, { color: false });
const textOf = (notice) => plain(contentOf(notice, NOW));
const subjectOf = (notice) => contentOf(notice, NOW).subject;

describe('an alert', () => {
  it('tells an infection in one card', () => {
    expect(textOf(alert([{ ...infection, link: undefined }])).split('\n')).toEqual([
      'CRITICAL · Infostealer on FIN-LAPTOP-07 · a.user@example[.]com',
      'Why: Login for vpn[.]example[.]com, on a watched domain · Infected or listed within the last 30 days',
      'Infected or listed: 2 Jan (3 days ago) · 203[.]0[.]113[.]7 · antivirus: Defender',
      'Malware: C:\\Users\\a[.]user\\AppData\\Local\\Temp\\setup[.]exe',
      'Log ID: 4091',
      'Private logins: 12',
      'To reset: 1 account',
      '• a.user@example[.]com · login[.]microsoftonline[.]com and vpn[.]example[.]com',
      'Do now: revoke sessions, since a reset alone may not end them · isolate the machine · reset passwords from a clean one',
      'example[.]com · 14 stolen logins · case C-1 · ID 9f2c41d0',
      '',
    ]);
  });

  it('counts the logins of the whole machine, where they are known', () => {
    const context = { companyHosts: ['vpn.example.com', 'wiki.example.com'], otherLogins: 87 };
    expect(textOf(alert([group([finding('stealer', {}, context)])]))).toContain(
      'Private logins: 87\nOther company logins: wiki[.]example[.]com\nTo reset: 1 account\n• a.user@example[.]com · vpn[.]example[.]com\n',
    );
    expect(textOf(alert([group([privateLogin('stealer')])]))).toContain(
      'Private logins: 1\nTo reset: 1 account\n• a.user@example[.]com · at no known company site',
    );
  });

  it('sums up a dump by its accounts', () => {
    const text = textOf(alert([dump]));
    expect(text).toContain('Accounts: 1,200, of which 340 never seen before');
    expect(text.match(/^• /gm)).toHaveLength(10);
    expect(text).toContain('and 39,990 more');
  });

  it("gives a reason as the group's only when every finding is known to have it", () => {
    const why = (one) => textOf(alert([one])).match(/^Why: (.*)/m)[1];
    const other = finding('lookalike', { subject: 'examp1e.test', reasons: ['Registered lately'] });
    const alike = times(2, () => finding('lookalike'));
    const added = (findings, changes = {}) =>
      group(findings, { case: { ...group(findings).case, count: 99 }, ...changes });
    expect(why(added(alike))).toBe('It has an address');
    expect(why(added([other, ...alike]))).toBe('For examp1e[.]test: Registered lately');
    expect(why(added(alike, { count: 40, subjects: 40 }))).toBe(
      'For xn--exmple-cua[.]test: It has an address',
    );
  });

  it.each([1, 2])('gives both spellings and the registration of %i lookalikes', (length) => {
    const text = textOf(alert([group(times(length, () => finding('lookalike')))]));
    for (const fact of [
      'xn--exmple-cua[.]test',
      'exämple[.]test',
      '20 Nov 2026',
      'Example Registrar',
      '198[.]51[.]100[.]23',
      'ns1[.]parking',
    ]) {
      expect(text).toContain(fact);
    }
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
  const nothingOpen = { needAction: { total: 0, groups: [] } };

  it.each([
    [busyDigest(), '2 need action, coverage OK'],
    [
      quietDigest({ needAction: { total: 1, groups: [dump] }, coverage: { ...coverage, gaps: [gap] } }),
      '1 needs action, 1 coverage gap',
    ],
    [busyDigest(nothingOpen), '3 new, nothing needs action, coverage OK'],
    [quietDigest(), 'All clear, coverage OK'],
    [quietDigest({ coverage: { ...coverage, gaps: [gap, gap] } }), 'Nothing new, but 2 coverage gaps'],
    [quietDigest({ coverage: { ...coverage, checkedAt: null } }), 'Nothing new, but nothing checked yet'],
  ])('gives the verdict in its subject (%#)', (digest, subject) => {
    expect(subjectOf(digest)).toBe(subject);
    expect(/all clear/i.test(textOf(digest))).toBe(subject.startsWith('All clear'));
  });

  it('is two lines on a quiet day, and hides nothing in them', () => {
    const digest = quietDigest({
      coverage: { ...coverage, gaps: [gap], off: ['feed'] },
      counted: { repeats: 0, otherLow: 0, ignored: 2, history: 120 },
      cases: digestCases({}, 4),
      operations: { credits: [], undelivered: 1 },
    });
    const [first, second, ...rest] = textOf(digest).trimEnd().split('\n');
    expect([first, ...rest]).toEqual(['Daily digest · 5 Jan · Nothing new, but 1 coverage gap']);
    expect(second.split(' · ')).toEqual([
      'Not checked: infostealer logs for example[.]org: the key was refused',
      'Checked the rest, 5 Jan 07:12 or later',
      'Not in your plan: the threat feed',
      '120 past findings stored',
      '2 findings ignored',
      '4 critical or high cases from the baseline are still open',
      '1 message undelivered',
    ]);
  });

  it("shows gaps, counts and times on the reader's clock", () => {
    const text = textOf(busyDigest({ timezone: 'Pacific/Honolulu', coverage: { ...coverage, gaps: [gap] } }));
    expect(text).toContain('Daily digest · 4 Jan');
    expect(text).toContain(
      'Gap: infostealer logs for example[.]org: the key was refused (last checked 3 Jan 21:00)',
    );
    expect(text).toContain('open for 4 days');
    expect(text).toMatch(/^To do: 2 cases$.*^New: 3 cases$/ms);
    expect(text).toContain('Not listed: 28 repeats of known logins · 3 low-severity findings · 2 ignored');
    expect(text).toContain('412 of 500 daily');
    expect(textOf(busyDigest({ operations: undefined }))).not.toMatch(/credits|undelivered/i);
  });

  it('lists a group once when it is new and needs action, with its details', () => {
    const text = textOf(busyDigest());
    expect(text.match(/Infostealer on FIN-LAPTOP-07/g)).toHaveLength(1);
    expect(text).toMatch(/To do: 2 cases.*Log ID: 4091.*New: 3 cases/s);
  });

  it('still names a milder new finding of a group that needed action before', () => {
    const old = finding('lookalike', { subject: 'old.test', severity: 'high', firstSeenAt: NOW - 4 * DAY });
    const groups = [group([finding('lookalike', { subject: 'new.test' })])];
    expect(textOf(busyDigest({ groups, needAction: { total: 1, groups: [group([old])] } }))).toMatch(
      /^HIGH · .*old\[\.\]test\nNew: MEDIUM · .*new\[\.\]test$/m,
    );
  });

  it('accounts for every group at any size', () => {
    const content = contentOf(
      busyDigest({
        groups: times(9, () => ({ ...dump, case: { ...dump.case, id: 99 } })),
        needAction: { total: 12, groups: times(7, () => dump) },
      }),
      NOW,
    );
    for (let limit = 1250; limit < 7000; limit += 250) {
      const text = fit(content, plain, ({ length }) => length <= limit);
      const counted = [...text.matchAll(/Not shown: (\d+)/g)].reduce(
        (sum, [, groups]) => sum + Number(groups),
        0,
      );
      expect(text.length).toBeLessThanOrEqual(limit);
      expect(text.match(/^HIGH/gm).length + counted).toBe(21);
    }
  });
});

describe('a baseline', () => {
  it('counts by kind and gives the steps for each kind once', () => {
    const text = textOf(baseline({ worst: [infection, infection, dump] }));
    expect(text).toContain(
      '212 stolen logins · 40,000 combolist logins · 930 breached accounts · 1 lookalike · 0 threat posts',
    );
    expect(text.match(/^Do now/gm)).toHaveLength(2);
  });

  it('does not pass off what it could not read as clean', () => {
    const unread = [
      { source: 'breaches', domains: ['example.com'], reason: 'outside your plan', checkedAt: null },
    ];
    const empty = { domains: ['example.com'], worst: [], unread };
    expect(subjectOf(baseline({ ...empty, counts: { stealer: 0 } }))).toBe(
      'Baseline · No past findings for example[.]com, with gaps',
    );
    expect(subjectOf(baseline({ ...empty, counts: {} }))).toBe(
      'Baseline · Nothing could be read for example[.]com',
    );
    expect(textOf(baseline(empty))).toContain('Not read: breaches for example[.]com: outside your plan');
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

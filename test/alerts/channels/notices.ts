import type { CaseEntry } from '../../../src/alerts/case-entry.ts';
import type { Message } from '../../../src/alerts/channels/channel.ts';
import type { Notice } from '../../../src/alerts/notice.ts';
import type { AlertNotice } from '../../../src/alerts/notices/alert.ts';
import { NOTICE_TYPES } from '../../../src/app/notices.ts';
import { DAY, HOUR, MINUTE, utcDay } from '../../../src/base/time.ts';
import type { TaggedFinding } from '../../../src/findings/finding.ts';
import { KINDS, type Kind } from '../../../src/findings/kinds/kinds.ts';
import type { HealthNotice } from '../../../src/health/notice.ts';
import type { BaselineNotice } from '../../../src/polling/baseline/notice.ts';
import type { DigestNotice } from '../../../src/reports/digest/compose.ts';

export const NOW = Date.parse('2027-01-05T07:00:00Z');
export const LINK = 'https://leakbell.example.com/findings/9f2c41d07ab35e68';
export const PRIVATE_SITE = 'dating.example.net';

const SAMPLES = {
  stealer: {
    subject: 'a.user@example.com',
    severity: 'critical',
    reasons: ['Login for vpn.example.com, on a watched domain', 'Infected or listed within the last 30 days'],
    details: {
      url: 'https://vpn.example.com/',
      site: 'vpn.example.com',
      companyLogin: true,
      password: 'plaintext',
      logId: 4091,
      hostname: 'FIN-LAPTOP-07',
      ip: '203.0.113.7',
      antivirus: 'Defender',
      malwarePath: 'C:\\Users\\a.user\\AppData\\Local\\Temp\\setup.exe',
    },
  },
  combolist: {
    subject: 'user17@example.com',
    severity: 'high',
    reasons: ['Login for Okta, an identity provider', 'First sighting of this username and site'],
    details: {
      url: 'https://sso.example.com/',
      site: 'sso.example.com',
      companyLogin: true,
      password: 'plaintext',
    },
  },
  breach: {
    subject: 'user4@example.com',
    severity: 'high',
    reasons: ['Plaintext password in a breach within the last year'],
    details: {
      breach: 'Example Forum',
      description: 'A forum lost its user table.',
      dataFields: 'email, password, name',
      password: 'plaintext',
    },
  },
  lookalike: {
    subject: 'xn--exmple-cua.test',
    severity: 'medium',
    reasons: ['It has an address'],
    details: {
      unicode: 'exämple.test',
      addresses: ['198.51.100.23'],
      nameservers: ['ns1.parking.example', 'ns2.parking.example'],
      registeredAt: '2026-11-20T00:00:00Z',
      registrar: 'Example Registrar',
      gainedAddress: false,
    },
  },
  post: {
    subject: 'Example CaseEntry: 40 GB of contracts',
    severity: 'critical',
    reasons: ['The post names example.com as the victim'],
    details: {
      match: 'victim-domain',
      term: 'example.com',
      url: 'http://leaks.example/post/1',
      category: 'Ransomware',
      network: 'tor',
      victim: 'Example CaseEntry',
      actors: 'Sample Gang',
      excerpt: 'The data will be published in five days.',
    },
  },
  news: {
    subject: 'Example CaseEntry looks into an outage',
    severity: 'medium',
    reasons: ['The title mentions "Example CaseEntry"'],
    details: {
      match: 'title',
      term: 'Example CaseEntry',
      url: 'https://news.example/1',
      publisher: 'Example News',
      excerpt: 'Systems were down.',
    },
  },
};

export function finding(kind: Kind, changes: object = {}, details: object = {}): TaggedFinding {
  const common = { id: '9f2c41d07ab35e68', kind, domain: 'example.com', tags: [] };
  const times = { occurredAt: NOW - 3 * DAY, firstSeenAt: NOW - HOUR };
  const sample = SAMPLES[kind];
  return {
    ...common,
    ...times,
    ...sample,
    details: { ...sample.details, ...details },
    ...changes,
  } as TaggedFinding;
}

export function privateLogin(kind: 'stealer' | 'combolist'): TaggedFinding {
  const details = { url: `https://${PRIVATE_SITE}/login`, site: PRIVATE_SITE, companyLogin: false };
  return finding(kind, { reasons: ['Infected or listed within the last 30 days'] }, details);
}

export function group(findings: TaggedFinding[], changes: Partial<CaseEntry> = {}): CaseEntry {
  const { kind, domain, severity, subject, reasons, firstSeenAt } = findings[0] as TaggedFinding;
  const summary = {
    id: KINDS.indexOf(kind) + 1,
    kind,
    organisation: domain,
    domains: [domain],
    title: subject,
    severity,
    reasons,
    count: changes.count ?? findings.length,
    history: false,
    status: 'open' as const,
    owner: null,
    version: 1,
    openedAt: firstSeenAt,
    dueAt: null,
    acknowledgedAt: null,
    closedAt: null,
    link: LINK,
  };
  const subjects = new Set(findings.map(({ subject }) => subject)).size;
  return {
    case: summary,
    kind,
    domain,
    severity,
    count: findings.length,
    subjects,
    newSubjects: 0,
    findings,
    link: LINK,
    ...changes,
  };
}

export const times = <Item>(length: number, make: (index: number) => Item) =>
  Array.from({ length }, (_, index) => make(index));

const microsoft = { site: 'login.microsoftonline.com', url: 'https://login.microsoftonline.com/' };
export const infection = group(
  [finding('stealer', {}, microsoft), finding('stealer'), ...times(8, () => privateLogin('stealer'))],
  { count: 14 },
);

export const dump = group(
  times(10, (index) => finding('combolist', { subject: `user${index}@example.com` })),
  { count: 40_000, subjects: 1200, newSubjects: 340 },
);

export function alert(groups: CaseEntry[], changes: Partial<AlertNotice> = {}): AlertNotice {
  return { type: 'alert', groups, omitted: { groups: 0, findings: 0 }, folded: false, ...changes };
}

export function baseline(changes: Partial<BaselineNotice> = {}): BaselineNotice {
  return {
    type: 'baseline',
    domains: ['example.com', 'example.org'],
    counts: { stealer: 212, combolist: 40_000, breach: 930, lookalike: 1, post: 0 },
    worst: [infection, dump, group([finding('breach')])],
    unread: [],
    ...changes,
  };
}

export function digestCases(fresh = {}, openHistory = 0): DigestNotice['cases'] {
  const none = { total: 0, shown: [] };
  return {
    new: { critical: 0, high: 0, medium: 0, low: 0, ...fresh },
    inProgress: none,
    closed: none,
    openHistory,
  };
}

export function quietDigest(changes: Partial<DigestNotice> = {}): DigestNotice {
  return {
    type: 'digest',
    from: NOW - DAY,
    to: NOW,
    timezone: 'Europe/Berlin',
    coverage: { domains: ['example.com', 'example.org'], checkedAt: NOW - 48 * MINUTE, gaps: [], off: [] },
    counts: { critical: 0, high: 0, medium: 0, low: 0 },
    groups: [],
    omitted: { groups: 0, findings: 0 },
    counted: { repeats: 0, otherLow: 0, ignored: 0, history: 0 },
    needAction: { total: 0, groups: [] },
    cases: digestCases(),
    openHistory: 0,
    trend: times(30, (index) => ({
      day: utcDay(NOW - (29 - index) * DAY),
      count: (index * index * 7) % 11 > 3 ? (index * 13) % 23 : 0,
    })),
    ...changes,
  };
}

export function busyDigest(changes: Partial<DigestNotice> = {}): DigestNotice {
  const lookalikes = [
    finding('lookalike'),
    finding('lookalike', { subject: 'examp1e.test' }, { unicode: undefined }),
  ];
  return quietDigest({
    counts: { critical: 14, high: 0, medium: 2, low: 31 },
    groups: [infection, group(lookalikes)],
    counted: { repeats: 28, otherLow: 3, ignored: 2, history: 0 },
    needAction: { total: 2, groups: [group([finding('breach', { firstSeenAt: NOW - 4 * DAY })]), infection] },
    openHistory: 6,
    cases: digestCases({ critical: 1, medium: 1, low: 1 }, 6),
    operations: {
      credits: [
        { quota: 'daily', remaining: 412, size: 500 },
        { quota: 'feed', remaining: 6, size: 20 },
      ],
      undelivered: 0,
    },
    ...changes,
  });
}

export function health(state: HealthNotice['state'], changes: object = {}): HealthNotice {
  const problem = {
    key: 'api-key',
    title: 'The API key was refused',
    detail: 'Invalid API key',
    advice: 'Check api.key, then run "leakbell check --live".',
    since: NOW - 3 * HOUR,
    domains: [],
  };
  return { type: 'health', state, problem: { ...problem, ...changes } };
}

export function message(notice: Notice, settledRecipients: string[] = []): Message {
  return { id: 'msg-5d1c0e77', createdAt: NOW, notice, settledRecipients };
}

export const contentOf = (notice, createdAt: number) => NOTICE_TYPES[notice.type].content(notice, createdAt);

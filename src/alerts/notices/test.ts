import { dotted } from '../../base/text/phrases.ts';
import { DAY } from '../../base/time.ts';
import type { CaseSummary } from '../../cases/case.ts';
import { publicFinding } from '../../cases/public.ts';
import { titleOf } from '../../cases/summary.ts';
import type { TaggedFinding } from '../../findings/finding.ts';
import { cardOf } from '../cards/card.ts';
import type { Content } from '../cards/model.ts';
import { type NoticeType, PRIORITY } from '../notice.ts';

export interface TestNotice {
  type: 'test';
}

declare module '../notice.ts' {
  interface Notices {
    test: TestNotice;
  }
}

export const testNotice: NoticeType<TestNotice> = {
  priority: () => PRIORITY.summary,
  domains: () => [],
  content: (_notice, createdAt) => testContent(createdAt),
  // Not under `findings`, where a receiver that ignores `type` would take it for real.
  json: (_notice, createdAt) => ({
    message: TEST_EXPLANATION,
    sample: publicFinding(sampleFinding(createdAt)),
  }),
  // Resolved at once, so that nobody is left with an open incident about nothing.
  pages: (_notice, id) => [
    { action: 'trigger', incident: `test-${id}`, severity: 'low', class: 'test' },
    { action: 'resolve', incident: `test-${id}` },
  ],
  erase: (notice) => notice,
};

const TEST_EXPLANATION =
  'Somebody ran "leakbell test-channel". Nothing has leaked, and there is nothing to do.';

function sampleFinding(now: number): TaggedFinding {
  return {
    id: '0000000000000000',
    kind: 'stealer',
    domain: 'example.com',
    tags: [],
    subject: 'a.user@example.com',
    severity: 'critical',
    reasons: ['Login for vpn.example.com, on a watched domain'],
    occurredAt: now - 3 * DAY,
    firstSeenAt: now,
    details: {
      url: 'https://vpn.example.com/',
      site: 'vpn.example.com',
      companyLogin: true,
      password: 'plaintext',
      hostname: 'SAMPLE-LAPTOP',
      ip: '203.0.113.7',
    },
  };
}

function testContent(now: number): Content {
  const finding = sampleFinding(now);
  const { kind, domain, severity, reasons } = finding;
  const summary: CaseSummary = {
    id: 0,
    kind,
    organisation: domain,
    domains: [domain],
    title: titleOf(finding),
    severity,
    reasons,
    count: 1,
    accountCount: 1,
    exposed: 1,
    history: false,
    status: 'open',
    owner: null,
    version: 1,
    openedAt: now,
    dueAt: null,
    acknowledgedAt: null,
    closedAt: null,
    link: null,
  };
  const card = cardOf(
    { case: summary, kind, domain, severity, count: 1, subjects: 1, newSubjects: 1, findings: [finding] },
    now,
  );
  const banner = { tone: 'good', label: 'TEST', title: 'leakbell can reach this channel' } as const;
  return {
    subject: dotted(banner.label, banner.title),
    banner,
    blocks: [
      { type: 'text', text: `${TEST_EXPLANATION} A real alert looks like this made-up one.` },
      {
        type: 'cards',
        // No alarming colour, and no steps or case that somebody might follow up.
        cards: [
          {
            ...card,
            tone: 'neutral',
            label: 'SAMPLE',
            steps: [],
            case: undefined,
            reference: { text: 'No case' },
          },
        ],
        omitted: { groups: 0, findings: 0 },
      },
    ],
  };
}

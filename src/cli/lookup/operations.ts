import type { Operation } from '../../vendor/client/gate.ts';
import { MAX_LEAK_PAGE, PARAMETERS } from '../../vendor/client/parameters.ts';
import { typedDomain } from '../named.ts';
import { checked, type Flags } from './flags.ts';
import { feed, infections, paged, pagedByDomain } from './prepare.ts';
import { onePage } from './read.ts';
import { type Report, report } from './report.ts';
import * as views from './views.ts';

interface Lookup {
  summary: string;
  argument?: string;
  flags: (keyof Flags)[];
  /** What follows the operation's name. */
  example: string;
  /** Throws `UsageError` on bad input. */
  prepare(queries: string[], flags: Flags): Report;
}

const DATES = ['startDate', 'endDate'] as const;
const PAGING = ['limit', 'page', 'all'] as const;

const domain = (typed = '') => typedDomain(typed, 'The query');

/** Last leaks serves the worker's polls; `corporate` lists the same logins. */
export type LookupName = Exclude<Operation, 'last-leaks' | 'consumer' | 'watchlist'>;

export const LOOKUPS: Record<LookupName, Lookup> = {
  corporate: {
    summary: 'stolen logins whose username is an address at a domain',
    argument: '<domain>',
    flags: ['type', 'systemInfo', ...DATES, ...PAGING],
    example: 'example.com --type stealer --all',
    prepare: ([name], { systemInfo, ...flags }) =>
      pagedByDomain(
        PARAMETERS.corporateLeaks,
        (client) => client.corporateLeaks,
        views.leakView,
        (row) => row.username,
        {
          ...flags,
          domain: domain(name),
          includeSystemInfo: systemInfo,
        },
      ),
  },
  'corporate-email': {
    summary: "recent leaks of a domain's addresses; by default, the last week's",
    argument: '<domain>',
    flags: ['systemInfo', ...DATES, 'limit'],
    example: 'example.com --start-date 2026-01-01',
    prepare([name], { systemInfo, ...flags }) {
      const given = { ...flags, query: domain(name), includeSystemInfo: systemInfo };
      const asked = checked(PARAMETERS.corporateEmailLeaks, given);
      const hints = { limit: asked.limit, more: 'raise --limit, or narrow the dates' };
      return report(
        onePage((client) => client.corporateEmailLeaks(asked), hints),
        views.leakView,
      );
    },
  },
  username: {
    summary: 'leaks of one username or address; exact and case-sensitive',
    argument: '<username>',
    flags: ['type', 'systemInfo', ...DATES, ...PAGING],
    example: 'a.user@example.com',
    prepare: ([query], { systemInfo, ...flags }) =>
      paged(PARAMETERS.usernameLeaks, (client) => client.usernameLeaks, views.leakView, MAX_LEAK_PAGE, {
        ...flags,
        query,
        includeSystemInfo: systemInfo,
      }),
  },
  combolist: {
    summary: "one address in combolists, through the vendor's older API",
    argument: '<email>',
    flags: ['limit', 'startId', 'boolean'],
    example: 'a.user@example.com --limit 100',
    prepare([query], flags) {
      const asked = checked(PARAMETERS.combolistLeaks, { ...flags, query });
      const hints = {
        limit: asked.limit,
        more: asked.boolean ? '' : 'raise --limit, or go on with --start-id',
      };
      return report(
        onePage((client) => client.combolistLeaks(asked), hints),
        views.fieldsView,
      );
    },
  },
  computer: {
    summary: 'logins stolen from one machine; the name is case-sensitive',
    argument: '<hostname>',
    flags: [...DATES, ...PAGING],
    example: 'FIN-LAPTOP-07',
    prepare: ([query], flags) =>
      paged(PARAMETERS.computerLeaks, (client) => client.computerLeaks, views.leakView, MAX_LEAK_PAGE, {
        ...flags,
        query,
      }),
  },
  infection: {
    summary: 'whole infections by log id: the machine, and every login taken from it',
    argument: '<log-id...>',
    flags: [],
    example: '4091 4092',
    prepare: infections,
  },
  breaches: {
    summary: "a domain's accounts in third-party breaches",
    argument: '<domain>',
    flags: [...DATES, ...PAGING],
    example: 'example.com --start-date 2025-01-01 --end-date 2025-12-31',
    prepare: ([name], flags) =>
      pagedByDomain(
        PARAMETERS.breaches,
        (client) => client.breaches,
        views.breachView,
        (row) => row.email,
        {
          ...flags,
          domain: domain(name),
        },
      ),
  },
  lookalikes: {
    summary: "lookalikes of one domain on the vendor's watchlist, or of all",
    argument: '[domain]',
    flags: [...PAGING],
    example: 'example.com',
    prepare: ([name], flags) =>
      paged(PARAMETERS.lookalikes, (client) => client.lookalikes, views.lookalikeView, MAX_LEAK_PAGE, {
        ...flags,
        query: name === undefined ? undefined : domain(name),
      }),
  },
  feed: {
    summary: 'leak-site posts, news articles, or counts of posts',
    argument: '[words...]',
    flags: ['search', 'category', 'industry', 'network', 'news', 'taxonomy', ...DATES, ...PAGING],
    example: '--search example.com --category ransomware',
    prepare: feed,
  },
  stats: {
    summary: "a domain's totals, top applications and timelines",
    argument: '<domain>',
    flags: ['metric'],
    example: 'example.com --metric corporate_incident_timeline',
    prepare([name], flags) {
      const asked = checked(PARAMETERS.stats, { ...flags, query: domain(name) });
      const view = asked.metric.endsWith('timeline') ? views.timelineView : views.fieldsView;
      return report(
        onePage((client) => client.stats(asked)),
        view,
      );
    },
  },
  audit: {
    summary: 'the calls made with this key',
    flags: ['page', 'all'],
    example: '--page 2',
    prepare: (_, flags) =>
      paged(PARAMETERS.audit, (client) => client.audit, views.auditView, undefined, flags),
  },
};

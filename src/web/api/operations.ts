import { z } from 'zod';
import { publicAccount } from '../../accounts/account.ts';
import { searchAccounts, searchOf } from '../../accounts/search.ts';
import { isoOrNull, isoSeconds } from '../../base/time.ts';
import { blocklistOf } from '../../cases/blocklist.ts';
import { formatBlocklist } from '../../cases/blocklist-formats.ts';
import type { CaseFilter } from '../../cases/filter.ts';
import { findingsPage } from '../../cases/findings.ts';
import { listedFinding, publicCase, publicEvent } from '../../cases/public.ts';
import { casesPage, eventsPage } from '../../cases/queries.ts';
import { tagsOf } from '../../cases/summary.ts';
import { filterOf } from '../../findings/typed-filter.ts';
import { coverageOf } from '../../health/coverage/current.ts';
import { publicGap, recentGaps } from '../../health/coverage/recent.ts';
import { isHealthy, listsKnownTo, statusOf } from '../../health/status.ts';
import { CASE_OPERATIONS, caseNamed } from './case-operations.ts';
import { type Call, type Operation, operation } from './operation.ts';
import { accountPage, casePage, eventPage, findingPage, workerStatus } from './replies.ts';
import {
  accountsQuery,
  blocklistQuery,
  casesQuery,
  eventsQuery,
  findingsQuery,
  noQuery,
} from './requests.ts';

export const OPERATIONS: Operation[] = [
  operation({
    id: 'listCases',
    method: 'get',
    path: '/cases',
    summary: 'List cases, newest first',
    query: casesQuery,
    reply: casePage,
    async answer(call, query) {
      const { items, next } = await casesPage(
        call.context,
        call.actor,
        filterIn(call, query),
        query.limit,
        query.after,
      );
      return { items: items.map(publicCase), next: next?.toString() ?? null };
    },
  }),
  ...CASE_OPERATIONS,
  operation({
    id: 'listAccounts',
    method: 'get',
    path: '/accounts',
    summary: 'List the accounts that are still exposed, the worst first',
    query: accountsQuery,
    reply: accountPage,
    answer({ context, actor }, { limit, after, ...typed }) {
      const { items, next } = searchAccounts(context, actor, searchOf(context, actor, typed), limit, after);
      return { items: items.map(publicAccount), next };
    },
  }),
  operation({
    id: 'listFindings',
    method: 'get',
    path: '/findings',
    summary: 'List findings, newest first',
    query: findingsQuery,
    reply: findingPage,
    async answer(call, query) {
      const { context, actor } = call;
      const { items, next } = await findingsPage(
        context,
        actor,
        filterIn(call, query),
        query.limit,
        query.after,
      );
      return {
        items: items.map((one) => {
          const listed = listedFinding({ ...one, tags: tagsOf(context.settings, one) });
          return { ...listed, details: { ...listed.details } };
        }),
        next: next?.toString() ?? null,
      };
    },
  }),
  operation({
    id: 'listEvents',
    method: 'get',
    path: '/events',
    summary:
      "Follow events, oldest first. `since`, `until` and `type` are the event's; the other filters are its case's.",
    query: eventsQuery,
    reply: eventPage,
    async answer(call, query) {
      const filter = { ...filterIn(call, query), types: query.type };
      const { items, next } = await eventsPage(call.context, call.actor, filter, query.limit, query.after);
      return { items: items.map(publicEvent), next: String(next) };
    },
  }),
  operation({
    id: 'getBlocklist',
    method: 'get',
    path: '/blocklist',
    summary: 'Get the lookalikes that a person has confirmed, for a firewall, a resolver or Defender',
    query: blocklistQuery,
    reply: z.string(),
    takesBasic: true,
    answer: ({ context, actor }, { format, ...typed }) =>
      formatBlocklist(context, blocklistOf(context, actor, typed).blocked, format),
  }),
  operation({
    id: 'getStatus',
    method: 'get',
    path: '/status',
    summary: 'Get health and coverage',
    query: noQuery,
    reply: workerStatus,
    answer({ context, actor, monitor }) {
      const lists = listsKnownTo(context, actor);
      const status = statusOf(context, actor, monitor.faults.own(), lists);
      const { domains, checkedAt, gaps, off } = coverageOf(
        context,
        actor.scope ?? [...context.settings.domains.keys()],
        lists,
      );
      return {
        healthy: isHealthy(status),
        problems: status.problems.map(({ channel, sources, since, ...problem }) => ({
          ...problem,
          since: isoSeconds(since),
        })),
        coverage: {
          domains,
          checkedAt: isoOrNull(checkedAt),
          gaps: gaps.map((gap) => ({ ...gap, checkedAt: isoOrNull(gap.checkedAt) })),
          off,
          recentGaps: recentGaps(context, actor.scope).map(publicGap),
        },
        cases: status.cases,
        findings: status.findings,
        credits: status.credits,
      };
    },
  }),
];

function filterIn(
  call: Call,
  { case: name, owner, overdue, ...typed }: z.output<typeof casesQuery>,
): CaseFilter {
  const { context, actor } = call;
  return {
    ...filterOf(context, actor, typed),
    ...(name !== undefined && { caseId: caseNamed(call, name).id }),
    owner,
    overdueAt: overdue ? context.clock.now() : undefined,
  };
}

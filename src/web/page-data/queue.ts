import type { Context } from '../../app/context.ts';
import { normalise } from '../../base/text/match.ts';
import { type CaseFilter, IN_PROGRESS, TO_DO } from '../../cases/filter.ts';
import { type CaseCursor, worstCases } from '../../cases/list.ts';
import { asWork } from '../../cases/organisations.ts';
import { type Page, pageOf } from '../../db/slices.ts';
import { NOT_CLOSED } from '../../findings/finding.ts';
import { type Actor, within } from '../../targets/actor.ts';
import { type CaseLine, caseLines } from './case-line.ts';

const ACTIVE: CaseFilter = { statuses: NOT_CLOSED, baseline: false };

/** Every number on a page counts one of these, so that it agrees with the list that it leads to. */
export const VIEWS = {
  active: { label: 'Active', filter: () => ACTIVE },
  action: { label: 'Needs action', filter: () => TO_DO },
  mine: { label: 'Mine', filter: ({ name }) => ({ statuses: NOT_CLOSED, owner: name }) },
  unassigned: { label: 'Unassigned', filter: () => ({ ...ACTIVE, isOwned: false }) },
  progress: { label: 'In progress', filter: () => IN_PROGRESS },
  overdue: { label: 'Overdue', filter: (_, now) => ({ overdueAt: now }) },
  history: { label: 'History', filter: () => ({ statuses: NOT_CLOSED, baseline: true }) },
  all: { label: 'All', filter: () => ({}) },
} satisfies Record<string, { label: string; filter(actor: Actor, now: number): CaseFilter }>;

export type ViewName = keyof typeof VIEWS;
export const VIEW_NAMES = Object.keys(VIEWS) as ViewName[];

/** The cases of a view that the actor may know of, and that also pass `filter`. */
export function inView(context: Context, actor: Actor, name: ViewName, filter: CaseFilter = {}): CaseFilter {
  const view: CaseFilter = VIEWS[name].filter(actor, context.clock.now());
  const common = <Value>(one?: Value[], other?: Value[]) =>
    one && other ? one.filter((value) => other.includes(value)) : (one ?? other);
  const differs = (key: 'baseline' | 'owner') =>
    view[key] !== undefined && normalise(`${filter[key] ?? view[key]}`) !== normalise(`${view[key]}`);
  const both = within(actor, {
    ...filter,
    ...view,
    severities: common(view.severities, filter.severities),
    statuses: differs('baseline') || differs('owner') ? [] : common(view.statuses, filter.statuses),
  });
  return asWork(context, both);
}

/** The worst first, and then the newest. A cursor holds while cases come and go, so triage shifts none off a page. */
export function queuePage(
  context: Context,
  actor: Actor,
  filter: CaseFilter,
  limit: number,
  after?: CaseCursor,
): Page<CaseLine, CaseCursor> {
  const found = worstCases(context.db, asWork(context, within(actor, filter)), 'DESC', limit + 1, after);
  const { items, next } = pageOf(found, limit, ({ severity, id }) => ({ severity, id }));
  return { items: caseLines(context, actor, items), next };
}

import { html } from 'hono/html';
import { checkedPhrase, leftPhrase, loginsPhrase, namePhrase, statePhrase } from '../../accounts/wording.ts';
import { acrossOf, duePhrase } from '../../alerts/cards/cases.ts';
import { day } from '../../base/text/dates.ts';
import { dotted, shown } from '../../base/text/phrases.ts';
import { count } from '../../base/text/wording.ts';
import { caseName, isOverdue } from '../../cases/case.ts';
import type { ShownAccount } from '../../directories/containment/of-account.ts';
import { isClosed, type Severity } from '../../findings/finding.ts';
import { type Kind, traitsOf } from '../../findings/kinds/kinds.ts';
import type { StoredFinding } from '../../findings/row.ts';
import type { CaseLine } from '../page-data/case-line.ts';
import { selectionOf } from '../pages/form.ts';
import { accountPath, casePath, findingPath, type ListQuery } from '../pages/list-query.ts';
import type { Markup } from './layout.ts';
import { badge, kindMark, ownerMark, since, statusMark } from './parts.ts';
import { tick } from './selection.ts';

const LOGINS_SHOWN = 50;

interface Row {
  /** The same in every list, so that a link can lead back to the row. */
  name?: string;
  path: string;
  severity: Severity;
  kind?: Kind;
  checkbox?: Markup;
  title: string;
  detail: string;
  /** A line of its own under the detail. */
  remark?: Markup | false;
  status: Markup;
  owner?: Markup;
  due?: Markup | false;
  isClosed: boolean;
  seenAt: number;
}

export function caseHeadline(one: CaseLine): string {
  return traitsOf(one.kind).headline({ ...one, across: acrossOf(one) });
}

/** @param selected with it, each row has a checkbox */
export function caseRows(
  cases: CaseLine[],
  list: ListQuery | undefined,
  now: number,
  selected?: number[],
): Markup {
  const rows = cases.map((one): Row => {
    const { id, kind, severity, organisation, history } = one;
    const due = duePhrase(one, now);
    return {
      name: caseName(id),
      path: casePath(id, list),
      severity,
      checkbox: selected && tick('case', selectionOf(one), caseName(id), selected.includes(id)),
      kind,
      title: caseHeadline(one),
      detail: dotted(
        caseName(id),
        shown(organisation, 80),
        count(one.count, traitsOf(kind).noun),
        history && 'history',
        leftPhrase(one),
      ),
      status: statusMark(one.status),
      owner: ownerMark(one.owner),
      due: due !== false && html`<span class="${isOverdue(one, now) && 'critical late'}">${due}</span>`,
      isClosed: isClosed(one.status),
      seenAt: one.openedAt,
    };
  });
  return rowList(rows, now);
}

/** @param knownSubject the one that the page is about. Its rows lead with what tells them apart. */
export function findingRows(
  findings: StoredFinding[],
  now: number,
  { knownSubject, list }: { knownSubject?: string; list?: ListQuery },
): Markup {
  const rows = findings.map((finding): Row => {
    const { id, kind, severity, subject, occurredAt, baseline, status } = finding;
    const place = shown(traitsOf(kind).about(finding) ?? '', 80);
    const [title, rest] =
      subject === knownSubject && place ? [place, shown(subject)] : [shown(subject), place];
    return {
      name: id,
      path: findingPath(id, list),
      kind,
      severity,
      title,
      detail: dotted(
        traitsOf(kind).label,
        rest,
        occurredAt !== null && day(occurredAt, now),
        baseline && 'history',
      ),
      status: statusMark(status),
      isClosed: isClosed(status),
      seenAt: finding.firstSeenAt,
    };
  });
  return rowList(rows, now);
}

/** @param selected with it, each row has a checkbox */
export function accountRows(accounts: ShownAccount[], now: number, selected?: string[]): Markup {
  const rows = accounts.map(
    (account): Row => ({
      path: accountPath(account),
      severity: account.severity,
      checkbox:
        selected && tick('account', account.name, namePhrase(account), selected.includes(account.name)),
      title: namePhrase(account),
      detail: dotted(
        shown(account.organisation, 80),
        loginsPhrase(account, LOGINS_SHOWN),
        checkedPhrase(account, now),
      ),
      remark: account.containment !== '' && html`<span class="remark">${account.containment}</span>`,
      status: statusMark(account.state === 'exposed' ? 'open' : 'resolved', statePhrase(account)),
      isClosed: account.state !== 'exposed',
      seenAt: account.lastLeakedAt,
    }),
  );
  return rowList(rows, now);
}

function rowList(rows: Row[], now: number): Markup {
  const items = rows.map(
    (row) => html`
    <li ${row.name && html`id="${row.name}"`} class="${row.isClosed && 'closed'}">
      ${row.checkbox}${badge(row.severity)}
      <a href="${row.path}">${row.kind && kindMark(row.kind)}${row.title || row.name}</a>
      ${row.status}
      <span class="detail soft">${row.detail} ${row.remark}</span>
      ${row.owner}
      <span class="when soft">${row.due}${since(row.seenAt, now)}</span>
    </li>`,
  );
  return html`<ol class="rows">${items}</ol>`;
}

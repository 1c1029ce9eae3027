import { groupBy } from '../base/group-by.ts';
import { dotted } from '../base/text/phrases.ts';
import { capitalised, count, listSome } from '../base/text/wording.ts';
import { utcDay } from '../base/time.ts';
import type { CaseContext } from '../cases/context.ts';
import { directoryPhrase } from '../findings/directory-facts.ts';
import { oneOf } from '../findings/filter.ts';
import type { Status } from '../findings/finding.ts';
import { traitsOf } from '../findings/kinds/kinds.ts';
import type { Reader } from '../targets/actor.ts';
import type { Account } from './account.ts';
import { storedNamesOf } from './names.ts';
import { leaksFor } from './queries.ts';
import type { Leak } from './state.ts';

export interface TimelineEntry {
  at: number;
  type: 'leaked' | 'marked' | 'told' | 'changed' | 'checked';
  caseId: number | null;
  /** It may hold vendor text and people's notes, which are not made inert. */
  text: string;
  actor: string | null;
}

interface Decision {
  at: number;
  caseId: number;
  actor: string | null;
  status: Status | 'reopened';
  note: string | null;
}

const SITES_SHOWN = 10;

/** What happened to one account, oldest first. */
export function timelineOf(context: CaseContext, reader: Reader, account: Account): TimelineEntry[] {
  const { passwordChangedAt, checkedAt, directory, verifiedBy } = account;
  const leaks = leaksFor(context, reader, account);
  const entries = [
    ...[...groupBy(leaks, ({ caseId, kind }) => `${caseId} ${kind}`).values()].map(leaked),
    ...decisionsOn(context, account, leaks),
    ...noticesTo(context, account),
  ];
  const own = { caseId: null, actor: null };
  if (passwordChangedAt !== null)
    entries.push({ ...own, at: passwordChangedAt, type: 'changed', text: 'Password changed' });
  if (checkedAt !== null) {
    const text =
      directory && verifiedBy !== 'people-file'
        ? `Directory: ${directoryPhrase(directory)}`
        : 'Checked in the people file';
    entries.push({ ...own, at: checkedAt, type: 'checked', text });
  }
  return entries.sort((a, b) => a.at - b.at);
}

/** One entry for the leaks in a case, at the date of the latest. */
function leaked(leaks: [Leak, ...Leak[]]): TimelineEntry {
  const [first] = leaks;
  const sitesOf = (isPrivate: boolean) => [
    ...new Set(leaks.filter((leak) => (leak.class === 'private') === isPrivate).map(({ site }) => site)),
  ];
  const [named, unnamed] = [sitesOf(false), sitesOf(true)];
  const text = dotted(
    traitsOf(first.kind).label,
    listSome(named, SITES_SHOWN),
    unnamed.length > 0 && count(unnamed.length, 'private login'),
    `found ${utcDay(first.seenAt)}`,
  );
  const at = leaks.reduce((latest, { datedAt }) => Math.max(latest, datedAt), first.datedAt);
  return { at, type: 'leaked', caseId: first.caseId, text, actor: null };
}

/** The marks of the account and of its findings, and the closing and reopening of its cases. */
function decisionsOn({ db }: CaseContext, account: Account, leaks: Leak[]): TimelineEntry[] {
  const decisions = db
    .sql<Decision>(`
      WITH own AS (
        SELECT DISTINCT at, case_id AS caseId, actor, status, note FROM marks
        WHERE ${oneOf('case_id', 'cases')} AND NOT undone AND (${oneOf('account', 'names')} OR ${oneOf('finding', 'findings')})
      )
      SELECT * FROM own UNION ALL
      SELECT at, case_id, actor, type, note FROM events
      WHERE ${oneOf('case_id', 'cases')} AND type IN ('resolved', 'dismissed', 'reopened') AND finding IS NULL AND account IS NULL
        AND NOT EXISTS (SELECT 1 FROM own WHERE (own.at, own.caseId, own.actor) = (events.at, events.case_id, events.actor))
    `)
    .all({
      cases: JSON.stringify(account.cases),
      names: JSON.stringify(storedNamesOf(db, account)),
      findings: JSON.stringify(leaks.flatMap(({ finding }) => finding ?? [])),
    });
  return decisions.map(({ at, caseId, actor, status, note }) => {
    const word = status === 'open' ? 'reopened' : status;
    return {
      at,
      type: 'marked',
      caseId,
      actor,
      text: dotted(capitalised(word), note),
    };
  });
}

function noticesTo({ db }: CaseContext, { name, label, aliases, cases }: Account): TimelineEntry[] {
  return db
    .sql<Omit<Decision, 'status'>>(`
      SELECT at, case_id AS caseId, actor, note FROM events
      WHERE ${oneOf('case_id', 'cases')} AND type = 'told' AND ${oneOf('account', 'names')}
    `)
    .all({ cases: JSON.stringify(cases), names: JSON.stringify([label ?? name, ...aliases]) })
    .map(({ note, ...event }) => ({ ...event, type: 'told', text: dotted('Told by mail', note) }));
}

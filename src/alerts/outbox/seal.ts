import { caseName } from '../../cases/case.ts';
import { LEAKBELL } from '../../cases/event.ts';
import { eventsOfCase } from '../../cases/history.ts';
import { withMachine } from '../../cases/machines.ts';
import { scopedNote } from '../../cases/scoped-note.ts';
import { tagged } from '../../cases/summary.ts';
import { severityRank } from '../../findings/finding.ts';
import { type CaseEntry, describeCase, omittedOf, type Update } from '../case-entry.ts';
import { type Channel, hearsTeam, isForClient, takesSummaries } from '../channels/channel.ts';
import type { AlertContext } from '../context.ts';
import { type AlertNotice, onlyEntryOf } from '../notices/alert.ts';
import type { UpdatesNotice } from '../notices/changes.ts';
import { logSealed } from './alert-log.ts';
import { type Draft, floodSlot } from './draft.ts';
import { addForPager } from './incidents.ts';
import {
  dueCases,
  dueSummaries,
  removeCaseItems,
  takeWorstFindings,
  type WaitingCase,
  waitingCases,
} from './items.ts';
import { addMessage, newMessageId } from './messages.ts';
import { getSummary, markSummaryTold, type Summary } from './summaries.ts';
import { recordTold, toldOfCase, wasTold } from './told.ts';

// One message is sealed at a time, just before it is sent. Until then a worse item can go first, or items can join a summary.

const FINDINGS_PER_REQUEST = 100;
const CASES_SHOWN = 10;
const EARLIER_NOTES_SHOWN = 3;

type AlertDraft = Exclude<Draft, { takes: 'findings' }>;

/** Turns a draft's items into a message, and answers its id unless nothing was left to say. Call it under the channel's lock. */
export function seal(context: AlertContext, channel: Channel, draft: Draft): string | undefined {
  return context.db.write(() =>
    draft.takes === 'findings' ? sealFindings(context, channel) : sealAlert(context, channel, draft),
  );
}

function sealFindings(context: AlertContext, { name }: Channel): string | undefined {
  const { db, settings } = context;
  const taken = takeWorstFindings(db, name, FINDINGS_PER_REQUEST);
  // The first finding that a channel gets of a case is not always the case's first.
  const firsts = new Map(taken.toReversed().map((one) => [one.caseId, one]));
  const findings = taken.map((one) => {
    const isFirst = () => firsts.get(one.caseId) === one && !wasTold(db, name, one.caseId);
    return { ...tagged(settings, withMachine(context, one, isFirst)), status: one.status };
  });
  if (findings.length === 0) return undefined;
  const id = addMessage(context, name, { type: 'findings', findings });
  recordTold(db, name, taken, id);
  logSealed(db, name, taken, id);
  return id;
}

function sealAlert(context: AlertContext, channel: Channel, draft: AlertDraft): string | undefined {
  const { db, clock } = context;
  const { name, audience } = channel;
  const { waiting, summaries } = contentsOf(context, channel, draft);
  // Nobody is paged for a case that was closed while it waited.
  const [cases, unpaged] =
    audience === 'pager'
      ? [waiting.filter(({ isClosed }) => !isClosed), waiting.filter(({ isClosed }) => isClosed)]
      : [waiting, []];
  const groups = cases.slice(0, CASES_SHOWN).flatMap((one) => alertEntry(context, channel, one) ?? []);
  removeCaseItems(db, name, waiting);
  // Under an id that no message has, so that reports count them as never delivered.
  if (unpaged.length > 0) logSealed(db, name, unpaged, newMessageId());
  const [worst] = groups;
  if (!worst) return undefined;

  const alert = alertOf(draft, cases, groups);
  const { id, incident = null } =
    audience === 'pager'
      ? addForPager(context, channel, alert, cases, draft.takes === 'summary' ? draft.summary : undefined)
      : { id: addForPeople(context, channel, { ...alert, forClient: isForClient(channel) }, worst.case.id) };
  recordTold(
    db,
    name,
    cases.map((one) => ({ ...one, overdue: one.mildest === null })),
    id,
  );
  logSealed(db, name, cases, id);

  const at = clock.now();
  if (draft.takes === 'all' && draft.isFlood) floodSlot(db, name).set({ at });
  for (const summary of summaries)
    markSummaryTold(db, summary.id, { at, severity: worst.severity, incident });
  return id;
}

function contentsOf(
  { db }: AlertContext,
  channel: Channel,
  draft: AlertDraft,
): { waiting: WaitingCase[]; summaries: Summary[] } {
  const { name } = channel;
  const of = (caseIds: number[], summaries: Summary[]) => ({
    waiting: waitingCases(
      db,
      name,
      caseIds,
      summaries.map(({ id }) => id),
    ),
    summaries,
  });
  switch (draft.takes) {
    case 'cases':
      return of(dueCases(db, name, takesSummaries(channel) ? 'open' : 'any', draft.most), []);
    case 'summary':
      return of([], [draft.summary]);
    case 'all': {
      const summaries = dueSummaries(db, name).flatMap((id) => getSummary(db, id) ?? []);
      return of(
        dueCases(db, name, 'any'),
        summaries.filter(({ reason }) => reason !== 'restored'),
      );
    }
  }
}

function alertOf(draft: AlertDraft, cases: WaitingCase[], groups: CaseEntry[]): AlertNotice {
  const reason = draft.takes === 'summary' ? draft.summary.reason : undefined;
  const isMany = draft.takes !== 'cases' && cases.length > 1;
  const closed = cases.filter(({ isClosed }) => isClosed).length;
  const isLate = isMany && (draft.takes === 'all' ? closed > 0 : closed === cases.length);
  return {
    type: 'alert',
    groups,
    omitted: omittedOf(cases.slice(CASES_SHOWN)),
    folded: isLate || (isMany && reason !== 'old'),
    ...(reason === 'old' && { oldDated: true }),
    ...(reason === 'restored' && { restored: true }),
    ...(isLate && { late: { closed } }),
  };
}

/** What an alert says of one case: the findings that wait, or all of them if it is overdue. */
function alertEntry(context: AlertContext, channel: Channel, waiting: WaitingCase): CaseEntry | null {
  const { caseId, mildest, count } = waiting;
  const { name, routing } = channel;
  const entry =
    mildest === null
      ? describeCase(context, routing, { caseId })
      : describeCase(context, routing, { caseId, waitingFor: name }, count);
  return entry && { ...entry, update: updateOf(context, channel, waiting) };
}

function updateOf(
  context: AlertContext,
  channel: Channel,
  { caseId, severity, mildest }: WaitingCase,
): Update | undefined {
  if (mildest === null) return { is: 'overdue' };
  const { db } = context;
  const told = toldOfCase(db, channel.name, caseId);
  const was = told && severityRank(severity) > severityRank(told.severity) ? told.severity : undefined;
  const events = eventsOfCase(db, caseId);
  const isReopened = events.some(
    ({ type, actor, seq }) => type === 'reopened' && actor === LEAKBELL && seq > (told?.event ?? 0),
  );
  if (!isReopened) return told && { is: 'grown', was };
  const notes = hearsTeam(channel)
    ? events.filter(({ type, actor, note }) => note && actor !== LEAKBELL && type !== 'updated')
    : [];
  const shown = notes
    .slice(-EARLIER_NOTES_SHOWN)
    .map((event) => ({ ...event, note: scopedNote(context, channel.routing, event) }));
  return { is: 'reopened', was, notes: shown };
}

/** Answers its id. For a ticket system or a Slack app it goes into the thread of its case, if it has only one. */
export function addForPeople(
  context: AlertContext,
  { name, routing, app }: Channel,
  notice: AlertNotice | UpdatesNotice,
  caseId: number,
): string {
  if (app && notice.type === 'alert' && onlyEntryOf(notice))
    return addMessage(context, name, notice, caseName(caseId));
  if (routing.bundle) return addMessage(context, name, notice);
  const ticket = { follows: toldOfCase(context.db, name, caseId)?.firstMessage ?? null };
  return addMessage(context, name, { ...notice, ticket }, caseName(caseId));
}

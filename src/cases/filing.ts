import { dotted } from '../base/text/phrases.ts';
import { count } from '../base/text/wording.ts';
import { countNewFindings } from '../findings/counts.ts';
import { isClosed, type Severity, type Sighting } from '../findings/finding.ts';
import { traitsOf } from '../findings/kinds/kinds.ts';
import { type Arrival, addUnseen, caseHasAccount, type Filed, lastFindingSeq } from '../findings/seen-set.ts';
import { type Case, withStatus, worse } from './case.ts';
import { recordChange } from './changes.ts';
import type { CaseContext } from './context.ts';
import { LEAKBELL } from './event.ts';
import { addMilestones } from './history.ts';
import {
  type Arrived,
  firstStatus,
  incidentKeyOf,
  isNews,
  joinKeyOf,
  joinPartsOf,
  takesMore,
} from './joining.ts';
import { logWithoutEvent } from './log.ts';
import { keepClosed } from './marks.ts';
import { organisationAt } from './summary.ts';
import { caseWithJoinKey, insertCases, lastCaseId, saveCase } from './table.ts';

/** What one page adds to a case. */
interface Growth {
  /** Null for a case that the page opens. */
  before: Case | null;
  after: Case;
  worst: Severity;
  findings: number;
  newAccounts: number;
  isNews: boolean;
}

/**
 * Stores the sightings that are unseen, each in its case, with the cases' events. Call it inside `write`.
 * Answers their ids, and the findings by what they are.
 * @param arrive sees every finding before its own in the database
 */
export function fileFindings<One extends Sighting>(
  context: CaseContext,
  sightings: One[],
  arrive: (sighting: One) => Arrival,
): { ids: Set<string> } & Record<'news' | 'notNews' | 'ignored' | 'history', Filed<One>[]> {
  const { db, settings, clock } = context;
  const growths = new Map<string, Growth>();
  const ids = new Set<string>();
  const filed: Record<'open' | 'resolved' | 'dismissed' | 'history', Filed<One>[]> = {
    open: [],
    resolved: [],
    dismissed: [],
    history: [],
  };
  let lastId = lastCaseId(db);

  function begin(sighting: One, arrival: Arrival, seq: number): Growth {
    const joinKey = joinKeyOf(sighting, arrival);
    const before = caseToJoin(context, sighting, arrival, joinKey);
    const after =
      before ?? newCase(++lastId, organisationAt(settings, sighting.domain), sighting, seq, arrival, joinKey);
    return { before, after, worst: arrival.severity, findings: 0, newAccounts: 0, isNews: isNews(arrival) };
  }

  const afterSeq = lastFindingSeq(db);
  addUnseen(db, sightings, (sighting, seq) => {
    const arrival = arrive(sighting);
    // Hashing is left to `begin`, since a baseline has a million rows.
    const place = `${organisationAt(settings, sighting.domain)} ${joinPartsOf(sighting, arrival).join('\0')}`;
    let growth = growths.get(place);
    if (!growth) {
      growth = begin(sighting, arrival, seq);
      growths.set(place, growth);
    }
    const { id: caseId, firstSeq } = growth.after;
    growth.worst = worse(growth.worst, arrival.severity);
    growth.findings += 1;
    if (growth.before && growth.isNews && traitsOf(sighting.kind).subjectIs === 'account')
      growth.newAccounts += Number(!caseHasAccount(db, caseId, sighting.subject));
    ids.add(sighting.id);
    filed[arrival.baseline ? 'history' : firstStatus(arrival)].push({
      sighting,
      arrival,
      caseId,
      seq,
      opens: seq === firstSeq,
    });
    return { arrival, caseId };
  });

  const opened: Case[] = [];
  for (const growth of growths.values()) {
    const grown = { ...growth.after, severity: worse(growth.after.severity, growth.worst) };
    if (!growth.before) {
      const one = withStatus(grown, grown.status, settings.deadlines, grown.openedAt);
      one.isSelfResolved = one.status === 'resolved';
      opened.push(one);
    } else if (growth.isNews) recordGrowth(context, growth.before, grown, growth, afterSeq);
    else {
      saveCase(db, { ...grown, version: grown.version + 1 });
      if (grown.history && grown.severity !== growth.before.severity)
        logWithoutEvent(db, grown.id, 'rated', clock.now());
    }
  }
  if (ids.size > 0) {
    insertCases(db, opened);
    addMilestones(
      db,
      'opened',
      opened.map(({ id }) => id),
      clock.now(),
    );
    countNewFindings(
      db,
      afterSeq,
      [...growths.values()].map(({ after }) => after.id),
    );
  }
  return { ids, news: filed.open, notNews: filed.resolved, ignored: filed.dismissed, history: filed.history };
}

/** The case that a sighting belongs in; null if it would open one. */
export function caseToJoin(
  { db, settings }: CaseContext,
  sighting: Sighting,
  arrival: Arrived & Pick<Arrival, 'firstSeenAt'>,
  joinKey = joinKeyOf(sighting, arrival),
): Case | null {
  const organisation = organisationAt(settings, sighting.domain);
  // The first release kept no vendor's id, so the cases made of its findings go by their own ids.
  const last =
    caseWithJoinKey(db, joinKey, organisation) ??
    (sighting.joins &&
      caseWithJoinKey(db, joinKeyOf({ ...sighting, vendorId: sighting.joins }, arrival), organisation));
  if (!last || !takesMore(last, arrival.firstSeenAt)) return null;
  // Only news reopens a case. Any other finding would take on a decision that a person made without seeing it.
  const isAsOpened =
    last.status === firstStatus(arrival) && (last.status !== 'resolved' || last.isSelfResolved);
  return isNews(arrival) || isAsOpened ? last : null;
}

function newCase(
  id: number,
  organisation: string,
  first: Sighting,
  firstSeq: number,
  arrival: Arrival,
  joinKey: string,
): Case {
  const { severity, baseline, firstSeenAt } = arrival;
  return {
    id,
    kind: first.kind,
    organisation,
    firstSeq,
    history: baseline,
    joinKey,
    incidentKey: baseline ? null : incidentKeyOf(first),
    severity,
    status: firstStatus(arrival),
    owner: null,
    version: 1,
    openedAt: firstSeenAt,
    alertedAt: null,
    dueAt: null,
    overdueAt: null,
    acknowledgedAt: null,
    closedAt: null,
    isSelfResolved: false,
    confirmedAt: null,
  };
}

/**
 * A case that was closed, or has got worse, needs a person again.
 * @param heldThrough the last `seq` from before it grew
 */
function recordGrowth(
  context: CaseContext,
  before: Case,
  grown: Case,
  { worst, findings, newAccounts }: Growth,
  heldThrough: number,
): void {
  const at = context.clock.now();
  const [wasClosed, hasRisen] = [isClosed(before.status), grown.severity !== before.severity];
  const note = dotted(
    hasRisen && `Severity rose from ${before.severity} to ${grown.severity}`,
    count(findings, 'new finding'),
    newAccounts > 0 && count(newAccounts, 'new account'),
  );
  if (wasClosed) keepClosed(context.db, before, heldThrough);
  const after =
    wasClosed || hasRisen
      ? withStatus({ ...grown, alertedAt: null }, 'open', context.settings.deadlines, at)
      : grown;
  recordChange(context, after, {
    at,
    actor: LEAKBELL,
    type: wasClosed ? 'reopened' : 'updated',
    note,
    news: worst,
  });
}

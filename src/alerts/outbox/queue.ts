import { HOUR, MINUTE, waitLeft } from '../../base/time.ts';
import type { Case } from '../../cases/case.ts';
import { cellsOf } from '../../cases/list.ts';
import { isNotNews, type Severity, type Sighting, severityRank } from '../../findings/finding.ts';
import { isRecent } from '../../findings/kinds/kind.ts';
import type { StoredFinding } from '../../findings/row.ts';
import type { Filed } from '../../findings/seen-set.ts';
import { mayKnow } from '../../targets/actor.ts';
import { type Channel, takesSummaries } from '../channels/channel.ts';
import type { AlertContext } from '../context.ts';
import { takesAlert, takesNotNews, takesOverdue } from '../routing.ts';
import {
  addItem,
  type Item,
  noWait,
  releaseCriticalItems,
  releaseItems,
  removeFromItems,
  setWait,
  type Wait,
} from './items.ts';
import { type Age, isUpdate, type Summary, saveFirstCases, summaryOfRead } from './summaries.ts';

/** How long an alert waits for the rest of its read at most, so that a dump or a machine becomes one message. */
export const WAITS = { critical: MINUTE, case: 15 * MINUTE, summary: 10 * MINUTE };
/** The least time between a summary and its update, while the read goes on. */
export const UPDATE_INTERVAL = HOUR;
/** How many of a read's old or recent infections are told one by one. One more makes a summary. */
const MOST_TOLD_ALONE = 10;
/** The first checks after a restore count as one read. */
const FIRST_CHECKS = 'first checks after a restore';

/** A stored finding that channels should hear of. `twinOf` is shared by those that one row gave for several domains. */
type News = Filed<Sighting & { twinOf?: string }>;

interface Page {
  /** The name of its read; null if this page is all of it. */
  heldBy: string | null;
  /** The date of its last row. */
  lastDate: number | null | undefined;
  /** By case: how long it waits for its organisation's other domains. */
  waits: Map<number, number>;
  /** It is of a first check since a backup was restored. */
  isRestored?: boolean;
}

/** Gives one page's news to the channels that take it, as items. Call it inside `write`, for every page. */
export function queueAlerts(context: AlertContext, news: News[], page: Page): void {
  const { db, channels, clock } = context;
  if (page.heldBy !== null) releaseCriticalItems(db, page.heldBy);
  const now = clock.now();
  for (const channel of channels) {
    const taken = newsFor(channel, news);
    if (taken.length === 0) continue;
    const waitOf = waitsOn(context, channel, taken, page, now);
    const items = new Map<string, Item>();
    for (const one of taken) {
      const { caseId, seq } = one;
      const [{ domain }, { severity }, wait] = [one.sighting, one.arrival, waitOf(one)];
      const key = [caseId, domain, severity, wait.summary, wait.dueAt].join();
      const item = items.get(key) ?? {
        channel: channel.name,
        caseId,
        domain,
        severity,
        findings: [],
        ...wait,
      };
      items.set(key, item);
      item.findings.push(seq);
    }
    for (const item of items.values()) addItem(db, item);
  }
}

/** For a stored finding that has turned out worse. A webhook has had it, and gets each finding once. */
export function queueRaised({ db, channels, clock }: AlertContext, finding: StoredFinding): void {
  const { seq, caseId, domain, severity } = finding;
  for (const { name, audience, routing } of channels) {
    if (audience === 'machines' || !takesAlert(routing, finding)) continue;
    removeFromItems(db, name, caseId, seq);
    addItem(db, { channel: name, caseId, domain, severity, findings: [seq], ...noWait(clock.now()) });
  }
}

export function isMarkedOverdue({ status, overdueAt }: Case): boolean {
  return status === 'open' && overdueAt !== null;
}

/** Tells a channel that a case is past its deadline, if it asks for that. A webhook gets the event instead. */
export function queueOverdue(
  { db, clock }: AlertContext,
  { name, routing, audience }: Channel,
  one: Case,
): void {
  const { id: caseId, severity } = one;
  if (audience === 'machines' || !takesOverdue(routing, one) || !mayKnow(routing, one.organisation)) return;
  const domain = cellsOf(db, caseId, routing.parts)[0]?.domain;
  if (domain)
    addItem(db, {
      channel: name,
      caseId,
      domain,
      severity,
      findings: [],
      overdue: true,
      ...noWait(clock.now()),
    });
}

/** After a restore, people and pagers get one summary of all that they may have been told already. */
export function waitAfterRestore({ db, clock }: AlertContext, channel: string): (severity: Severity) => Wait {
  const summary = summaryOfRead(db, channel, FIRST_CHECKS, 'restored');
  const now = clock.now();
  return (severity) => waitInSummary(summary, FIRST_CHECKS, severity, now);
}

/** Call it once every list has been checked. */
export function releaseRestoreSummary({ db }: AlertContext): void {
  releaseItems(db, FIRST_CHECKS);
}

/** A row that is about several domains of one case is one finding to people: the worst. */
function newsFor({ routing, audience }: Channel, news: News[]): News[] {
  const taken = news.filter(
    ({ sighting: { domain, kind }, arrival: { severity, novelty } }) =>
      takesAlert(routing, { domain, kind, severity }) &&
      (audience === 'machines' || !isNotNews(novelty) || takesNotNews(routing, kind)),
  );
  if (audience === 'machines') return taken;
  const byRow = new Map<string, News>();
  for (const one of taken) {
    const key = `${one.caseId} ${one.sighting.twinOf ?? one.sighting.id}`;
    const twin = byRow.get(key);
    if (!twin || severityRank(one.arrival.severity) > severityRank(twin.arrival.severity))
      byRow.set(key, one);
  }
  return [...byRow.values()].sort((a, b) => a.seq - b.seq);
}

function ageOf({ sighting }: News, now: number): Age | undefined {
  if (sighting.kind !== 'stealer') return undefined;
  return isRecent(sighting, now) ? 'recent' : 'old';
}

/** How each of a page's findings waits on one channel. It begins a summary if the read has found too many infections. */
function waitsOn(
  context: AlertContext,
  channel: Channel,
  news: News[],
  page: Page,
  now: number,
): (one: News) => Wait {
  const { db } = context;
  const { name, audience } = channel;
  const read = page.heldBy;
  if (audience === 'machines') return () => noWait(now);
  if (!takesSummaries(channel)) return (one) => waitAlone(one, page, false, now);
  if (page.isRestored) {
    const waitOf = waitAfterRestore(context, name);
    return ({ arrival }) => waitOf(arrival.severity);
  }

  function summaryOf(age: Age): Summary | undefined {
    const found = news.filter((one) => ageOf(one, now) === age).map(({ caseId }) => caseId);
    if (found.length === 0) return undefined;
    const before = summaryOfRead(db, name, read, age);
    if (isOverLimit(before)) return before;
    const firstCases = [...new Set([...before.firstCases, ...found])].slice(0, MOST_TOLD_ALONE + 1);
    const summary = { ...before, firstCases };
    saveFirstCases(db, summary.id, firstCases);
    if (age === 'old' && isOverLimit(summary))
      setWait(db, name, before.firstCases, waitInSummary(summary, read, 'critical', now));
    return summary;
  }

  // People get recent infections one by one, up to the flood limit. A pager gets an incident for each of the first ten, and one for the rest.
  const summaries = { old: summaryOf('old'), recent: audience === 'pager' ? summaryOf('recent') : undefined };
  return (one) => {
    const age = ageOf(one, now);
    const summary = age && summaries[age];
    if (!summary) return waitAlone(one, page, false, now);
    const isOfFirstTen = summary.firstCases.slice(0, MOST_TOLD_ALONE).includes(one.caseId);
    if (age === 'old' ? isOverLimit(summary) : !isOfFirstTen)
      return waitInSummary(summary, read, one.arrival.severity, now);
    return waitAlone(one, page, age === 'old' && summary.firstCases.length > 1, now);
  };
}

function isOverLimit({ firstCases }: Summary): boolean {
  return firstCases.length > MOST_TOLD_ALONE;
}

/** @param mayJoinSummary it is one of a few old-dated infections, of which the read may bring many more */
function waitAlone(
  { sighting, caseId, arrival }: News,
  page: Page,
  mayJoinSummary: boolean,
  now: number,
): Wait {
  const forOtherDomains = page.waits.get(caseId);
  if (forOtherDomains !== undefined) return { ...noWait(now), dueAt: now + forOtherDomains };
  const isCritical = arrival.severity === 'critical';
  const mayGoOnNextPage = sighting.occurredAt === page.lastDate;
  if (page.heldBy === null || (isCritical && !mayGoOnNextPage && !mayJoinSummary)) return noWait(now);
  return { ...noWait(now), read: page.heldBy, dueAt: now + (isCritical ? WAITS.critical : WAITS.case) };
}

function waitInSummary(summary: Summary, read: string | null, severity: Severity, now: number): Wait {
  if (read === null) return { ...noWait(now), summary: summary.id };
  const interval =
    summary.told && isUpdate(summary, severity) ? waitLeft(summary.told.at, UPDATE_INTERVAL, now) : 0;
  const dueAt = now + Math.max(WAITS.summary, interval);
  // It counts as undelivered only from then, or a long read would pass for a failing channel.
  return { queuedAt: dueAt, dueAt, read, summary: summary.id };
}

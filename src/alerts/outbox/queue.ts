import { z } from 'zod';
import { MINUTE } from '../../base/time.ts';
import { defineSlot, field } from '../../db/slot.ts';
import type { Severity, Sighting } from '../../findings/finding.ts';
import { SEVERITIES, severityRank } from '../../findings/finding.ts';
import { isRecent } from '../../findings/kinds/kind.ts';
import type { Filed } from '../../findings/seen-set.ts';
import type { SourceSighting } from '../../vendor/sources/source.ts';
import { type Age, batchDueAt, batchKey, MOST_TOLD_ALONE, type ReadTally } from '../batches.ts';
import { type Channel, takesBatches } from '../channels/channel.ts';
import type { AlertContext } from '../context.ts';
import { newMessageId } from '../message-id.ts';
import { takesAlert } from '../routing.ts';
import type { Item } from './items.ts';
import {
  addItem,
  FINDINGS_PER_ITEM,
  moveToBatch,
  readTally,
  releaseCriticalItems,
  saveReadTally,
} from './items.ts';
import { inRestoreSummary } from './restored.ts';

/** By channel: the summaries that it has had lately, by batch. */
export const summariesSlot = defineSlot(
  'summaries',
  field.byKey(z.object({ at: field.amount, severity: z.enum(SEVERITIES) })),
);

/** How long a case waits for the rest of its read at most, so that a dump becomes one message. */
export const LONGEST_HOLD = 15 * MINUTE;
const LONGEST_CRITICAL_HOLD = MINUTE;
/** The holder of items that wait for no read of their own, and so until their time is up. */
const OTHER_DOMAINS = 'other domains';

/** A stored finding that channels should hear of. */
type News = Filed<SourceSighting>;

interface Page {
  /** Its read; null if this page is all of it. */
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
  const { heldBy } = page;
  const now = clock.now();
  const before = (heldBy !== null && readTally(db, heldBy)) || {
    id: newMessageId(),
    old: [],
    recent: [],
  };
  const tally = page.isRestored ? before : withInfections(before, news, now);
  if (heldBy !== null) {
    if (tally !== before) saveReadTally(db, heldBy, tally);
    releaseCriticalItems(db, heldBy, mayBecomeBatch(tally));
  }
  if (news.length === 0) return;

  for (const channel of channels) {
    const { name } = channel;
    const told = summariesSlot(db, name).get();
    // An item of a batch counts as waiting from when it is due, or a long read would pass for a failing channel.
    const inBatch = (batch: string, severity: Severity) => {
      const until = heldBy === null ? now : batchDueAt(severity, told[batch], now);
      return { batch, queuedAt: until, hold: heldBy === null ? null : { by: heldBy, until } };
    };
    const waitOf = (one: News) => {
      const { severity } = one.arrival;
      if (page.isRestored && takesBatches(channel)) return inRestoreSummary(context, name, severity);
      const batch = batchOf(one, tally, channel, now);
      return batch ? inBatch(batch, severity) : { batch, queuedAt: now, hold: holdOf(one, tally, page, now) };
    };
    if (takesBatches(channel) && isOver(tally.old) && !isOver(before.old)) {
      moveToBatch(db, name, before.old, inBatch(batchKey(tally, 'old'), 'critical'));
    }
    const items = new Map<string, Item>();
    for (const one of newsFor(channel, news)) {
      const { caseId, seq } = one;
      const [{ domain }, { severity }] = [one.sighting, one.arrival];
      const wait = waitOf(one);
      const key = [caseId, domain, severity, wait.batch, wait.hold?.until].join();
      const item = items.get(key) ?? { channel: name, caseId, domain, severity, findings: [], ...wait };
      items.set(key, item);
      if (item.findings.push(seq) < FINDINGS_PER_ITEM) continue;
      addItem(db, item);
      items.delete(key);
    }
    for (const item of items.values()) addItem(db, item);
  }
}

/** A row that is about several domains of one case is one finding to people: the worst. */
function newsFor({ routing, audience }: Channel, news: News[]): Iterable<News> {
  const taken = news.filter(({ sighting: { domain, kind }, arrival: { severity } }) =>
    takesAlert(routing, { domain, kind, severity }),
  );
  if (audience === 'machines') return taken;
  const byRow = new Map<string, News>();
  for (const one of taken) {
    const key = `${one.caseId} ${one.sighting.twinOf ?? one.sighting.id}`;
    const twin = byRow.get(key);
    if (!twin || severityRank(one.arrival.severity) > severityRank(twin.arrival.severity))
      byRow.set(key, one);
  }
  return byRow.values();
}

function ageOf(sighting: Sighting, now: number): Age {
  return isRecent(sighting, now) ? 'recent' : 'old';
}

function isOver(caseIds: number[]): boolean {
  return caseIds.length > MOST_TOLD_ALONE;
}

/** The same object if the page adds nothing to it. */
function withInfections(before: ReadTally, news: News[], now: number): ReadTally {
  let tally = before;
  for (const { sighting, caseId } of news) {
    const age = ageOf(sighting, now);
    const ids = tally[age];
    if (sighting.kind !== 'stealer' || isOver(ids) || ids.includes(caseId)) continue;
    tally = { ...tally, [age]: [...ids, caseId] };
  }
  return tally;
}

/** A lone old-dated infection is no sign of more. Two are, and wait a little to see. */
function mayBecomeBatch({ old }: ReadTally): number[] {
  return old.length > 1 ? old : [];
}

/** Too many old-dated infections are all one batch. Of recent ones only a pager gets a batch: those past its share. */
function batchOf({ sighting, caseId }: News, tally: ReadTally, channel: Channel, now: number): string | null {
  const age = ageOf(sighting, now);
  if (sighting.kind !== 'stealer' || !takesBatches(channel) || !isOver(tally[age])) return null;
  const isToldAlone =
    age === 'recent' &&
    (channel.audience === 'people' || tally.recent.slice(0, MOST_TOLD_ALONE).includes(caseId));
  return isToldAlone ? null : batchKey(tally, age);
}

function holdOf(
  { sighting, caseId, arrival }: News,
  tally: ReadTally,
  page: Page,
  now: number,
): Item['hold'] {
  const waitMs = page.waits.get(caseId);
  if (waitMs !== undefined) return { by: OTHER_DOMAINS, until: now + waitMs };
  if (page.heldBy === null) return null;
  if (arrival.severity !== 'critical') return { by: page.heldBy, until: now + LONGEST_HOLD };
  // Its infection may go on over the page's edge, in which case the next page releases it.
  const waits = sighting.occurredAt === page.lastDate || mayBecomeBatch(tally).includes(caseId);
  return waits ? { by: page.heldBy, until: now + LONGEST_CRITICAL_HOLD } : null;
}

import { HOUR, MINUTE } from '../base/time.ts';
import { type Severity, severityRank } from '../findings/finding.ts';

// A batch is cases that are told as one summary: the infections of one read and one age, if they are too many, or
// all that may have been told before a backup was restored.

/** One more than this makes a batch. */
export const MOST_TOLD_ALONE = 10;
/** How long a batch waits for the rest of its read at most. */
const BATCH_HOLD = 10 * MINUTE;
/** The least time between two summaries of a batch, while its read goes on. */
export const UPDATE_GAP = HOUR;

export type Age = 'old' | 'recent';

/** The cases of a read's first infections of each age: up to one more than `MOST_TOLD_ALONE`. */
export type ReadTally = { id: string } & Record<Age, number[]>;

/** When a channel last got a summary of a batch, and the worst that it has heard of. */
export interface Told {
  at: number;
  severity: Severity;
}

export function batchKey({ id }: ReadTally, age: Age): string {
  return `${age}-${id}`;
}

export function isOldBatch(key: string): boolean {
  return key.startsWith('old-');
}

export function restoreBatchKey(restoredAt: number): string {
  return `restored-${restoredAt}`;
}

export function isRestoreBatch(key: string): boolean {
  return key.startsWith('restored-');
}

export function toldAgain(before: Told | undefined, told: Told): Told {
  const wasWorse = before && severityRank(before.severity) > severityRank(told.severity);
  return wasWorse ? { ...told, severity: before.severity } : told;
}

/** When an item that joins a batch is told at the latest. One that is worse than all before is no update. */
export function batchDueAt(severity: Severity, told: Told | undefined, now: number): number {
  const isUpdate = told && told.at <= now && severityRank(severity) <= severityRank(told.severity);
  return Math.max(now + BATCH_HOLD, isUpdate ? told.at + UPDATE_GAP : 0);
}

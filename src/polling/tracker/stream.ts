import type { SourceName } from '../../findings/finding.ts';
import type { Target } from '../../targets/target.ts';
import { targetKey } from '../../targets/target.ts';
import type { Failure } from '../../vendor/failure.ts';
import type { Limit } from '../planner/planner.ts';
import type { MethodName, Progress, Step } from './method.ts';

/** One list at the vendor. */
export interface ListKey {
  source: SourceName;
  target: Target;
}

export interface StreamKey<Name extends MethodName = MethodName> extends ListKey {
  method: Name;
}

/**
 * - `lead`: the list's delay is this stream's.
 * - `cover`: at full pace where slots allow, for what the lead may not see.
 * - `cross-check`: now and then, in case the lead is wrong.
 * - `background`: on spare credits.
 * - `idle`: only when another stream hands it work.
 */
export type Role = 'lead' | 'cover' | 'cross-check' | 'background' | 'idle';

/** What the planner gave a stream. */
export interface Pace {
  role: Role;
  intervalMs: number;
  limitedBy: Limit;
}

/** One method of following one list: its schedule, and how far it has got. */
export interface Stream<Name extends MethodName = MethodName> extends StreamKey<Name>, Pace {
  createdAt: number;
  /** When it last showed nothing unseen, and the interval that was planned then. */
  checkedAt: number | null;
  intervalAtCheck: number;
  /** While it leads: the real times between its last three checks, whatever was planned. */
  gaps: number[];
  /** Set while it has work in hand, whatever the interval says. */
  waitingSince: number | null;
  pausedUntil: number;
  failure: Failure | null;
  /** It has yet to end its first check since a backup was restored. */
  isRestored?: true;

  /** The request that a poll under way makes next, when it began, and how many of its replies held rows. */
  step: Step | null;
  beganAt: number | null;
  paid: number;
  /** Probes in a row that promised a row which the list did not have, and when probing was ruled out. */
  falseHits: number;
  ruledOutAt: number | null;
  progress: Progress[Name];

  /** Polls that had something to read, fading with age, as of `changedAt`. */
  changes: number;
  changedAt: number;
}

export function listId({ source, target }: ListKey): string {
  return `${source}/${targetKey(target)}`;
}

export function streamId(key: StreamKey): string {
  return `${listId(key)}/${key.method}`;
}

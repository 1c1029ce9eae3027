import { hash } from 'node:crypto';
import type { Tone } from '../../alerts/cards/model.ts';
import { inert } from '../../base/text/inert-text.ts';
import { count, listSome } from '../../base/text/wording.ts';
import { happenedWithin, MINUTE } from '../../base/time.ts';
import { caseName } from '../../cases/case.ts';
import type { Done } from '../../cases/undo.ts';

const WARNINGS_SHOWN = 2;

/** What a form did, and where it leads. */
export interface Result {
  message?: string;
  /** Good, unless it says otherwise. */
  tone?: Tone;
  /** Relative to the base of the pages. */
  leadsTo: string;
  /** What Undo takes back, and where it leads if not to the page that it is on. */
  done: Done[];
  back?: string;
  /** The work goes on, and this takes the result's place when it ends. It must not reject. */
  later?: Promise<Result>;
}

export interface Outcome {
  /** Equal for a form that is sent twice. */
  id: string;
  at: number;
  settled: Promise<Result>;
  result?: Result;
  isShown: boolean;
}

/** The second of two clicks gets what the first did. */
export async function once(
  session: { outcome?: Outcome },
  sent: string,
  now: number,
  work: () => Promise<Result>,
): Promise<Result> {
  const id = hash('sha256', sent).slice(0, 16);
  const last = session.outcome;
  const isRepeat = last?.id === id && happenedWithin(last.at, MINUTE, now);
  const outcome: Outcome = isRepeat ? last : { id, at: now, settled: work(), isShown: false };
  session.outcome = outcome;
  try {
    const result = await outcome.settled;
    const tell = (told: Result) => Object.assign(outcome, { result: told, isShown: false });
    tell(result);
    void result.later?.then(tell);
    return result;
  } catch (error) {
    if (!isRepeat) session.outcome = last;
    throw error;
  }
}

export function withWarnings(message: string, warnings: string[]): Pick<Result, 'message' | 'tone'> {
  if (warnings.length === 0) return { message };
  const rest = warnings.length - WARNINGS_SHOWN;
  const more = rest > 0 ? [`The same holds in ${count(rest, 'other case')}.`] : [];
  return { message: [message, ...warnings.slice(0, WARNINGS_SHOWN), ...more].join(' '), tone: 'high' };
}

/** `C-12 is now resolved.` */
export function describeDone(done: Done[]): string {
  const changed = done.filter(({ before, after }) => before.version !== after.version);
  const [first] = changed;
  if (!first) return 'That was so already, and nothing has changed.';
  const names =
    changed.length > 3
      ? count(changed.length, 'case')
      : listSome(
          changed.map(({ after }) => caseName(after.id)),
          3,
        );
  const are = changed.length > 1 ? 'are' : 'is';
  const { status, owner } = first.after;
  if (changed.some(({ before, after }) => before.status !== after.status))
    return `${names} ${are} now ${status}.`;
  if (changed.every(({ before, after }) => before.owner === after.owner))
    return `The note was added to ${names}.`;
  return `${names} ${are} now ${owner === null ? 'unassigned' : `assigned to ${inert(owner)}`}.`;
}

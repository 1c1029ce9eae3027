import type { Redact } from './text/redact.ts';
import type { Clock } from './time.ts';

type LogMethod = (fields: Record<string, unknown>, message: string) => void;

/** The part of pino that the lower layers use. */
export type Log = Record<'debug' | 'info' | 'warn' | 'error', LogMethod>;

/** What the process gives every subject. Each subject's context adds what that subject needs. */
export interface Runtime {
  clock: Clock;
  log: Log;
  /** For error text that is about to be stored or sent. */
  redact: Redact;
  /** Aborts when the process is stopping. */
  signal: AbortSignal;
}

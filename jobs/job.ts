import type { Monitor } from '../src/app/monitor.ts';

/** It may be kept in Redis, so it holds counts and times, and never a person's data or a secret. */
export type JobResult = Record<string, number | string | null>;

/**
 * Something that an engine starts. A run does only what SQLite says is due, so runs may overlap, repeat or be missed,
 * and carry no data.
 */
export interface Job {
  name: string;
  /** The time between runs; shorter when a source's interval is. */
  tickMs: number;
  /** @throws JobFailure */
  run(monitor: Monitor): Promise<JobResult>;
}

/** A job, ready for an engine. */
export interface Timer {
  name: string;
  everyMs: number;
  /** @throws JobFailure, and nothing else */
  fire(): Promise<JobResult>;
}

/** Keeps firing timers until its signal aborts. A tick does not wait for the previous run to end. */
export interface Engine {
  stopped: Promise<void>;
}

/** A failure that has been logged and that health knows of. It may be kept in Redis, so it is in our own words. */
export class JobFailure extends Error {
  /** @param message from a vendor or a server, which may quote a person. Only its status or error code is kept. */
  constructor(cause: string, message = '') {
    const [code] = /\b(?:HTTP|SMTP) \d{3}\b|\bE(?:CONN|NOT|HOST|NET|TIMED|AI_)[A-Z]+\b/.exec(message) ?? [];
    super(code ? `${cause} (${code})` : cause);
  }
}

/** @throws JobFailure if the task has a fault */
export function unlessFailing<Result>({ faults }: Monitor, result: Result | 'failing'): Result {
  if (result !== 'failing') return result;
  const isStorage = faults.own().some(({ cause }) => cause === 'storage');
  throw new JobFailure(isStorage ? 'the database cannot be used' : UNEXPECTED);
}

export const UNEXPECTED = 'an unexpected error, which is in the log';

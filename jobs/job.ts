import type { Monitor } from '../src/app/monitor.ts';

/**
 * Something that an engine starts on a timer. A run does only what SQLite says is due, so runs may
 * overlap, repeat or be missed, and carry no data. It reports its own failures and never rejects.
 */
export interface Job {
  name: string;
  /** The time between runs; shorter when a source's interval is. */
  tickMs: number;
  run(monitor: Monitor): Promise<unknown>;
}

export interface Timer {
  name: string;
  everyMs: number;
  fire(): Promise<unknown>;
}

/** Keeps firing timers until its signal aborts. It waits for no run, neither between ticks nor when it stops. */
export interface Engine {
  stopped: Promise<void>;
}

import { randomBytes } from 'node:crypto';
import type { Clock } from '../base/time.ts';
import { createTurns } from './api/turns.ts';
import { createAttempts } from './auth/attempts.ts';
import { SESSION_LIFE, type Session } from './auth/sessions.ts';
import { createExpiringStore } from './expiring-store.ts';
import { createPollCounter } from './metrics.ts';
import type { Draft } from './pages/form.ts';

export type Memory = ReturnType<typeof createMemory>;

/** What the listener keeps across reloads, until the process ends. */
export function createMemory(clock: Clock) {
  return {
    /** Ends the names of its cookies, which a browser shares among all the ports of a host. */
    instance: randomBytes(4).toString('hex'),
    sessions: createExpiringStore<Session>(clock, SESSION_LIFE),
    drafts: createExpiringStore<Draft>(clock, SESSION_LIFE),
    attempts: createAttempts(clock),
    turns: createTurns(clock),
    polls: createPollCounter(),
  };
}

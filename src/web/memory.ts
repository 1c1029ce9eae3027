import { randomBytes } from 'node:crypto';
import type { Clock } from '../base/time.ts';
import { createTurns } from './api/turns.ts';
import { SESSION_LIFE, type Session } from './auth/sessions.ts';
import { createAttempts } from './auth/tokens.ts';
import { createExpiringStore } from './expiring-store.ts';
import { createPollCounter } from './metrics.ts';
import type { Draft } from './pages/form.ts';

export type Memory = ReturnType<typeof createMemory>;

/** What the listener keeps across reloads, until the process ends. */
export function createMemory(clock: Clock) {
  return {
    /** The suffix of cookie names. A browser shares cookies among the ports of a host, where two instances may listen. */
    instance: randomBytes(4).toString('hex'),
    sessions: createExpiringStore<Session>(clock, SESSION_LIFE),
    drafts: createExpiringStore<Draft>(clock, SESSION_LIFE),
    attempts: createAttempts(clock),
    turns: createTurns(clock),
    polls: createPollCounter(),
  };
}

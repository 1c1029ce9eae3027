import { randomBytes } from 'node:crypto';
import { type Clock, isNear } from '../base/time.ts';

const MOST_KEPT = 1000;

export type ExpiringStore<Value> = ReturnType<typeof createExpiringStore<Value>>;

/** Values in memory, each under an id that cannot be guessed. Past a thousand, the oldest goes. */
export function createExpiringStore<Value>(clock: Clock, lifeMs: number) {
  const entries = new Map<string, { value: Value; addedAt: number }>();
  return {
    add(value: Value): string {
      const [oldest] = entries.keys();
      if (oldest && entries.size >= MOST_KEPT) entries.delete(oldest);
      const id = randomBytes(32).toString('base64url');
      entries.set(id, { value, addedAt: clock.now() });
      return id;
    },
    get(id = ''): Value | undefined {
      const entry = entries.get(id);
      return entry && isNear(entry.addedAt, lifeMs, clock.now()) ? entry.value : undefined;
    },
    remove: (id = ''): void => void entries.delete(id),
    keepOnly(isWanted: (value: Value) => boolean): void {
      for (const [id, { value }] of entries) if (!isWanted(value)) entries.delete(id);
    },
  };
}

import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Database } from './database.ts';
import { defineSlot, field } from './slot.ts';

/** Keeps instances apart that share a Redis or a pager. */
export const instanceSlot = defineSlot('instance', z.object({ id: field.text }));

/** It is made when it is first asked for. */
export function instanceIdOf(db: Database): string {
  const slot = instanceSlot(db);
  return slot.get().id || slot.update(({ id }) => ({ id: id || randomUUID() })).id;
}

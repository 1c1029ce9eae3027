import type { z } from 'zod';
import type { Audience } from './channel.ts';

/** All that leakbell knows about one kind of destination. */
export interface ChannelType<Schema extends z.ZodObject = z.ZodObject> {
  type: z.output<Schema>['type'];
  /** Only the channel's own keys. Its messages never quote a value. */
  schema: Schema;
  audience: Audience;
  minGapMs: number;
  digestByDefault: boolean;
  /** What must never be logged, stored or shown. */
  secrets(settings: z.output<Schema>): string[];
}

export function defineChannel<Schema extends z.ZodObject>(definition: ChannelType<Schema>) {
  return definition;
}

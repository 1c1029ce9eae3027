import { z } from 'zod';
import { defineChannel } from './channel-type.ts';

export const consoleChannel = defineChannel({
  type: 'console',
  schema: z.strictObject({ type: z.literal('console').describe('Prints to standard output.') }),
  audience: 'people',
  minGapMs: 0,
  digestByDefault: false,
  secrets: () => [],
});

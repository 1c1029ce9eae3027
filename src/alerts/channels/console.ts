import { z } from 'zod';
import { renderText } from '../cards/text.ts';
import type { Outcome } from './channel.ts';
import { defineChannel, forPeople } from './channel-type.ts';

export const consoleChannel = defineChannel({
  type: 'console',
  schema: z.strictObject({ type: z.literal('console').describe('Prints to standard output.') }),
  audience: 'people',
  minGapMs: 0,
  digestByDefault: false,
  secrets: () => [],
  createSender: async (_settings, { stdout, color }) => ({
    send: forPeople((content) => print(stdout, `${renderText(content, { color })}\n`)),
  }),
});

function print(stdout: NodeJS.WritableStream, text: string): Promise<Outcome> {
  return new Promise((resolve) => {
    stdout.write(text, (error) =>
      resolve(
        error
          ? { result: 'retry', reason: `standard output cannot be written (${error.message})` }
          : { result: 'delivered' },
      ),
    );
  });
}

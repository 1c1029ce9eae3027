import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import type { Io } from '../../app/io.ts';
import { Refusal } from '../../config/values.ts';
import { CommandFailure } from '../errors.ts';

export interface Prompter {
  /** Asks until `read` accepts the answer. */
  ask<Value>(question: string, read: (answer: string) => Value | Refusal, hidden?: boolean): Promise<Value>;
  close(): void;
}

export function openPrompter({ stdin, stderr }: Io): Prompter {
  let muted = false;
  const output = new Writable({
    write(chunk, _encoding, done) {
      if (!muted) stderr.write(chunk);
      done();
    },
  });
  // With a history, the up arrow would show a secret at the next question.
  const terminal = createInterface({ input: stdin, output, terminal: true, historySize: 0 });
  const lines = terminal[Symbol.asyncIterator]();
  let closed = false;
  terminal.once('close', () => {
    closed = true;
  });

  async function readLine(question: string, hidden: boolean): Promise<string> {
    terminal.setPrompt(`${question}: `);
    if (!closed) terminal.prompt();
    muted = hidden;
    const { done, value } = await lines.next();
    muted = false;
    if (hidden || done) stderr.write('\n');
    if (done) throw new CommandFailure('Stopped. Nothing was written.');
    return value.trim();
  }

  return {
    async ask(question, read, hidden = false) {
      for (;;) {
        const value = read(await readLine(question, hidden));
        if (!(value instanceof Refusal)) return value;
        stderr.write(`  ${value.cause}\n`);
      }
    },
    close: () => terminal.close(),
  };
}

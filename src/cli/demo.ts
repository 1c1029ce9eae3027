import type { Command } from 'commander';
import type { Io } from './io.ts';
import { addExamples } from './output.ts';

export function registerDemo(program: Command, io: Io): void {
  const command = program
    .command('demo')
    .description('run the real worker against a simulated vendor, with no key')
    .action(async () => (await import('./demo/show.ts')).showDemo(io));
  addExamples(command, 'demo');
}

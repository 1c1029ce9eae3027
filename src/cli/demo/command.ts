import type { Command } from 'commander';
import type { Io } from '../../app/io.ts';
import { addExamples } from '../examples.ts';

export function registerDemo(program: Command, io: Io): void {
  const command = program
    .command('demo')
    .description('run the real worker against a simulated vendor, with no key')
    .option('--serve', 'then serve the web pages on loopback, until Ctrl-C')
    .action(async ({ serve = false }) => (await import('./show.ts')).showDemo(io, { serve }));
  addExamples(command, 'demo', 'demo --serve');
}

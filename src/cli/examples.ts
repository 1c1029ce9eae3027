import type { Command } from 'commander';

export function addExamples(command: Command, ...examples: string[]): Command {
  const lines = examples.map((example) => `  leakbell ${example}`);
  return command.addHelpText('after', `\nExample${lines.length > 1 ? 's' : ''}:\n${lines.join('\n')}`);
}

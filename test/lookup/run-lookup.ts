import { Command } from 'commander';
import { registerLookup } from '../../src/cli/lookup/command.ts';

/** Runs `leakbell lookup ...args` with `client`. What the command throws is `error`. */
export async function runLookup(client, args) {
  const result = { stdout: '', stderr: '', opened: 0, closed: 0, error: undefined };
  const [stdout, stderr] = ['stdout', 'stderr'].map((name) => ({ write: (text) => (result[name] += text) }));
  const program = new Command()
    .exitOverride()
    .configureOutput({ writeOut: stdout.write, writeErr: stderr.write });
  const connect = async () => {
    result.opened++;
    return { client, close: async () => result.closed++ };
  };
  registerLookup(program, connect, { stdout, stderr, color: false });
  const words = typeof args === 'string' ? args.split(' ') : args;
  await program.parseAsync(['lookup', ...words], { from: 'user' }).catch((error) => (result.error = error));
  return result;
}

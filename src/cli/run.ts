import type { Command } from 'commander';
import { runWorker } from '../../jobs/worker.ts';
import type { Io } from './io.ts';
import { addExamples } from './output.ts';
import { stopOnSignal, withApp } from './with-app.ts';

export function registerRun(program: Command, io: Io): void {
  const command = program
    .command('run')
    .description('watch the domains until SIGTERM or SIGINT')
    .option('--verbose', 'log every request')
    .action(({ verbose }) =>
      withApp(
        command,
        io,
        { logLevel: verbose ? 'debug' : 'info' },
        async ({ config, context, monitor, stop }) => {
          stopOnSignal(stop);
          await runWorker(context, monitor, config.redis);
        },
      ),
    );
  addExamples(command, 'run', 'run --config /etc/leakbell/leakbell.yaml');
}

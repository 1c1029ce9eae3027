import type { Command } from 'commander';
import { runWorker } from '../../jobs/worker.ts';
import { addExamples } from './examples.ts';
import type { Io } from './io.ts';
import { listen } from './listen.ts';
import { stopOnSignal } from './stop-on-signal.ts';
import type { App } from './wiring.ts';
import { withApp } from './with-app.ts';

export function registerRun(program: Command, io: Io): void {
  const command = program
    .command('run')
    .description('watch the domains until SIGTERM or SIGINT')
    .option('--verbose', 'log every poll')
    .action(({ verbose }) => withApp(command, io, { logLevel: verbose ? 'debug' : 'info' }, run));
  addExamples(command, 'run', 'run --config /etc/leakbell/leakbell.yaml');
}

async function run(app: App): Promise<void> {
  const { config, context, monitor, stop } = app;
  stopOnSignal(stop);
  // Before the worker, so that a port that is taken costs no credit.
  const web = config.http && (await listen(app, config.http));
  if (web) context.log.info({ url: web.url, pages: Boolean(config.http?.token) }, 'Listening');
  try {
    await runWorker(context, monitor, config.redis);
  } finally {
    await web?.close();
  }
}

import { on } from 'node:events';
import type { Command } from 'commander';
import { runWorker } from '../../jobs/worker.ts';
import type { Io } from '../app/io.ts';
import { type App, type AppOptions, openApp } from '../app/wiring.ts';
import type { Config } from '../config/config.ts';
import { asStorageError } from '../db/storage-error.ts';
import type { WebServer } from '../web/server.ts';
import { addExamples } from './examples.ts';
import { listen, siteOf } from './listen.ts';
import { markLoaded, markStopped, reload } from './reload.ts';
import { stopOnSignal } from './stop-on-signal.ts';
import { configOf } from './with-app.ts';

export function registerRun(program: Command, io: Io): void {
  const command = program
    .command('run')
    .description('watch the domains until SIGTERM or SIGINT; SIGHUP reloads the config')
    .option('--verbose', 'log every poll')
    .action(({ verbose }) => run(() => configOf(command, io), io, { logLevel: verbose ? 'debug' : 'info' }));
  addExamples(command, 'run', 'run --config /etc/leakbell/leakbell.yaml');
}

/**
 * A reload stops the worker as SIGTERM would, and starts another in this process. All that is due is in
 * the database, and workers may overlap, so the new one need not wait for the old one's last message. The listener stays open throughout.
 */
async function run(load: () => Config, io: Io, options: AppOptions): Promise<void> {
  const ending = new AbortController();
  // It queues those that come while a reload is under way.
  const hangUps = on(process, 'SIGHUP', { signal: ending.signal });
  let app = await openApp(load(), io, options);
  let web: WebServer | null = null;
  let worker: Promise<unknown> = Promise.resolve();
  let retired = Promise.resolve();
  const open = (config: Config) => openApp(config, io, { ...options, peopleFiles: app.context.peopleFiles });

  function startWorker(): void {
    if (ending.signal.aborted) return;
    worker = Promise.all([runWorker(app.context, app.monitor, app.config.redis), app.answerSlack()]);
    worker.catch(stop);
  }

  function changeTo(next: App): void {
    const old = app;
    app = next;
    old.stop();
    const done = Promise.allSettled([worker, web?.serve(siteOf(next))]).then(old.close);
    retired = Promise.all([retired, done]).then(() => {});
    startWorker();
    next.context.log.info({}, 'Config reloaded');
  }

  function stop(): void {
    ending.abort();
    app.stop();
  }

  stopOnSignal(stop);
  try {
    // Before the worker, so that a port that is taken costs no credit.
    web = await listen(app);
    markLoaded(app);
    startWorker();
    while (await hangUps.next().catch(() => false)) {
      const next = await reload(app, load, open);
      if (next) changeTo(next);
    }
    await worker;
    markStopped(app);
  } catch (error) {
    throw asStorageError(error, app.config.dataDir) ?? error;
  } finally {
    await web?.close();
    await Promise.all([retired, app.close()]);
  }
}

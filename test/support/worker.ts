import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { runWorker } from '../../jobs/worker.ts';
import { openApp } from '../../src/app/wiring.ts';
import { loadConfig } from '../../src/config/load.ts';
import { createArrivals } from './receiver.ts';
import { capturedIo } from './rig.ts';

/** What `leakbell run` starts, on real timers, but in this process. */
export async function startWorker(cwd: string) {
  const stderr = new PassThrough();
  const lines = createArrivals<string>();
  createInterface(stderr).on('line', lines.add);
  const app = await openApp(loadConfig({ env: {}, cwd }), { ...capturedIo(cwd).io, stderr });
  const ended = runWorker(app.context, app.monitor, app.config.redis).finally(app.close);

  return {
    log: () => lines.items.join('\n'),
    /** The first log line that matches, past or future. */
    logged: (pattern: RegExp) => lines.waitFor((line) => pattern.test(line)),
    /** Waits for the deliveries that are under way. */
    stop() {
      app.stop();
      return ended;
    },
  };
}

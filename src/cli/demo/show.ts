import { runWorker } from '../../../jobs/worker.ts';
import { SECOND } from '../../core/time.ts';
import { count } from '../../core/wording.ts';
import type { Context } from '../../monitor/context.ts';
import { backlogs } from '../../monitor/delivery/outbox.ts';
import { watchedStreams } from '../../monitor/watched.ts';
import type { Simulator } from '../../simulator/simulator.ts';
import { CommandFailure } from '../errors.ts';
import type { Io } from '../io.ts';
import { print } from '../output.ts';
import { stopOnSignal } from '../with-app.ts';
import { plantHistory, plantNews } from './data.ts';
import { withStage } from './stage.ts';

const PATIENCE = 30 * SECOND;
const LOOK_EVERY_MS = 50;

export function showDemo(io: Io): Promise<void> {
  return withStage(io, async ({ context, monitor, stop }, vendor) => {
    stopOnSignal(stop);
    plantHistory(vendor);
    heading(io, '1. The baseline: years of history become one summary, and no alerts');
    const worker = runWorker(context, monitor, null);
    try {
      await narrate(context, vendor, io);
    } finally {
      stop();
      await worker;
    }
  });
}

async function narrate(context: Context, vendor: Simulator, io: Io): Promise<void> {
  const { findings } = context.store;
  await sweepAndDelivery(context);
  const history = findings.lastSeq();

  heading(io, '2. The vendor lists something of each kind: each is alerted, whatever its date');
  const planted = plantNews(vendor, context.clock.now());
  await sweepAndDelivery(context);
  const found = findings.lastSeq() - history;
  if (found !== planted)
    throw new CommandFailure(`The demo planted ${planted} findings, but ${found} were found.`);

  heading(io, '3. Another sweep of every source');
  const requestsBefore = vendor.stats.requests;
  await sweepAndDelivery(context);
  const repeated = findings.lastSeq() - history - found;
  if (repeated > 0) throw new CommandFailure(`${count(repeated, 'finding')} came again.`);
  print(
    io,
    `${count(vendor.stats.requests - requestsBefore, 'request')}, and nothing repeated.`,
    'That was the real worker against a simulated vendor. To watch your own domains, run "leakbell init".',
  );
}

function heading(io: Io, text: string): void {
  print(io, `${io.color ? `\x1b[1m== ${text}\x1b[0m` : `== ${text}`}\n`);
}

/** Waits until every stream has been checked from start to end, and all that this brought is printed. */
async function sweepAndDelivery(context: Context): Promise<void> {
  const { clock, signal } = context;
  const deadline = clock.now() + PATIENCE;
  // Twice, because the first check of a stream may have begun before now.
  for (let round = 0; round < 2; round += 1) {
    const since = clock.now();
    const isChecked = () => watchedStreams(context).every(({ checkedAt }) => (checkedAt ?? 0) > since);
    while (!isChecked() || backlogs(context).length > 0) {
      if (signal.aborted || clock.now() > deadline) throw new CommandFailure('The demo did not finish.');
      await clock.sleep(LOOK_EVERY_MS);
    }
  }
}

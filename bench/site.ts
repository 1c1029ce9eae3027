import assert from 'node:assert/strict';
import { addToAccounts } from '../src/accounts/arrivals.ts';
import type { Context } from '../src/app/context.ts';
import { type Clock, DAY } from '../src/base/time.ts';
import { fileFindings } from '../src/cases/filing.ts';
import { siteOf } from '../src/cli/listen.ts';
import { statusOf } from '../src/health/status.ts';
import { operator } from '../src/targets/actor.ts';
import { startWebServer } from '../src/web/server.ts';
import { openRig, type Rig } from '../test/support/rig.ts';
import { type Planted, planted } from './planted.ts';

export const ORGANISATIONS = Array.from({ length: 500 }, (_, index) => `client-${index}.example`);
export const TOKENS = { everything: 'only-for-the-benchmark', scoped: 'only-for-one-organisation' };

export const DAILY_CREDITS = 5000;

const BATCH = 20_000;
/** So that the scoped user has a full page at any size. They come first, which is the worst place for a scan. */
const SCOPED_CASES = 120;
const SCOPED = ORGANISATIONS.slice(-1);

/** 500 organisations with so many findings among them, which have come over the last 30 days. */
export async function openFilledRig(findings: number): Promise<Rig> {
  const rig = await openRig(
    {
      domains: ORGANISATIONS,
      users: {
        everything: { token: TOKENS.everything, role: 'responder' },
        scoped: { token: TOKENS.scoped, scope: { organisations: SCOPED } },
      },
    },
    { quota: { daily: DAILY_CREDITS, feed: 100 } },
  );
  const lookalikes = Array.from({ length: SCOPED_CASES }, (_, index) =>
    planted(findings + 50 * index + 49, ['', ...SCOPED]),
  );
  file(rig.context, lookalikes, () => 0);
  for (let from = 0; from < findings - SCOPED_CASES; from += BATCH) {
    const length = Math.min(BATCH, findings - SCOPED_CASES - from);
    const batch = Array.from({ length }, (_, index) => planted(from + index, ORGANISATIONS));
    // The dump is one case only if it comes within a day.
    const ageOf = ({ kind }: Planted, index: number) =>
      kind === 'combolist' ? 0 : (1 - (from + index) / findings) * 29 * DAY;
    file(rig.context, batch, ageOf);
    // Lets another site's idle connections close in good order.
    await new Promise(setImmediate);
  }
  assert.equal(statusOf(rig.context, operator()).findings.total, findings);
  return rig;
}

function file(
  context: Context,
  findings: Planted[],
  ageOf: (finding: Planted, index: number) => number,
): void {
  const now = context.clock.now();
  const arrivals = findings.map((finding, index) => ({
    ...finding,
    ignored: false,
    reasons: ['Planted for the benchmark'],
    firstSeenAt: Math.round(now - ageOf(finding, index)),
  }));
  context.db.write(() => {
    const { history, news } = fileFindings(context, arrivals, (arrival) => arrival);
    addToAccounts(context, history, news);
  });
}

/** @param clock on the rig's own, which stands still, the API never has to rest */
export function serve({ app, context }: Rig, clock: Clock = context.clock) {
  return startWebServer({ ...siteOf(app), context: { ...context, clock } }, { host: '127.0.0.1', port: 0 });
}

import type { Status } from '../findings/finding.ts';
import type { CaseContext } from './context.ts';
import type { Moved, TriageEntry } from './marks.ts';
import { setFindingStatus } from './marks.ts';

/** Small enough, and far enough apart, that no poll or health check waits long for the write lock. */
const FINDINGS_PER_TRANSACTION = 2000;
const PAUSE_MS = 30;

/** Changes those of `seqs` whose status is among `from`. It yields when a transaction is full. */
type SetStatus = (seqs: number[], from: readonly Status[], entry: TriageEntry) => Generator<void, Moved[]>;

/** Runs `work` in as many transactions as the findings that it changes need. */
export async function inTransactions(
  { db, clock }: CaseContext,
  work: (setStatus: SetStatus) => Generator<void>,
): Promise<void> {
  let room = FINDINGS_PER_TRANSACTION;
  const steps = work(function* (seqs, from, entry) {
    const moved: Moved[] = [];
    for (let done = 0; done < seqs.length; ) {
      if (room === 0) {
        yield;
        room = FINDINGS_PER_TRANSACTION;
      }
      const some = seqs.slice(done, done + room);
      moved.push(...setFindingStatus(db, some, from, entry));
      done += some.length;
      room -= some.length;
    }
    return moved;
  });
  while (!db.write(() => steps.next().done)) await clock.sleep(PAUSE_MS);
}

/**
 * Runs one person's decision at a time, across processes. A huge case gets its new version only in its last
 * transaction, so without this a second decision would pass for current, and the two would interleave.
 */
export async function oneAtATime<Result>(
  { db, clock }: CaseContext,
  decide: () => Promise<Result>,
): Promise<Result> {
  for (;;) {
    const held = await db.withLock('triage', async () => ({ result: await decide() }));
    if (held !== 'busy') return held.result;
    await clock.sleep(PAUSE_MS);
  }
}

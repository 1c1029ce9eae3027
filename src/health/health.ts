import { recordReadableFiles } from '../accounts/people/readable.ts';
import type { Channel, Message } from '../alerts/channels/channel.ts';
import { newMessageId } from '../alerts/outbox/messages.ts';
import type { Fault, Faults } from '../base/faults.ts';
import type { Fetch } from '../base/http/http.ts';
import { describeNetworkFailure } from '../base/http/network-failure.ts';
import type { Log } from '../base/runtime.ts';
import { DAY, isNear, SECOND, waitLeft } from '../base/time.ts';
import { instanceIdOf, instanceSlot } from '../db/instance.ts';
import type { PollingContext } from '../polling/context.ts';
import { byKey } from '../polling/list-keys.ts';
import { noteRefusedWindow } from '../polling/vendor-facts.ts';
import { watchedLists } from '../polling/watched.ts';
import { announce, healthIncident, markAnnounced } from './announce.ts';
import { createRecorder } from './coverage/observe.ts';
import { stoppingProblems } from './key-problems.ts';
import type { HealthNotice } from './notice.ts';
import { asHeardBy, type CurrentProblem } from './problem.ts';
import { currentProblems, faultProblems } from './problems.ts';

const HEARTBEAT_TIMEOUT = 10 * SECOND;

/** A notice that goes around the outbox. `recorded` means that the database knows that it was sent. */
interface DirectNotice {
  message: Message & { notice: HealthNotice };
  state: 'waiting' | 'sent' | 'recorded';
  attemptedAt: number;
  gapMs: number;
}

export function createHealth(context: PollingContext, faults: Faults, heartbeat: () => Promise<void>) {
  const { db, channels, clock } = context;
  const direct = new Map<Channel, DirectNotice>();
  const recordCoverage = createRecorder(context);
  // Kept at hand for the notices that go out while the database fails.
  let instanceId = instanceSlot(db).get().id;

  function review(asOf: number): boolean {
    faults.publish();
    instanceId = instanceIdOf(db);
    for (const [channel, told] of direct) {
      const { problem } = told.message.notice;
      // A notice that went around the outbox is recorded, so that the problem's end is announced and its start is not repeated.
      if (told.state === 'sent') {
        markAnnounced(context, channel, told.message.notice);
        told.state = 'recorded';
      }
      if (!faults.own().some(({ cause }) => cause === problem.key)) direct.delete(channel);
    }
    recordReadableFiles(context);
    const lists = watchedLists(context);
    for (const [own, polled] of byKey(context, lists)) noteRefusedWindow(own, polled);
    const problems = currentProblems(context, { asOf, lists });
    announce(context, (scope) => {
      if (scope === null) return problems;
      const own = lists.filter(({ domains }) => domains.some((domain) => scope.includes(domain)));
      return currentProblems(context, { asOf, lists: own, scope });
    });
    recordCoverage();
    return (
      lists.some(({ checkedAt }) => checkedAt !== null) && stoppingProblems(context, problems).length === 0
    );
  }

  async function tellDirectly(channel: Channel, current: CurrentProblem): Promise<void> {
    const problem = asHeardBy(channel, current);
    if (!problem) return;
    const now = clock.now();
    let told = direct.get(channel);
    const isKnown = told?.message.notice.problem.key === problem.key;
    if (!told || !isKnown || !isNear(told.message.createdAt, DAY, now)) {
      const incident = healthIncident(channel, problem.key, instanceId);
      const notice: HealthNotice = {
        type: 'health',
        state: isKnown ? 'ongoing' : 'started',
        problem,
        incident,
      };
      const message = { id: newMessageId(), createdAt: now, notice, settledRecipients: [] };
      told = { message, state: 'waiting', attemptedAt: now, gapMs: 0 };
      direct.set(channel, told);
    }
    if (told.state !== 'waiting' || waitLeft(told.attemptedAt, told.gapMs, now) > 0) return;

    const outcome = await channel.send(told.message);
    const { accepted = [], refused = [] } = outcome.recipients ?? {};
    told.message.settledRecipients.push(...accepted, ...refused);
    told.attemptedAt = clock.now();
    if (outcome.result !== 'retry') told.state = 'sent';
    else told.gapMs = Math.max(channel.minGapMs, outcome.retryAfterMs ?? 0);
  }

  /** Tells of the first of `causes` that this process suffers from. */
  async function tellOf(...causes: Fault['cause'][]): Promise<void> {
    const problems = faultProblems(faults.own());
    const [problem] = causes.flatMap((cause) => problems.filter(({ key }) => key === cause));
    if (problem) await Promise.all(channels.map((channel) => tellDirectly(channel, problem)));
  }

  /** Announces what has changed, records coverage, and sends the heartbeat if polls and deliveries work. */
  return async function checkHealth(asOf = clock.now()): Promise<void> {
    await db.withLock('health', async () => {
      // A storage fault is sent around the outbox: a full disk may take the notice, and then fail the writes that sending needs.
      await tellOf('storage');
      const isWorking = await faults.guard('health', () => review(asOf));
      if (isWorking === true) await heartbeat();
      if (isWorking === 'failing') await tellOf('storage', 'bug');
    });
  };
}

/** A failed ping is only logged: noticing that it is missing is the other side's job. */
export async function sendHeartbeat(url: string, fetch: Fetch, log: Log): Promise<void> {
  try {
    const reply = await fetch(url, { signal: AbortSignal.timeout(HEARTBEAT_TIMEOUT) });
    await reply.body?.cancel();
    if (!reply.ok) log.warn({ status: reply.status }, 'The heartbeat was refused');
  } catch (error) {
    log.warn({ error: describeNetworkFailure(error) }, 'The heartbeat could not be sent');
  }
}

import { caseName } from '../../cases/case.ts';
import { restoreSlot } from '../../db/restore.ts';
import { isClosed } from '../../findings/finding.ts';
import type { ShownCase } from '../cards/model.ts';
import { hasGotWorse } from '../case-entry.ts';
import type { AppChannel, Outcome } from '../channels/channel.ts';
import { notTaken } from '../channels/channel-type.ts';
import { outcomeOfCalls } from '../channels/slack/failure.ts';
import { layOut } from '../channels/slack/layout.ts';
import type { Layout, Posted, Thread } from '../channels/slack/slack-app.ts';
import type { AlertContext } from '../context.ts';
import { typeOfNotice } from '../notice.ts';
import { onlyEntryOf } from '../notices/alert.ts';
import type { ThreadNotice } from '../notices/changes.ts';
import { mayHaveArrived, type OutboxMessage } from '../outbox/messages.ts';
import { caseMessage, changesReply } from './case-message.ts';
import { beginPost, getPost, markShown, originOf, removePost } from './posts.ts';

/** One attempt at a message of the outbox. Each step can be made again, so a retry begins at the start. */
type Sending = { context: AlertContext; channel: AppChannel; message: OutboxMessage };

/**
 * Sends a message through a Slack app. One about a single case first brings that case's post up to date, or makes
 * it, and then says in the thread what the post does not. Call it under the channel's lock.
 */
export async function sendThroughApp(
  context: AlertContext,
  channel: AppChannel,
  message: OutboxMessage,
): Promise<Outcome> {
  const sending = { context, channel, message };
  const { notice, createdAt } = message;
  if (notice.type === 'thread') return outcomeOfCalls(() => sendChanges(sending, notice));
  const content = typeOfNotice(context.notices, notice).content?.(notice, createdAt);
  if (!content) return notTaken(notice);

  return outcomeOfCalls(async () => {
    const entry = notice.type === 'alert' && onlyEntryOf(notice);
    const post = entry && (await showCase(sending, entry.case.id));
    if (!post)
      return postOnce(
        sending,
        layOut(content, (one: ShownCase) => context.buttonsOf(channel, one)),
      );
    const { update } = entry;
    if (post.isOwn && !update) return;
    await postOnce(sending, layOut(content), {
      ts: post.ts,
      isBroadcast: hasGotWorse(update) && !post.isOwn,
    });
  });
}

/** A reply's key is the range of events that it tells, since after a restore another message may hold the same ones. */
async function sendChanges(sending: Sending, { caseId, changes, isWorse }: ThreadNotice): Promise<void> {
  const post = await showCase(sending, caseId);
  if (!post || !changes[0]) return;
  const replies = await postedBefore(sending, changes[0].event.at, post.ts);
  const ranges = replies.map(({ key }) => /^events (\d+)-(\d+)$/.exec(key) ?? []);
  const untold = changes.filter(
    ({ event: { seq } }) => !ranges.some(([, first, last]) => Number(first) <= seq && seq <= Number(last)),
  );
  if (!untold[0]) return;
  const key = `events ${untold[0].event.seq}-${untold.at(-1)?.event.seq}`;
  await postWithKey(sending, changesReply(caseName(caseId), untold), key, {
    ts: post.ts,
    isBroadcast: isWorse && !post.isOwn,
  });
}

/**
 * Leaves the case with one post, which shows it as it is now. `isOwn` means that this message made the post.
 * Null if the case is to have none.
 */
async function showCase(
  { context, channel, message }: Sending,
  caseId: number,
): Promise<{ ts: string; isOwn: boolean } | null> {
  const { db, clock } = context;
  const { app, routing } = channel;
  const key = `${originOf(db, channel)} ${caseName(caseId)}`;
  const post = getPost(db, channel, caseId);
  const shown = caseMessage(context, channel, caseId);
  const forget = () => {
    db.write(() => removePost(db, channel, caseId));
    return null;
  };
  if (!shown) return forget();
  const { version, status, openedAt } = shown.case;
  const begin = () => beginPost(db, channel, caseId, message.id, clock.now());
  const edit = async (ts: string) => (await app.edit(ts, shown.layout)) === 'there';
  const keep = (ts: string, madeBy: string) => {
    db.write(() => {
      if (!getPost(db, channel, caseId)) begin();
      markShown(db, channel, caseId, { ts, message: madeBy, version });
    });
    return { ts, isOwn: madeBy === message.id };
  };

  if (post?.ts && (await edit(post.ts))) return keep(post.ts, post.message);
  // Slack may hold a post that the database does not know: its reply was lost, or it was made after a restored backup.
  const since = post?.sentAt ?? openedAt;
  const posted = post?.ts === null || isBeforeRestore(context, since) ? await app.postedSince(since) : [];
  const found = posted.find((one) => one.key === key);
  if (found && (await edit(found.ts))) return keep(found.ts, found.message);

  // The deleted post of a closed case comes back only to carry a change that the channel has asked for.
  const { notice } = message;
  const isWanted = notice.type !== 'thread' || (routing.updates && notice.changes.length > 0);
  if (isClosed(status) && !isWanted) return forget();
  db.write(begin);
  return keep(await app.post(shown.layout, { key, message: message.id }), message.id);
}

function isBeforeRestore({ db }: AlertContext, time: number): boolean {
  return time <= restoreSlot(db).get().at;
}

async function postOnce(sending: Sending, layout: Layout, thread?: Thread): Promise<void> {
  const { id, createdAt } = sending.message;
  const posted = await postedBefore(sending, createdAt, thread?.ts);
  if (!posted.some(({ key }) => key === id)) await postWithKey(sending, layout, id, thread);
}

/** Slack is asked only if what dates from `since` may have arrived: by an earlier attempt, or in the time that a restore lost. */
async function postedBefore(
  { context, channel, message }: Sending,
  since: number,
  thread?: string,
): Promise<Posted[]> {
  const isInDoubt = mayHaveArrived(message) || isBeforeRestore(context, since);
  return isInDoubt ? channel.app.postedSince(since, thread) : [];
}

async function postWithKey(
  { context, channel, message }: Sending,
  layout: Layout,
  key: string,
  thread?: Thread,
): Promise<void> {
  // The case's post may be a moment old, and a channel takes one message a second.
  if (thread) await context.clock.sleep(channel.minGapMs);
  await channel.app.post(layout, { key, message: message.id }, thread);
}

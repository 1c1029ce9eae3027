import { caseName } from '../../cases/case.ts';
import { isClosed } from '../../findings/finding.ts';
import type { ShownCase } from '../cards/model.ts';
import { hasGotWorse } from '../case-entry.ts';
import type { AppChannel, Outcome } from '../channels/channel.ts';
import { notTaken } from '../channels/channel-type.ts';
import { outcomeOfCalls } from '../channels/slack/failure.ts';
import { layOut } from '../channels/slack/layout.ts';
import type { Layout, Thread } from '../channels/slack/slack-app.ts';
import type { AlertContext } from '../context.ts';
import { typeOfNotice } from '../notice.ts';
import { onlyEntryOf } from '../notices/alert.ts';
import type { ThreadNotice } from '../notices/thread.ts';
import type { OutboxMessage } from '../outbox/messages.ts';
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

async function sendChanges(sending: Sending, { caseId, changes, isWorse }: ThreadNotice): Promise<void> {
  const post = await showCase(sending, caseId);
  if (!post || changes.length === 0) return;
  await postOnce(sending, changesReply(caseName(caseId), changes), {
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
  const earlier =
    post && (post.ts === null ? await app.find(key, post.sentAt) : { ts: post.ts, message: post.message });
  const shown = caseMessage(context, channel, caseId);
  const forget = () => {
    db.write(() => removePost(db, channel, caseId));
    return null;
  };
  const keep = (ts: string, madeBy: string, version: number) => {
    db.write(() => markShown(db, channel, caseId, { ts, message: madeBy, version }));
    return { ts, isOwn: madeBy === message.id };
  };
  if (!shown) return forget();
  const { version, status } = shown.case;

  if (earlier) {
    if ((await app.edit(earlier.ts, shown.layout)) === 'there')
      return keep(earlier.ts, earlier.message, version);
    // Whoever deleted the post of a case that is closed now does not want it back.
    if (isClosed(status) && message.type === 'thread' && !routing.updates) return forget();
  }
  db.write(() => beginPost(db, channel, caseId, message.id, clock.now()));
  return keep(await app.post(shown.layout, { key, message: message.id }), message.id, version);
}

async function postOnce(
  { context, channel, message }: Sending,
  layout: Layout,
  thread?: Thread,
): Promise<void> {
  const { app, minGapMs } = channel;
  const { id, createdAt, attempts, refusals } = message;
  if (attempts > refusals && (await app.find(id, createdAt, thread?.ts))) return;
  // The case's post may be a moment old, and a channel takes one message a second.
  if (thread) await context.clock.sleep(minGapMs);
  await app.post(layout, { key: id, message: id }, thread);
}

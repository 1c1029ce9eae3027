import { hash } from 'node:crypto';
import { z } from 'zod';
import { closingWarning, followDecisions } from '../accounts/marking.ts';
import { type AppChannel, isApp } from '../alerts/channels/channel.ts';
import { SlackFailure } from '../alerts/channels/slack/failure.ts';
import { layOutText } from '../alerts/channels/slack/layout.ts';
import type { Layout } from '../alerts/channels/slack/slack-app.ts';
import { caseMessage } from '../alerts/threads/case-message.ts';
import { getPost, markBehind, originOf } from '../alerts/threads/posts.ts';
import { addNote, amend } from '../cases/amend.ts';
import { blockingPhrase } from '../cases/blocklist.ts';
import { caseName } from '../cases/case.ts';
import { caseToChange, Refused } from '../cases/refusal.ts';
import { isCaseInScope } from '../cases/summary.ts';
import { defineSlot, field } from '../db/slot.ts';
import { presserOf } from './access.ts';
import { DECISIONS } from './buttons.ts';
import { containFromSlack, previewInSlack } from './containment.ts';
import type { SlackContext } from './context.ts';
import { formRefusal, noteForm, type Press } from './press.ts';

/** Hashes of the latest presses that were applied. */
const appliedSlot = defineSlot('slack-presses', z.object({ ids: field.listOf(field.text) }));
const PRESSES_KEPT = 500;

/** Tells Slack that a press has arrived, and answers whether this was the first reply. Slack takes no second. */
export type Acknowledge = (reply?: object) => boolean;

/**
 * Does what a press asks, if that person may, and tells them alone whatever the channel will not show.
 * @param through any channel of the app that got the press
 */
export async function answerPress(
  context: SlackContext,
  through: AppChannel,
  press: Press,
  acknowledge: Acknowledge,
): Promise<void> {
  const { user, command, button } = press;
  let channel = through;
  let answer: Layout | undefined;
  try {
    channel = channelOf(context, press);
    answer = await carryOut(context, channel, press);
  } catch (error) {
    const reason = reasonOf(context, error);
    if (!button && acknowledge(formRefusal(reason))) return;
    const isStale = error instanceof Refused && error.reason === 'stale';
    answer = layOutText(reason, [reason, ...(press.note ? [`Your note: ${press.note}`] : [])]);
    if (isStale) answer = withCaseAsItIs(context, channel, command.caseId, answer);
  }
  acknowledge();
  if (!answer) return;
  await channel.app
    .postEphemeral(button?.channel ?? channel.app.settings.channel, user.id, answer)
    .catch((error) => context.log.warn({ error: String(error) }, 'A press in Slack could not be answered'));
}

function channelOf({ db, channels }: SlackContext, { command, button }: Press): AppChannel {
  const channel = channels.filter(isApp).find((one) => originOf(db, one) === command.origin);
  if (channel && (!button || button.channel === channel.app.settings.channel)) return channel;
  throw new Refused(
    'unknown',
    'This message is from another leakbell, or from a channel that has since been moved or removed. Nothing was done.',
  );
}

async function carryOut(
  context: SlackContext,
  channel: AppChannel,
  press: Press,
): Promise<Layout | undefined> {
  const { db } = context;
  const { command, button, note } = press;
  const { name, caseId, tag } = command;
  const { actor, mayContain } = await presserOf(context.users, channel, press.user);
  if (!isCaseInScope(context, channel.routing, caseId))
    throw new Refused('unknown', `There is no case ${caseName(caseId)}.`);
  caseToChange(context, actor, { caseId });
  const say = (text: string) => layOutText(text, [text]);

  if (name === 'contain' || name === 'confirm') {
    if (!mayContain) throw new Refused('forbidden', "Only leakbell's users may act on accounts.");
    if (name === 'contain') return previewInSlack(context, actor, command);
    // The press is recorded before the directory is called, so containment that a kill cuts short is never begun again.
    return applyOnce(context, press, () => {}) ? containFromSlack(context, actor, command) : undefined;
  }
  if (name === 'note') {
    if (button) return void (await channel.app.openView(button.trigger, noteForm(command)));
    const isApplied = applyOnce(context, press, () => addNote(context, actor, { caseId }, note ?? ''));
    return isApplied ? say(`Your note is in the history of ${caseName(caseId)}.`) : undefined;
  }
  const status = DECISIONS[name];
  const isApplied = applyOnce(context, press, () => {
    amend(context, actor, [{ caseId, version: Number(tag) }], { status });
    followDecisions(context);
  });
  if (!isApplied) return undefined;
  const blocking = blockingPhrase(context, caseId);
  // The case's own message is about to show the change. A digest or a summary is never edited, so the presser is told.
  if (getPost(db, channel, caseId)?.ts !== button?.ts)
    return withCaseAsItIs(
      context,
      channel,
      caseId,
      say(`${caseName(caseId)} is ${status} now.${blocking ? ` ${blocking}` : ''}`),
    );
  const warning = blocking ?? (status === 'resolved' && closingWarning(context, channel.routing, caseId));
  return warning ? say(warning) : undefined;
}

/** False if Slack has delivered this press before, and it was applied then. */
function applyOnce({ db }: SlackContext, press: Press, apply: () => unknown): boolean {
  const id = hash('sha256', press.id, 'base64url').slice(0, 12);
  return db.write(() => {
    const { ids } = appliedSlot(db).get();
    if (ids.includes(id)) return false;
    apply();
    appliedSlot(db).set({ ids: [...ids, id].slice(-PRESSES_KEPT) });
    return true;
  });
}

/** Adds the case with its current buttons, so that a case can be worked on from an old digest. */
function withCaseAsItIs(
  context: SlackContext,
  channel: AppChannel,
  caseId: number,
  { text, blocks }: Layout,
): Layout {
  context.db.write(() => markBehind(context.db, [caseId]));
  return { text, blocks: [...blocks, ...(caseMessage(context, channel, caseId)?.layout.blocks ?? [])] };
}

/** The details of a failure go to the log, since whoever pressed may be a stranger. */
function reasonOf({ log }: SlackContext, error: unknown): string {
  if (error instanceof Refused)
    return error.reason === 'stale' ? `Nothing was done. ${error.message}` : error.message;
  log.error({ error: String(error) }, 'A press in Slack failed');
  return error instanceof SlackFailure
    ? `Nothing was done, since a request to Slack failed: ${error.message}.`
    : "That failed, and leakbell's log says why. Look at the case before you try again.";
}

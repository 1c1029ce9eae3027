import { morePhrase } from '../alerts/cards/cases.ts';
import { layOutText, withButtons } from '../alerts/channels/slack/layout.ts';
import type { Layout } from '../alerts/channels/slack/slack-app.ts';
import { dotted, shown } from '../base/text/phrases.ts';
import { count, number } from '../base/text/wording.ts';
import { caseName } from '../cases/case.ts';
import { Refused } from '../cases/refusal.ts';
import { contain, NOT_OFFERED } from '../directories/containment/contain.ts';
import { readTag, tagOf } from '../directories/containment/offer.ts';
import {
  type AccountOutcome,
  COMPANY_ONLY,
  checkContainable,
  offerOf,
  previewContainment,
} from '../directories/containment/preview.ts';
import {
  ACTION_LABELS,
  accountPhrase,
  NOT_ENDED,
  outcomePhrase,
} from '../directories/containment/wording.ts';
import { directoryPhrase } from '../findings/directory-facts.ts';
import type { Actor } from '../targets/actor.ts';
import { type Command, valueOfCommand } from './buttons.ts';
import type { SlackContext } from './context.ts';

/** As many as one message has room for. A confirmation covers no account that its preview did not name. */
const MOST_SHOWN = 25;

/**
 * What the directory's first action would do, and the button that does it. It changes nothing.
 * @throws Refused
 */
export async function previewInSlack(context: SlackContext, actor: Actor, command: Command): Promise<Layout> {
  const { caseId } = command;
  const [action = 'revoke-sessions'] = checkContainable(context, actor, { caseId }).caseDirectory.directory
    .actions;
  const preview = await previewContainment(context, actor, { caseId }, action);
  // Those that are still to do come first, so that the next press takes the next of them.
  const isToDo = ({ state, doneBefore }: AccountOutcome) => state === 'planned' && !doneBefore;
  const all = preview.accounts.toSorted((a, b) => Number(isToDo(b)) - Number(isToDo(a)));
  const [accounts, rest] = [all.slice(0, MOST_SHOWN), all.slice(MOST_SHOWN)];
  const offer = offerOf({ ...preview, accounts });
  const label = ACTION_LABELS[action];
  const title = `${label} in ${preview.product}, for ${caseName(caseId)}? Nothing has been changed yet.`;
  const layout = layOutText(title, [
    title,
    ...accounts.map((account) => lineOf(account, context.clock.now())),
    ...(rest.length > 0
      ? [
          `This leaves out ${count(rest.length, 'account')}, with ${number(rest.filter(isToDo).length)} still to do.`,
        ]
      : []),
    ...(preview.isCompanyOnly ? [COMPANY_ONLY] : []),
    NOT_ENDED[action],
  ]);
  if (offer.accounts.length === 0) return layout;
  const value = valueOfCommand({ ...command, name: 'confirm', tag: tagOf(preview.version, offer) });
  return withButtons(layout, [
    {
      name: 'confirm',
      label: `${label} for ${count(offer.accounts.length, 'account')}`,
      value,
      style: 'danger',
    },
  ]);
}

/** @throws Refused */
export async function containFromSlack(
  context: SlackContext,
  actor: Actor,
  { caseId, tag }: Command,
): Promise<Layout> {
  const { version, offer } = readTag(tag);
  if (!offer) throw new Refused('invalid', 'This confirms no preview.');
  const { action } = offer;
  const { accounts } = await contain(context, actor, { caseId, version, offer }, action);
  const undone = accounts.filter(({ state }) => state !== 'done');
  const left = undone.filter(({ reason, doneBefore }) => reason === NOT_OFFERED && !doneBefore).length;
  const refused = undone
    .filter(({ reason }) => reason !== NOT_OFFERED)
    .sort((a, b) => Number(b.hasFailed) - Number(a.hasFailed));
  const title = `${ACTION_LABELS[action]}: done for ${number(accounts.length - undone.length)} of ${count(accounts.length, 'account')} of ${caseName(caseId)}.`;
  return layOutText(title, [
    title,
    ...refused.slice(0, MOST_SHOWN).map((account) => lineOf(account, context.clock.now())),
    ...(refused.length > MOST_SHOWN ? [morePhrase(refused.length - MOST_SHOWN)] : []),
    ...(left > 0
      ? [
          `Still to do: ${count(left, 'account')} that the preview did not offer. Press the case's button again.`,
        ]
      : []),
    NOT_ENDED[action],
  ]);
}

function lineOf(account: AccountOutcome, now: number): string {
  return `• ${dotted(shown(accountPhrase(account), 200), directoryPhrase(account.directory), shown(outcomePhrase(account, now), 200))}`;
}

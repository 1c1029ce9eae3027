import { layOutText, withButtons } from '../alerts/channels/slack/layout.ts';
import type { Layout } from '../alerts/channels/slack/slack-app.ts';
import { dotted, shown } from '../base/text/phrases.ts';
import { count, number } from '../base/text/wording.ts';
import { caseName } from '../cases/case.ts';
import { Refused } from '../cases/refusal.ts';
import { contain } from '../directories/containment/contain.ts';
import { readTag, tagOf } from '../directories/containment/offer.ts';
import {
  type AccountOutcome,
  admit,
  COMPANY_ONLY,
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
import { type Order, valueOfOrder } from './buttons.ts';
import type { SlackContext } from './context.ts';

/** As many as one message has room for. A confirmation covers no account that its preview did not name. */
const MOST_SHOWN = 25;

/**
 * What the directory's first action would do, and the button that does it. It changes nothing.
 * @throws Refused
 */
export async function previewInSlack(context: SlackContext, actor: Actor, order: Order): Promise<Layout> {
  const { caseId } = order;
  const [action = 'revoke-sessions'] = admit(context, actor, { caseId }).caseDirectory.directory.actions;
  const preview = await previewContainment(context, actor, { caseId }, action);
  const accounts = preview.accounts.slice(0, MOST_SHOWN);
  const rest = preview.accounts.length - accounts.length;
  const offer = offerOf({ ...preview, accounts });
  const label = ACTION_LABELS[action];
  const title = `${label} in ${preview.product}, for ${caseName(caseId)}? Nothing has been changed yet.`;
  const layout = layOutText(title, [
    title,
    ...accounts.map((account) => lineOf(account, context.clock.now())),
    ...(rest > 0
      ? [
          `This leaves out ${count(rest, 'more account')}. The case's page and "leakbell contain" take them all.`,
        ]
      : []),
    ...(preview.isCompanyOnly ? [COMPANY_ONLY] : []),
    NOT_ENDED[action],
  ]);
  if (offer.accounts.length === 0) return layout;
  const value = valueOfOrder({ ...order, name: 'confirm', tag: tagOf(preview.version, offer) });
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
  { caseId, tag }: Order,
): Promise<Layout> {
  const { version, offer } = readTag(tag);
  if (!offer) throw new Refused('invalid', 'This confirms no preview.');
  const { action } = offer;
  const { accounts } = await contain(context, actor, { caseId, version, offer }, action);
  const others = accounts.filter(({ state }) => state !== 'done');
  const title = `${ACTION_LABELS[action]}: done for ${number(accounts.length - others.length)} of ${count(accounts.length, 'account')} of ${caseName(caseId)}.`;
  return layOutText(title, [
    title,
    ...others.slice(0, MOST_SHOWN).map((account) => lineOf(account, context.clock.now())),
    NOT_ENDED[action],
  ]);
}

function lineOf(account: AccountOutcome, now: number): string {
  return `• ${dotted(shown(accountPhrase(account), 200), directoryPhrase(account.directory), shown(outcomePhrase(account, now), 200))}`;
}

import { closingWarning } from '../../accounts/marking.ts';
import { refangOwn } from '../../base/text/inert-text.ts';
import { shown } from '../../base/text/phrases.ts';
import { capitalised } from '../../base/text/wording.ts';
import type { CaseSummary } from '../../cases/case.ts';
import { eventsOfCase } from '../../cases/history.ts';
import { LONGEST_NOTE } from '../../cases/refusal.ts';
import type { CaseChange } from '../../cases/summary.ts';
import { isClosed } from '../../findings/finding.ts';
import { cardOf } from '../cards/card.ts';
import { eventPhrase } from '../cards/cases.ts';
import type { Card } from '../cards/model.ts';
import { cardTitle } from '../cards/phrases.ts';
import { describeCase } from '../case-entry.ts';
import type { AppChannel } from '../channels/channel.ts';
import { layOut, layOutText, plainText, withButtons } from '../channels/slack/layout.ts';
import type { Layout } from '../channels/slack/slack-app.ts';
import type { AlertContext } from '../context.ts';

/** A case as it is now, with its buttons. Null if it is gone, or has left the channel's scope. */
export function caseMessage(
  context: AlertContext,
  channel: AppChannel,
  caseId: number,
): { layout: Layout; case: CaseSummary } | null {
  const entry = describeCase(context, channel.routing, { caseId });
  if (!entry) return null;
  const one = entry.case;
  const whole = cardOf(entry, context.clock.now());
  const warning = one.status === 'resolved' ? closingWarning(context, channel.routing, caseId) : null;
  const card: Card = isClosed(one.status)
    ? { ...whole, tone: warning ? 'medium' : 'good', label: one.status.toUpperCase() }
    : whole;
  const layout = layOut({
    subject: cardTitle(card),
    banner: null,
    blocks: [
      { type: 'cards', cards: [card], omitted: { groups: 0, findings: 0 } },
      ...(warning ? [{ type: 'text', text: warning } as const] : []),
    ],
  });
  const decision = eventsOfCase(context.db, caseId).findLast(({ type }) => type === one.status);
  if (decision)
    layout.blocks.push({
      type: 'context',
      elements: [plainText(capitalised(eventPhrase({ ...decision, note: null, account: null })))],
    });
  return { layout: withButtons(layout, context.buttonsOf(channel, one)), case: one };
}

/** A line for each, with its note in full. */
export function changesReply(title: string, changes: CaseChange[]): Layout {
  const lines = changes.map(({ event, case: one }) => {
    const what = capitalised(eventPhrase({ ...event, note: null }));
    return refangOwn(event.note ? `${what}: ${shown(event.note, LONGEST_NOTE)}` : what, one.domains);
  });
  const caveats = new Set(changes.flatMap(({ event }) => event.caveat ?? []));
  return layOutText(`${title}: ${lines.at(-1)}`, [...lines, ...caveats]);
}

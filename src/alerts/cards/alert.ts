import { dotted } from '../../base/text/phrases.ts';
import { count, number } from '../../base/text/wording.ts';
import { isClosed } from '../../findings/finding.ts';
import type { AlertNotice } from '../notice.ts';
import { brief, cardOf } from './card.ts';
import { ticketSubject } from './cases.ts';
import type { Block, Card, Content } from './model.ts';
import { cardTitle } from './phrases.ts';

const FOLDED =
  'This channel has had many alerts in a short time, so all that were waiting are folded into this one.';
const LATE = 'These alerts could not be delivered in time, so they are folded into this one.';
const OLD_DATED =
  'These are new to leakbell, but none is dated within the last 30 days. The vendor may have listed them ' +
  'late, or again. Each is open. If the list is still being read, more may follow.';
const RESTORED =
  'leakbell was restored from a backup. You may have been told of these cases already, so nobody has been contained ' +
  'for them since. Each is to do until somebody closes it. If a list is still being checked, more may follow.';

export function alertContent(
  { groups, omitted, folded, late, oldDated, restored, forClient, ticket }: AlertNotice,
  now: number,
): Content {
  const cards = groups.map((group) =>
    late && isClosed(group.case.status) ? brief(cardOf(group, now)) : cardOf(group, now),
  );
  const [worst] = cards;
  if (!worst) throw new Error('An alert needs at least one group');

  const list: Block = { type: 'cards', cards, omitted, forClient };
  const alerts = cards.length + omitted.groups;
  if (restored) {
    const title = dotted('Backup restored', `${count(alerts, 'case')} to review`, 'nobody was contained');
    const banner = { tone: worst.tone, label: worst.label, title };
    return { subject: dotted(worst.label, title), banner, blocks: [{ type: 'text', text: RESTORED }, list] };
  }
  if (late) return lateContent(alerts, late.closed, worst, list);
  const ofTicket = ticket && groups[0]?.case;
  if (alerts === 1)
    return { subject: ofTicket ? ticketSubject(ofTicket) : cardTitle(worst), banner: null, blocks: [list] };

  const findings = cards.reduce((sum, card) => sum + card.findings, omitted.findings);
  const title = groups.some(({ update }) => update?.is === 'overdue')
    ? count(alerts, 'case needs attention', 'cases need attention')
    : `${count(alerts, oldDated ? 'older infection' : 'alert')} with ${count(findings, 'new finding')}`;
  const banner = { tone: worst.tone, label: worst.label, title };
  if (oldDated) {
    return { subject: dotted(worst.label, title), banner, blocks: [{ type: 'text', text: OLD_DATED }, list] };
  }
  return {
    subject: dotted(cardTitle(worst), `plus ${count(alerts - 1, 'more alert')}`),
    banner,
    blocks: folded ? [{ type: 'text', text: FOLDED }, list] : [list],
  };
}

function lateContent(alerts: number, closed: number, worst: Card, list: Block): Content {
  const isOver = closed === alerts;
  const title = dotted(
    count(alerts, 'delayed alert'),
    closed > 0 && `${isOver ? 'all' : number(closed)} closed since`,
  );
  return {
    subject: dotted(!isOver && worst.label, title),
    banner: isOver
      ? { tone: 'neutral', label: 'CLOSED', title }
      : { tone: worst.tone, label: worst.label, title },
    blocks: [{ type: 'text', text: LATE }, list],
  };
}

import { dotted } from '../../base/text/phrases.ts';
import { count, number } from '../../base/text/wording.ts';
import { isClosed } from '../../findings/finding.ts';
import { brief, cardsOf, ticketCard } from '../cards/card.ts';
import { type Ticket, ticketSubject } from '../cards/cases.ts';
import type { Block, Card, Content, Omitted } from '../cards/model.ts';
import { cardTitle } from '../cards/phrases.ts';
import type { CaseEntry } from '../case-entry.ts';
import { alertPriority, type NoticeErasure, type NoticeType, type PagerEvent } from '../notice.ts';
import { accountsFile } from './accounts-file.ts';
import { eraseFromAlerted } from './erase-entries.ts';

/** New findings or overdue cases, for people. A pager gets one case, or a summary. */
export interface AlertNotice {
  type: 'alert';
  /** Its readers are a client's people, who cannot run leakbell's commands. */
  forClient?: boolean;
  /** For a channel that gets one case to a message. */
  ticket?: Ticket;
  /** Worst first. Never empty. */
  groups: CaseEntry[];
  omitted: Omitted;
  /** The channel was flooded, so this stands for everything that was waiting. */
  folded: boolean;
  /** These were folded because they waited through an outage, in which so many of their cases were closed. */
  late?: { closed: number };
  /** These are old-dated infections, of which one read found too many to tell one by one. */
  oldDated?: boolean;
  /** These may have been told before a backup was restored, and nobody has been contained for them since. */
  restored?: boolean;
  /** The key of the one incident that a pager opens for all of these cases. */
  incident?: string;
  /** That incident is open already, and this must wake somebody all the same. */
  pagesAgain?: boolean;
}

declare module '../notice.ts' {
  interface Notices {
    alert: AlertNotice;
  }
}

export const alertNotice: NoticeType<AlertNotice> = {
  priority: ({ groups }) => Math.max(...groups.map(({ severity }) => alertPriority(severity))),
  domains: ({ groups }) => groups.map(({ domain }) => domain),
  organisations: ({ groups }) => groups.map((entry) => entry.case.organisation),
  content: alertContent,
  // A help desk works from the ticket, so it gets the accounts that the card has no room for.
  attachment({ ticket, groups: [entry] }, context, routing) {
    const isLarge =
      ticket && entry && entry.case.accountCount > 1 && ticketCard(entry, context.clock.now()).moreItems > 0;
    return isLarge ? accountsFile(context, routing, entry.case.id) : undefined;
  },
  pages: alertPages,
  erase: eraseFromAlert,
};

/** The one case of an alert that is no summary. */
export function onlyEntryOf({ groups, omitted, restored }: AlertNotice): CaseEntry | undefined {
  return groups.length + omitted.groups === 1 && !restored ? groups[0] : undefined;
}

const FOLDED = 'Many alerts came in a short time, so all that were waiting are folded into this one.';
const LATE = 'These alerts could not be delivered in time, so they are folded into this one.';
const OLD_DATED =
  'These are new to leakbell, but none is dated within the last 30 days. Each is open, and more may follow.';
const RESTORED =
  'leakbell was restored from a backup. You may have been told of these cases already, so nobody has been contained ' +
  'for them since. Each is to do, and more may follow.';

/** Past these, a case is its headline and its name. */
const TOLD_IN_FULL = 5;

function alertContent(
  { groups, omitted, folded, late, oldDated, restored, forClient, ticket }: AlertNotice,
  now: number,
): Content {
  const told = ticket ? groups.map((entry) => ticketCard(entry, now)) : cardsOf(groups, now);
  const cards = told.map((card, place) =>
    place >= TOLD_IN_FULL || (late && card.case && isClosed(card.case.status)) ? brief(card) : card,
  );
  const [worst] = cards;
  if (!worst) throw new Error('An alert needs at least one entry');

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

/** An alert has no incident if it was made while its channel had another type. */
function alertPages(
  { groups: [worst], incident: own, pagesAgain }: AlertNotice,
  messageId: string,
): PagerEvent[] {
  if (!worst) return [];
  const incident = own ?? messageId;
  const trigger: PagerEvent = {
    action: 'trigger',
    incident,
    severity: worst.severity,
    class: worst.kind,
    link: worst.link,
  };
  // A trigger on an open incident only adds to its log, and wakes nobody.
  return pagesAgain ? [{ action: 'resolve', incident }, trigger] : [trigger];
}

function eraseFromAlert(alert: AlertNotice, erasure: NoticeErasure): AlertNotice | null {
  const rest = eraseFromAlerted(erasure, alert);
  return rest && { ...alert, ...rest };
}

import { dotted, shown } from '../../base/text/phrases.ts';
import { count } from '../../base/text/wording.ts';
import { caseName } from '../../cases/case.ts';
import { eraseFromChanges } from '../../cases/erasure.ts';
import { publicCase, publicEvent } from '../../cases/public.ts';
import type { CaseChange } from '../../cases/summary.ts';
import { changeFacts, eventWord, morePhrase, type Ticket, ticketSubject } from '../cards/cases.ts';
import type { Block, Content } from '../cards/model.ts';
import { alertPriority, type NoticeType, PRIORITY } from '../notice.ts';

/** One change, for machines. */
export interface CaseNotice extends CaseChange {
  type: 'case';
}

/** Changes that waited together, for people. */
export interface UpdatesNotice {
  type: 'updates';
  /** For a channel that gets one case to a message. */
  ticket?: Ticket;
  /** Oldest first. Never empty. */
  changes: CaseChange[];
  omitted: number;
}

/** For a Slack app: a case's message is to be edited to what the case is by then, and these changes told in its thread. */
export interface ThreadNotice {
  type: 'thread';
  caseId: number;
  /** Oldest first. */
  changes: CaseChange[];
  /** They show in the channel too. */
  isWorse: boolean;
}

declare module '../notice.ts' {
  interface Notices {
    case: CaseNotice;
    updates: UpdatesNotice;
    thread: ThreadNotice;
  }
}

// Changes go behind the alerts, one of which may be the first word of the case.

export const caseNotice: NoticeType<CaseNotice> = {
  priority: (notice) =>
    notice.event.type === 'overdue' ? alertPriority(notice.case.severity) : PRIORITY.last,
  domains: (notice) => notice.case.domains,
  organisations: (notice) => [notice.case.organisation],
  json: (notice) => ({ case: publicCase(notice.case), event: publicEvent(notice.event) }),
  erase(notice, erasure) {
    const [change] = eraseFromChanges(erasure, [notice]);
    return change ? { ...notice, ...change } : null;
  },
};

export const updatesNotice: NoticeType<UpdatesNotice> = {
  priority: () => PRIORITY.last,
  domains: ({ changes }) => changes.flatMap((change) => change.case.domains),
  organisations: ({ changes }) => changes.map((change) => change.case.organisation),
  content: updatesContent,
  erase(notice, erasure) {
    const changes = eraseFromChanges(erasure, notice.changes);
    return changes.length > 0 ? { ...notice, changes } : null;
  },
};

export const threadNotice: NoticeType<ThreadNotice> = {
  priority: () => PRIORITY.last,
  domains: ({ changes }) => changes.flatMap((change) => change.case.domains),
  organisations: ({ changes }) => changes.map((change) => change.case.organisation),
  erase: (notice, erasure) => ({ ...notice, changes: eraseFromChanges(erasure, notice.changes) }),
};

function updatesContent({ changes, omitted, ticket }: UpdatesNotice): Content {
  const [first] = changes;
  if (!first) throw new Error('An update needs at least one change');
  const total = changes.length + omitted;
  const title =
    total > 1
      ? `${count(total, 'change')} to cases`
      : `${caseName(first.case.id)} ${eventWord(first.event.type)}`;
  const subject = total > 1 ? title : dotted(title, shown(first.case.title, 120));
  const more: Block[] = omitted > 0 ? [{ type: 'text', text: morePhrase(omitted) }] : [];
  const caveats = new Set(changes.flatMap(({ event }) => event.caveat ?? []));
  const limits = [...caveats].map((text): Block => ({ type: 'text', text }));
  return {
    subject: ticket ? ticketSubject(first.case) : subject,
    banner: { tone: 'neutral', label: 'Update', title },
    blocks: [{ type: 'facts', facts: changeFacts(changes) }, ...more, ...limits],
  };
}

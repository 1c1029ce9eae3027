import { eraseFromChanges } from '../../cases/erasure.ts';
import type { CaseChange } from '../../cases/summary.ts';
import { type NoticeType, PRIORITY } from '../notice.ts';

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
    thread: ThreadNotice;
  }
}

export const threadNotice: NoticeType<ThreadNotice> = {
  priority: () => PRIORITY.last,
  domains: ({ changes }) => changes.flatMap((change) => change.case.domains),
  organisations: ({ changes }) => changes.map((change) => change.case.organisation),
  erase: (notice, erasure) => ({ ...notice, changes: eraseFromChanges(erasure, notice.changes) }),
};

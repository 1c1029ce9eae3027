import { type NoticeType, PRIORITY } from '../notice.ts';

/** All that a pager was told of in one incident has been acknowledged, or closed. */
export interface IncidentNotice {
  type: 'acknowledged' | 'resolved';
  /** The incident's key. */
  incident: string;
}

declare module '../notice.ts' {
  interface Notices {
    acknowledged: IncidentNotice;
    resolved: IncidentNotice;
  }
}

export const incidentNotice: NoticeType<IncidentNotice> = {
  priority: () => PRIORITY.summary,
  domains: () => [],
  pages: ({ type, incident }) => [{ action: type === 'resolved' ? 'resolve' : 'acknowledge', incident }],
  erase: (notice) => notice,
};

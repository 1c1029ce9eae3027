import { number } from '../base/text/wording.ts';
import { type Assessment, type Status, severityRank } from '../findings/finding.ts';
import { type Kind, traitsOf } from '../findings/kinds/kinds.ts';

const REASONS_SHOWN = 5;

/** The findings of a case that are alike in all that the running counts record. */
export interface Cell extends Assessment {
  domain: string;
  status: Status;
  count: number;
}

/**
 * Reasons that are true of a whole case. One event is told by its worst findings. In a list, a reason that
 * only some have says how many: `5 of 301: Login for Microsoft 365, an identity provider`.
 */
export function reasonsOfCase(kind: Kind, cells: Cell[]): string[] {
  const worstFirst = cells.toSorted(
    (a, b) => severityRank(b.severity) - severityRank(a.severity) || b.count - a.count,
  );
  const isEvent = traitsOf(kind).caseIs === 'event';
  const counts = new Map<string, number>();
  for (const { severity, reasons, count } of worstFirst) {
    if (isEvent && severity !== worstFirst[0]?.severity) break;
    for (const reason of reasons) counts.set(reason, (counts.get(reason) ?? 0) + count);
  }
  const total = cells.reduce((sum, { count }) => sum + count, 0);
  // Those of all come first, or a long list of hosts would crowd out "MADE-UP DATA".
  return [...counts]
    .sort(([, a], [, b]) => Number(b === total) - Number(a === total))
    .slice(0, REASONS_SHOWN)
    .map(([reason, count]) =>
      isEvent || count === total ? reason : `${number(count)} of ${number(total)}: ${reason}`,
    );
}

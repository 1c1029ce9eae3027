import type { CaseEvent } from '../../src/cases/event.ts';
import type { Kind } from '../../src/findings/kinds/kinds.ts';
import { traitsOf } from '../../src/findings/kinds/kinds.ts';

/** A message as its receiver saw it, whether or not the sender learned that it had arrived. */
export interface Arrival {
  id: string;
  content: string;
}

export interface Verdict {
  messages: number;
  /** Under the same id and with the same content, as after a lost acknowledgement. That is allowed. */
  resent: number;
  lost: number;
  /** Findings that came under a second id, and messages that came again with other content. */
  repeated: number;
  /** Findings that were never planted, such as history. */
  unexpected: number;
}

export function isClean({ lost, repeated, unexpected }: Verdict): boolean {
  return lost + repeated + unexpected === 0;
}

function byId(arrivals: Arrival[]) {
  const first = new Map(arrivals.toReversed().map(({ id, content }) => [id, content]));
  const changed = arrivals.filter(({ id, content }) => first.get(id) !== content).length;
  const counts = { messages: first.size, resent: arrivals.length - first.size - changed };
  return { contents: [...first.values()], changed, counts };
}

/** Every planted subject must be in exactly one webhook body. */
export function auditWebhook(planted: string[], arrivals: Arrival[]): Verdict {
  const { contents, changed, counts } = byId(arrivals);
  const subjects = contents.flatMap((content): string[] => {
    const { findings = [] } = JSON.parse(content).data;
    return findings.map(({ subject }: { subject: string }) => subject);
  });
  const [wanted, got] = [new Set(planted), new Set(subjects)];
  return {
    ...counts,
    lost: planted.filter((subject) => !got.has(subject)).length,
    repeated: changed + subjects.length - got.size,
    unexpected: [...got].filter((subject) => !wanted.has(subject)).length,
  };
}

const SUMMARY = /alerts with ([\d,]+) new finding/;
const HEADLINE = /^(?:CRITICAL|HIGH|MEDIUM|LOW) · .*$/gm;

/** Each planted finding has a subject of its own, so a headline that counts subjects counts findings. */
function findingsIn(text: string): number {
  const amountOf = (pattern: RegExp, where: string) => Number(pattern.exec(where)?.[1]?.replaceAll(',', ''));
  const [headline = ''] = text.match(HEADLINE) ?? [];
  return (
    amountOf(SUMMARY, text) ||
    amountOf(/· ([\d,]+) accounts at /, headline) ||
    amountOf(/ and ([\d,]+) other/, headline) + 1 ||
    Number(headline !== '')
  );
}

/** What names the finding that each case leads with: its headline, or the first account under one that only counts. */
function leadsIn(text: string): string[] {
  return text.split('\n\n').flatMap((card) => {
    const [headline] = card.match(HEADLINE) ?? [];
    if (!headline || SUMMARY.test(headline)) return [];
    const lead = headline.includes(' accounts at ')
      ? /^• ([^:\n]+)/m.exec(card)
      : /· ([^·]+?)(?: and [\d,]+ other.*)?$/.exec(headline);
    return lead?.[1] ?? [];
  });
}

/**
 * People are shown a few findings of a group and a count. So the counts in the alert mails must add
 * up to what was planted, and no two mails may lead with the same finding.
 * @param arrivals their content is the mail's text
 */
export function auditMail(planted: string[], arrivals: Arrival[]): Verdict {
  const { contents, changed, counts } = byId(arrivals);
  const alerts = contents.filter((text) => !/^\W*(baseline|leakbell|note from leakbell)/i.test(text));
  const total = alerts.reduce((sum, text) => sum + findingsIn(text), 0);
  const references = alerts.flatMap(leadsIn);
  return {
    ...counts,
    lost: Math.max(0, planted.length - total),
    repeated: changed + Math.max(total - planted.length, references.length - new Set(references).size),
    unexpected: 0,
  };
}

export interface CaseRecord {
  /** `key` is what findings join it by, if they still can. */
  cases: { id: number; kind: Kind; key: string | null }[];
  casesOfFindings: number[];
  /** Oldest first. */
  events: Pick<CaseEvent, 'seq' | 'caseId' | 'type' | 'note'>[];
}

/**
 * Each finding has a case, which is opened once, and is overdue once for each deadline. Each note is one event.
 * Each change reaches the channel with updates once.
 */
export function auditCases(
  { cases, casesOfFindings, events }: CaseRecord,
  notes: string[],
  arrivals: Arrival[],
): Verdict {
  const { contents, changed, counts } = byId(arrivals);
  const ids = cases.map(({ id }) => id);
  const keys = cases.flatMap(({ kind, key }) => (traitsOf(kind).caseIs !== 'batch' && key) || []);
  const changes = events.filter(({ type }) => type !== 'opened' && type !== 'alerted');
  const lastChanges = new Map<number, string>();
  const overdueAgain = changes.filter(({ caseId, type }) => {
    const before = lastChanges.get(caseId);
    lastChanges.set(caseId, type);
    return type === 'overdue' && before === type;
  });
  const pairs: [unknown[], unknown[]][] = [
    [casesOfFindings, ids],
    [[...new Set(keys)], keys],
    [ids, events.filter(({ type }) => type === 'opened').map(({ caseId }) => caseId)],
    [notes, events.flatMap(({ note }) => (note?.startsWith('Note ') ? note : []))],
    [changes.map(({ seq }) => seq), contents.flatMap((content) => JSON.parse(content).data.event?.seq ?? [])],
  ];
  const verdict = { ...counts, lost: 0, repeated: changed + overdueAgain.length, unexpected: 0 };
  for (const [wanted, got] of pairs) {
    const distinct = new Set(got);
    const found = wanted.filter((one) => distinct.has(one)).length;
    verdict.lost += wanted.length - found;
    verdict.repeated += got.length - distinct.size;
    verdict.unexpected += distinct.size - found;
  }
  return verdict;
}

import type { Fact, Item } from '../../base/text/phrases.ts';
import { dotted, facts, shown } from '../../base/text/phrases.ts';
import { count, number } from '../../base/text/wording.ts';
import type { CaseSummary } from '../../cases/case.ts';
import { caseName } from '../../cases/case.ts';
import type { Finding } from '../../findings/finding.ts';
import { domainOrOrganisation } from '../../findings/kinds/kind.ts';
import { traitsOf } from '../../findings/kinds/kinds.ts';
import type { CaseEntry, Update } from '../case-entry.ts';
import { acrossOf, duePhrase, eventPhrase, ownerPhrase } from './cases.ts';
import type { Card } from './model.ts';
import { shortId } from './phrases.ts';

const UPDATE_LABELS: Record<Update['is'], string> = {
  overdue: 'Overdue',
  reopened: 'Reopened',
  grown: 'Update',
};

export function cardOf(entry: CaseEntry, now: number): Card {
  const { findings, severity, link } = entry;
  const [lead] = findings;
  if (!lead) throw new Error('A card needs at least one finding');
  const traits = traitsOf(entry.kind);
  const onCard = { ...entry, lead, across: acrossOf(entry.case) };
  // One thing is told in full, however many findings there are of it.
  const item = (traits.caseIs === 'event' ? (entry.subjects ?? entry.count) : entry.count) > 1 && traits.item;
  const items = findings.flatMap((finding): Item[] => {
    if (!item) return [];
    const { title, detail } = item(finding, now);
    return [{ title, detail: dotted(finding.severity !== severity && finding.severity, detail) }];
  });
  return {
    case: entry.case,
    tone: severity,
    label: severity.toUpperCase(),
    headline: `${entry.update ? `${UPDATE_LABELS[entry.update.is]}: ` : ''}${traits.headline(onCard)}`,
    facts: [
      ...updateFacts(entry),
      ...facts({ Why: reasonsOf(entry, lead, items.length > 0) }),
      ...traits.cardFacts(onCard, now),
    ],
    items,
    moreItems: item ? entry.count - items.length : 0,
    ...traits.items?.(onCard),
    steps: traits.steps(lead, entry.accounts),
    footnote: dotted(
      domainOrOrganisation(onCard),
      count(entry.count, traits.noun),
      caseFootnote(entry.case, now),
    ),
    reference: { text: `${link ? 'Open' : 'ID'} ${shortId(lead.id)}`, url: link },
    findings: entry.count,
  };
}

function caseFootnote(one: CaseSummary, now: number): string {
  const { id, status, owner } = one;
  return dotted(
    `case ${caseName(id)}`,
    status !== 'open' && status,
    owner !== null && ownerPhrase(one),
    duePhrase(one, now),
  );
}

function updateFacts({ update, case: whole, count: added, severity }: CaseEntry): Fact[] {
  if (!update) return [];
  const { is, was, notes = [] } = update;
  const why =
    is === 'overdue'
      ? 'Nobody has acknowledged this case in time'
      : dotted(
          was && `Severity rose from ${was} to ${severity}`,
          `${count(added, 'new finding')}, ${number(whole.count)} in all`,
        );
  return [
    { label: UPDATE_LABELS[is], value: why },
    ...notes.map((event) => ({ label: 'Earlier', value: eventPhrase(event) })),
  ];
}

/** For a summary of many cases: a few findings of each, and the same steps only once. */
export function summaryCards(groups: CaseEntry[], now: number): Card[] {
  const cards = groups.map((entry) => withItems(cardOf(entry, now), 3));
  return cards.map((card, index) => {
    return cards.findIndex(({ steps }) => steps[0] === card.steps[0]) === index
      ? card
      : { ...card, steps: [] };
  });
}

export function withItems(card: Card, most: number): Card {
  const items = card.items.slice(0, most);
  return { ...card, items, moreItems: card.moreItems + card.items.length - items.length };
}

/** The footnote still counts the findings. */
export function brief(card: Card): Card {
  return { ...card, facts: [], items: [], moreItems: 0, steps: [] };
}

/** In a list, the first finding speaks for the others only if all are known to agree. */
function reasonsOf({ count, findings, case: whole }: CaseEntry, first: Finding, isList: boolean): string {
  if (whole.count === count) return shown(whole.reasons.join(' · '), 400);
  const textOf = ({ reasons }: Finding) => reasons.join(' · ');
  const isShared =
    !isList || (count === findings.length && findings.every((one) => textOf(one) === textOf(first)));
  return `${isShared ? '' : `For ${shown(('label' in first.details && first.details.label) || first.subject, 80)}: `}${shown(textOf(first), 400)}`;
}

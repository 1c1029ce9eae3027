import { refangOwn } from '../../base/text/inert-text.ts';
import { dotted, type Fact, present, shown } from '../../base/text/phrases.ts';
import { count, number } from '../../base/text/wording.ts';
import { caseName } from '../../cases/case.ts';
import { stepsLeft } from '../../cases/summary.ts';
import type { Finding } from '../../findings/finding.ts';
import { accountName } from '../../findings/kinds/credentials.ts';
import { traitsOf } from '../../findings/kinds/kinds.ts';
import type { CaseEntry, Update } from '../case-entry.ts';
import {
  acrossOf,
  duePhrase,
  eventPhrase,
  organisationPhrase,
  ownerPhrase,
  progressPhrase,
} from './cases.ts';
import type { Card } from './model.ts';

const UPDATE_LABELS: Record<Update['is'], string> = {
  overdue: 'Overdue',
  reopened: 'Reopened',
  grown: 'Update',
};

/** Of a list. An infection's accounts are its list of work, so they are all shown. */
const ITEMS_SHOWN = 3;
const REMARKS_SHOWN = 3;

/** What happened, to whom, and what to do. The rest is on the case. */
export function cardOf(entry: CaseEntry, now: number): Card {
  const card = wholeCard(entry, now);
  return traitsOf(entry.kind).caseIs === 'event' ? card : withItems(card, ITEMS_SHOWN);
}

/** A ticket is worked at a desk, by somebody who may not be able to open the case. */
export function ticketCard(entry: CaseEntry, now: number): Card {
  const card = wholeCard(entry, now);
  const lead = leadOf(entry);
  const traits = traitsOf(entry.kind);
  // The facts of a private address would tell where the person has an account, and what it is called.
  const isPrivate = 'label' in lead.details && lead.details.label !== undefined;
  return isPrivate
    ? card
    : { ...card, facts: [...card.facts, ...(traits.caseFacts ?? traits.facts)(lead, now)] };
}

/** For several cases in one message: the same steps are given only once. */
export function cardsOf(groups: CaseEntry[], now: number): Card[] {
  const cards = groups.map((entry) => cardOf(entry, now));
  return cards.map((card, index) =>
    cards.findIndex(({ steps }) => `${steps}` === `${card.steps}`) === index ? card : { ...card, steps: [] },
  );
}

export function withItems(card: Card, most: number): Card {
  const items = card.items.slice(0, most);
  return { ...card, items, moreItems: card.moreItems + card.items.length - items.length };
}

export function brief(card: Card): Card {
  return { ...card, sentences: [], facts: [], items: [], moreItems: 0, steps: [] };
}

function leadOf({ findings: [lead] }: CaseEntry): Finding {
  if (!lead) throw new Error('A card needs at least one finding');
  return lead;
}

function wholeCard(entry: CaseEntry, now: number): Card {
  const { case: one, severity, update, ownHosts = [] } = entry;
  const traits = traitsOf(entry.kind);
  const lead = leadOf(entry);
  const onCard = { ...entry, lead, across: acrossOf(one) };
  const { sentences, items = [], moreItems = 0 } = traits.tell(onCard, now);
  const readable = (text: string) => refangOwn(text, [...one.domains, ...ownHosts]);
  const earlier = update?.notes?.map(
    (event): Fact => ({ label: 'Earlier', value: readable(eventPhrase(event)) }),
  );
  return {
    case: one,
    tone: severity,
    label: severity.toUpperCase(),
    headline: readable(`${update ? `${UPDATE_LABELS[update.is]}: ` : ''}${traits.headline(onCard)}`),
    sentences: [...extentOf(entry), ...sentences, ...worstPartOf(entry), ...remarksOf(entry)].map(readable),
    items: items.map(({ title, detail }) => ({ title: readable(title), detail: readable(detail) })),
    moreItems,
    facts: earlier ?? [],
    steps: stepsLeft(one, lead, entry.accounts),
    reference: { text: caseName(one.id), url: entry.link },
    footnote: dotted(
      organisationPhrase(one),
      one.status !== 'open' && one.status,
      one.owner !== null && readable(ownerPhrase(one)),
      progressPhrase(one),
      duePhrase(one, now),
    ),
    findings: entry.count,
  };
}

/** Why a case is told of again, and how much of it the card holds. */
function extentOf({ update, case: whole, count: held, severity, kind }: CaseEntry): string[] {
  const { noun } = traitsOf(kind);
  if (update && update.is !== 'overdue')
    return present(
      update.was && `Severity rose from ${update.was} to ${severity}.`,
      `${count(held, `new ${noun}`)}, ${number(whole.count)} in all.`,
    );
  return present(
    update && 'Nobody has acknowledged this case in time.',
    held < whole.count && `This is ${number(held)} of the case's ${count(whole.count, noun)}.`,
  );
}

/** For a list that is longer than its card: `5 of 301: Login for Microsoft 365, an identity provider.` */
function worstPartOf({ case: whole, count: held, findings }: CaseEntry): string[] {
  const isLong = held === whole.count && held > ITEMS_SHOWN;
  const [reason] = findings[0]?.reasons ?? [];
  const counted = isLong && whole.reasons.find((one) => one.endsWith(`: ${reason}`));
  return present(counted && `${shown(counted, 160)}.`);
}

/** The reasons that the card does not give in other words. One that may not hold for all names its account. */
function remarksOf({ findings, count: held, kind, case: whole }: CaseEntry): string[] {
  const traits = traitsOf(kind);
  const isOfAll = (reason: string) =>
    traits.subjectIs !== 'account' ||
    (findings.every(({ reasons }) => reasons.includes(reason)) &&
      (traits.caseIs === 'event' || held === findings.length || whole.reasons.includes(reason))) ||
    findings.every(({ subject }) => subject === findings[0]?.subject);
  const remarks = new Map<string, string>();
  for (const finding of traits.subjectIs === 'account' ? findings : findings.slice(0, 1)) {
    const name = accountName({ ...finding, details: 'label' in finding.details ? finding.details : {} }, 80);
    for (const reason of finding.reasons) {
      if (traits.isTold(reason, finding) || remarks.has(reason)) continue;
      remarks.set(
        reason,
        `${isOfAll(reason) ? '' : `For ${name}: `}${shown(reason.replace(/\.$/, ''), 160)}.`,
      );
    }
  }
  // Those of all come first, so that nothing crowds out a warning such as that the data is made up.
  return [...remarks]
    .sort(([a], [b]) => Number(isOfAll(b)) - Number(isOfAll(a)))
    .slice(0, REMARKS_SHOWN)
    .map(([, remark]) => remark);
}

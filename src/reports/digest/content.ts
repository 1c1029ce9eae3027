import { brief, cardOf, summaryCards } from '../../alerts/cards/card.ts';
import { agePhrase, changeFacts, morePhrase, ownerPhrase } from '../../alerts/cards/cases.ts';
import type { Block, Card, Content, Tone } from '../../alerts/cards/model.ts';
import { cardTitle } from '../../alerts/cards/phrases.ts';
import type { CaseEntry } from '../../alerts/case-entry.ts';
import { day, localTime, moment } from '../../base/text/dates.ts';
import type { Fact } from '../../base/text/phrases.ts';
import { dotted, facts, shown } from '../../base/text/phrases.ts';
import { count, number } from '../../base/text/wording.ts';
import { DAY, HOUR } from '../../base/time.ts';
import { caseName } from '../../cases/case.ts';
import { SEVERITIES } from '../../findings/finding.ts';
import { coverageFacts, coveragePhrases, coverageVerdict, isCovered } from '../../health/coverage/wording.ts';
import type { Credits } from '../../vendor/quotas/credits.ts';
import type { DigestNotice } from './compose.ts';

/** A day on which the clocks go back, with a digest that is a little late. */
const LONGEST_DAY = 26 * HOUR;

export function digestContent(digest: DigestNotice, now: number): Content {
  const { needAction, cases } = digest;
  const isQuiet = newCount(digest) + needAction.total + cases.inProgress.total + cases.closed.total === 0;
  const title = digestVerdict(digest);
  const label =
    digest.to - digest.from > LONGEST_DAY
      ? dotted('Digest', periodOf(digest))
      : dotted('Daily digest', localTime(digest.to, digest.timezone).date);
  return {
    subject: title,
    banner: { tone: toneOf(digest), label, title },
    blocks: isQuiet
      ? [quietLine(digest)]
      : [
          ...coverageBlocks(digest),
          ...needActionBlocks(digest, now),
          ...inProgressBlocks(digest, now),
          ...newBlocks(digest, now),
          ...closedBlocks(digest),
          ...trendBlocks(digest, now),
          ...operationsBlocks(digest),
        ],
  };
}

export function digestVerdict(digest: DigestNotice): string {
  const total = digest.needAction.total;
  const inProgress = digest.cases.inProgress.total;
  const coverage = coverageVerdict(digest.coverage);
  const fresh = newCount(digest);
  if (total > 0) return `${count(total, 'needs action', 'need action')}, ${coverage}`;
  if (inProgress > 0)
    return `${number(inProgress)} in progress, ${fresh > 0 ? number(fresh) : 'nothing'} new, ${coverage}`;
  if (fresh > 0) return `${number(fresh)} new, nothing needs action, ${coverage}`;
  return isCovered(digest.coverage) ? `All clear, ${coverage}` : `Nothing new, but ${coverage}`;
}

function periodOf({ from, to, timezone }: DigestNotice): string {
  return `${moment(from, timezone)} to ${moment(to, timezone)}`;
}

export function newCount({ cases }: DigestNotice): number {
  return SEVERITIES.reduce((sum, severity) => sum + cases.new[severity], 0);
}

function isSame(one: CaseEntry, other: CaseEntry): boolean {
  return one.case.id === other.case.id;
}

function toneOf({ needAction, coverage }: DigestNotice): Tone {
  if (needAction.groups.some(({ severity }) => severity === 'critical')) return 'critical';
  if (needAction.total > 0) return 'high';
  return isCovered(coverage) ? 'good' : 'medium';
}

function quietLine(digest: DigestNotice): Block {
  const { coverage, timezone, counted, operations } = digest;
  const undelivered = operations?.undelivered ?? 0;
  const credits = creditsLeft(operations?.credits ?? []);
  const text = dotted(
    ...coveragePhrases(coverage, timezone),
    counted.history > 0 && `${count(counted.history, 'past finding')} stored`,
    counted.ignored > 0 && `${count(counted.ignored, 'finding')} ignored`,
    openHistoryPhrase(digest),
    undelivered > 0 && `${count(undelivered, 'message')} undelivered`,
    credits && `Credits left: ${credits}`,
  );
  return { type: 'text', text };
}

function openHistoryPhrase({ cases }: DigestNotice): string | false {
  const open = cases.openHistory;
  return (
    open > 0 &&
    `${count(open, 'critical or high case')} from the baseline ${open > 1 ? 'are' : 'is'} still open`
  );
}

function coverageBlocks(digest: DigestNotice): Block[] {
  const { coverage, timezone, forClient } = digest;
  const period = `${periodOf(digest)} (${timezone})`;
  return [
    { type: 'facts', facts: [...facts({ Period: period }), ...coverageFacts(coverage, timezone, forClient)] },
  ];
}

function needActionBlocks(digest: DigestNotice, now: number): Block[] {
  const {
    needAction: { total, groups },
    groups: fresh,
    forClient,
  } = digest;
  const openHistory = openHistoryPhrase(digest);
  const history: Block[] = openHistory ? [{ type: 'text', text: `${openHistory}.` }] : [];
  if (total === 0) return history;
  const news = groups.flatMap((entry) => fresh.filter((one) => isSame(one, entry)));
  const newsCards = summaryCards(news, now);
  const cards = groups.map((entry) =>
    worklistCard(entry, newsCards[news.findIndex((one) => isSame(one, entry))], now),
  );
  return [
    { type: 'heading', text: `To do: ${count(total, 'case')}` },
    { type: 'cards', cards, omitted: { groups: total - groups.length, findings: 0 }, forClient },
    ...history,
  ];
}

function inProgressBlocks({ cases }: DigestNotice, now: number): Block[] {
  const lines = cases.inProgress.shown.map((one) => ({
    case: one,
    label: caseName(one.id),
    value: dotted(
      one.severity,
      shown(one.title, 60),
      shown(one.organisation, 60),
      ownerPhrase(one),
      agePhrase(one, now),
    ),
  }));
  return listBlocks('In progress', cases.inProgress.total, lines);
}

function closedBlocks({ cases }: DigestNotice): Block[] {
  return listBlocks('Closed', cases.closed.total, changeFacts(cases.closed.shown));
}

function listBlocks(heading: string, total: number, lines: Fact[]): Block[] {
  if (total === 0) return [];
  const more: Block[] =
    total > lines.length ? [{ type: 'text', text: morePhrase(total - lines.length) }] : [];
  return [
    { type: 'heading', text: `${heading}: ${count(total, 'case')}` },
    { type: 'facts', facts: lines },
    ...more,
  ];
}

/** @param news the card of the case's new findings, which are told here so that it is listed once */
function worklistCard(entry: CaseEntry, news: Card | undefined, now: number): Card {
  const card = withNews(brief(cardOf(entry, now)), news);
  const firstSeenAt = Math.min(
    now,
    entry.case.openedAt,
    ...entry.findings.map((finding) => finding.firstSeenAt),
  );
  return {
    ...card,
    footnote: dotted(
      card.footnote,
      now - firstSeenAt < DAY ? 'new' : `open for ${count(Math.floor((now - firstSeenAt) / DAY), 'day')}`,
    ),
  };
}

/** The new findings may be only some of those that need action, or milder ones beside them. */
function withNews(card: Card, news: Card | undefined): Card {
  if (!news) return card;
  const { items, moreItems, steps } = news;
  const isAlike = news.findings === card.findings && cardTitle(news) === cardTitle(card);
  return {
    ...card,
    facts: [...facts({ New: !isAlike && cardTitle(news) }), ...news.facts],
    items,
    moreItems,
    steps,
  };
}

function newBlocks(digest: DigestNotice, now: number): Block[] {
  const { cases, omitted, counted, needAction, forClient } = digest;
  const groups = digest.groups.filter((entry) => !needAction.groups.some((one) => isSame(one, entry)));
  const total = newCount(digest);
  const tallies = SEVERITIES.toReversed().map((tone) => ({ tone, label: tone, amount: cases.new[tone] }));
  const elsewhere = total - cases.new.low - groups.length - omitted.groups;
  const rest = facts({
    'Under other headings': elsewhere > 0 && count(elsewhere, 'case'),
    'Not listed': dotted(
      counted.repeats > 0 && count(counted.repeats, 'repeat of a known login', 'repeats of known logins'),
      counted.otherLow > 0 && count(counted.otherLow, 'low-severity finding'),
      counted.ignored > 0 && `${number(counted.ignored)} ignored`,
    ),
    Baseline: counted.history > 0 && `${count(counted.history, 'past finding')} stored, with no alerts`,
  });
  const blocks: Block[] = [{ type: 'heading', text: `New: ${count(total, 'case')}` }];
  if (total > 0) blocks.push({ type: 'tallies', tallies });
  if (groups.length + omitted.groups > 0)
    blocks.push({ type: 'cards', cards: summaryCards(groups, now), omitted, forClient });
  if (rest.length > 0) blocks.push({ type: 'facts', facts: rest });
  return blocks.length > 1 ? blocks : [];
}

function trendBlocks({ trend }: DigestNotice, now: number): Block[] {
  const [first] = trend;
  const last = trend.at(-1);
  if (!first || !last) return [];
  const nameOf = (entry: typeof first) => day(Date.parse(entry.day), now);
  const total = trend.reduce((sum, entry) => sum + entry.count, 0);
  const peak = trend.reduce((most, entry) => (entry.count >= most.count ? entry : most));
  const caption =
    total > 0
      ? `${count(total, 'new finding')}, most on ${nameOf(peak)} (${number(peak.count)})`
      : 'No new findings';
  return [
    { type: 'heading', text: `Last ${count(trend.length, 'day')}` },
    { type: 'trend', days: trend, firstDay: nameOf(first), lastDay: nameOf(last), caption },
  ];
}

function operationsBlocks({ operations }: DigestNotice): Block[] {
  if (!operations) return [];
  const { credits, undelivered } = operations;
  const list = facts({
    'Credits left': creditsLeft(credits),
    Undelivered: undelivered > 0 && `${count(undelivered, 'message')}: see "leakbell outbox"`,
  });
  if (list.length === 0) return [];
  return [
    { type: 'heading', text: 'Operations' },
    { type: 'facts', facts: list },
  ];
}

function creditsLeft(credits: Credits[]): string {
  return credits
    .map(({ quota, remaining, size }) => `${number(remaining)} of ${number(size)} ${quota}`)
    .join(', ');
}

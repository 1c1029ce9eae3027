import { type Fact, type Item, shown } from '../../base/text/phrases.ts';
import { count } from '../../base/text/wording.ts';
import { DAY } from '../../base/time.ts';
import type { WatchedDomain } from '../../targets/domain.ts';
import type { Accounts } from '../company-accounts.ts';
import type { Assessment, Severity } from '../severity.ts';
import type { SightingOf } from '../sighting.ts';

/** What is known when a sighting is rated. */
export interface Circumstances {
  domain: WatchedDomain;
  now: number;
  /** Whether an earlier finding has the sighting's login. */
  isKnown?: boolean;
}

/** Some findings of one kind that are shown together. */
export interface Together<Details> {
  /** The worst of them. */
  lead: SightingOf<Details>;
  count: number;
  /** Distinct subjects; null when they went uncounted. */
  subjects: number | null;
  /** Their organisation, if they may be at several of its domains. */
  across?: string;
}

/** The same, on a card: with the worst few, and how many of the subjects no earlier finding named. */
export interface OnCard<Details> extends Together<Details> {
  findings: SightingOf<Details>[];
  newSubjects: number;
  accounts?: Accounts;
}

/** How far the work on a case has come. */
export interface Progress {
  accounts?: Accounts;
  isAcknowledged?: boolean;
  /** No account of its infection is exposed any more. */
  isReady?: boolean;
}

/** What a message says between its headline and its steps. */
export interface Telling {
  sentences: string[];
  items?: Item[];
  /** How many `items` leaves out. */
  moreItems?: number;
}

/** All that leakbell knows about one kind of finding. What is shown is inert and defanged, except where it says raw. */
export interface KindTraits<Details> {
  label: string;
  /** What one finding is, for counting. */
  noun: string;
  /** What to do about a finding, in order, less what is done. They are read as one sentence. */
  steps(finding: SightingOf<Details>, progress?: Progress): string[];
  subjectIs: 'account' | 'name' | 'prose';
  /** What is dated this shortly before a baseline began is news, not history. */
  newsWithinMs: number;
  /**
   * - `event`: one thing that happened, told by its worst findings.
   * - `list`: many accounts, each with reasons of its own.
   * - `batch`: a list that takes findings for a day, or until somebody acts on it.
   */
  caseIs: 'event' | 'list' | 'batch';

  /** The severity table of docs/sources.md. The first match wins. */
  rate(sighting: SightingOf<Details>, circumstances: Circumstances): Assessment;
  /** Equal for the findings of one organisation that are one case. It is stored, so it never changes. */
  caseKey(sighting: SightingOf<Details>): string[];

  /** A case's name, from its first finding. Raw. */
  title(first: SightingOf<Details>): string;
  /** What happened and to whom, without the severity. */
  headline(findings: Together<Details>): string;
  /** What tells a finding from others with its subject. Raw. */
  about(finding: SightingOf<Details>): string | undefined;
  /** What is known of one finding. It names the site of a private login, so it is not for messages. */
  facts(finding: SightingOf<Details>, now: number): Fact[];
  /** What of that holds for the finding's whole case, if not all of it does. */
  caseFacts?(finding: SightingOf<Details>, now: number): Fact[];

  /** What a message says of some findings. It is read on a phone, so the rest is left to the case. */
  tell(findings: OnCard<Details>, now: number): Telling;
  /** Whether `headline` or `tell` says this reason in other words. A message adds the others. */
  isTold(reason: string, finding: SightingOf<Details>): boolean;
}

export const WEEK = 7 * DAY;
export const MONTH = 30 * DAY;

/** Dated within the last 30 days. Any other infection, an undated one too, is old-dated. */
export function isRecent({ occurredAt }: { occurredAt: number | null }, now: number): boolean {
  return occurredAt !== null && now - occurredAt <= MONTH;
}

export function rated(severity: Severity, ...reasons: string[]): Assessment {
  return { severity, reasons };
}

/** `examp1e[.]com and 2 others` */
export function leadAndOthers({ lead, subjects, count: size }: Together<unknown>, noun: string): string {
  const [subject, others] = [shown(lead.subject, 80), (subjects ?? size) - 1];
  return others > 0 ? `${subject} and ${count(others, noun)}` : subject;
}

export function domainOrOrganisation({ lead, across }: Together<unknown>): string {
  return shown(across ?? lead.domain, 80);
}

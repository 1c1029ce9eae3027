import { caseless, personOf } from '../base/text/match.ts';
import type { Part } from '../targets/actor.ts';

import { type Severity, type Status, severityRank } from './finding.ts';
import type { Kind } from './kinds/kinds.ts';
import { FINDING_STATUS } from './status.ts';

/** The conditions that the running counts can answer too. Every one that is present must hold. */
export interface CountFilter {
  domains?: string[];
  /** Their keys. A finding's organisation is that of its case. */
  organisations?: string[];
  /** Of an organisation that has any of these, only what is at their domains. */
  parts?: Part[];
  kinds?: Kind[];
  severities?: Severity[];
  statuses?: Status[];
  baseline?: boolean;
}

export interface FindingFilter extends CountFilter {
  caseId?: number;
  outsideCase?: number;
  seqs?: number[];
  /** The account as it is stored. */
  accountInCase?: [account: string, caseId: number];
  /** A whole subject, however the same person's is written. */
  account?: string;
  /** First seen at this time or later. */
  since?: number;
  /** First seen before this time. */
  until?: number;
  /** A literal part of the subject, the id, a detail's value or a login on its machine, in any letter case. */
  text?: string;
  ignored?: boolean;
  /** A row of a login that is known, or whose password no longer works. */
  notNews?: boolean;
  afterSeq?: number;
  throughSeq?: number;
  /** Waiting in the outbox for this channel. It needs `caseId`. */
  waitingFor?: string;
}

type Conditions = { [Name in keyof FindingFilter]-?: string };

export const oneOf = (column: string, name: string) => `${column} IN (SELECT value FROM json_each(:${name}))`;

export const ORGANISATION_OF_CASE = '(SELECT organisation FROM cases WHERE cases.id = case_id)';
/** With `:domains` null, every domain passes. */
export const IN_DOMAINS = '(:domains IS NULL OR domain IN (SELECT value FROM json_each(:domains)))';
export const IN_PARTS = 'domain IN (SELECT value ->> 1 FROM json_each(:parts))';
export const isWhole = (organisation: string) =>
  `${organisation} NOT IN (SELECT value ->> 0 FROM json_each(:parts))`;

const ownerConditions = (organisation: string) => ({
  organisations: oneOf(organisation, 'organisations'),
  parts: `(${isWhole(organisation)} OR ${IN_PARTS})`,
});

const CONDITIONS: Conditions = {
  domains: oneOf('domain', 'domains'),
  kinds: oneOf('kind', 'kinds'),
  // The plus keeps SQLite from choosing a plan that then has to sort a whole case.
  severities: oneOf('+severity', 'severities'),
  statuses: oneOf(FINDING_STATUS, 'statuses'),
  baseline: 'baseline = :baseline',
  caseId: 'case_id = :caseId',
  outsideCase: 'case_id <> :outsideCase',
  seqs: oneOf('seq', 'seqs'),
  // The plus makes SQLite start from the account's few findings, and not from all of the case's.
  accountInCase: 'account = :accountInCase ->> 0 AND +case_id = :accountInCase ->> 1',
  account: 'account = :account',
  since: 'first_seen_at >= :since',
  until: 'first_seen_at < :until',
  ignored: 'ignored = :ignored',
  notNews: "coalesce(novelty IN ('known', 'dead'), 0) = :notNews",
  afterSeq: 'seq > :afterSeq',
  throughSeq: 'seq <= :throughSeq',
  waitingFor: `+seq IN (
    SELECT value FROM items, json_each(items.findings) WHERE items.case_id = :caseId AND channel = :waitingFor
  )`,
  ...ownerConditions(ORGANISATION_OF_CASE),
  // Last, since it costs the most.
  text: `(holds_text(:text, id, subject, details) OR kind = 'stealer' AND case_id IN (
    SELECT case_id FROM machine_logins WHERE holds_text(:text, '', username, json_quote(host))
  ))`,
};

/** The SQL depends only on which conditions are present; every value is bound. */
export function whereClause(
  filter: FindingFilter,
  known: Record<string, string> = CONDITIONS,
): {
  where: string;
  values: Record<string, string | number>;
} {
  const stored: Record<string, string | number | boolean | unknown[] | undefined> = {
    ...filter,
    severities: filter.severities?.map(severityRank),
    account: filter.account && personOf(filter.account),
    text: filter.text && caseless(filter.text),
  };
  const conditions = ['TRUE'];
  const values: Record<string, string | number> = {};
  for (const [name, condition] of Object.entries(known)) {
    const value = stored[name];
    if (value === undefined) continue;
    conditions.push(condition);
    values[name] = Array.isArray(value)
      ? JSON.stringify(value)
      : typeof value === 'boolean'
        ? Number(value)
        : value;
  }
  return { where: conditions.join(' AND '), values };
}

/** For a table of counts or a log, which has its own columns for the status and the organisation. */
export const COUNT_CONDITIONS = {
  ...CONDITIONS,
  statuses: oneOf('status', 'statuses'),
  ...ownerConditions('organisation'),
};

import type { HonoRequest } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { Account } from '../../accounts/account.ts';
import type { Marking } from '../../accounts/marking.ts';
import { LONGEST_NAME, LONGEST_NOTE, Refused } from '../../cases/refusal.ts';
import { STATUSES, type Status } from '../../findings/finding.ts';
import { bodyOf } from '../body.ts';

const FORM_TYPE = 'application/x-www-form-urlencoded';
const MOST_SELECTED = 100;

/** Other types of body are refused, since the CSRF check looks only at what a form can send. */
export async function formOf(request: HonoRequest): Promise<URLSearchParams> {
  if (!request.header('Content-Type')?.startsWith(FORM_TYPE))
    throw new HTTPException(415, { message: `The body must be ${FORM_TYPE}.\n` });
  return new URLSearchParams((await bodyOf(request)).toString());
}

/** What was put into a form that was not carried out, to be offered again. */
export interface Draft {
  note: string;
  /** Absent unless another was typed than the one shown. */
  owner?: string;
  /** Ids of cases. */
  selected: number[];
  /** The ticked accounts. Absent unless the form was that of accounts. */
  accounts?: string[];
  /** The button was one that assigns to its user. */
  isTaking?: boolean;
}

/** A draft, with why it was not carried out. */
export interface Retry extends Draft {
  reason: string;
}

/** The texts are cut short, since a draft is also kept for somebody who has not signed in. */
export function draftOf(form: URLSearchParams): Draft {
  return {
    note: (form.get('note') ?? '').slice(0, 4 * LONGEST_NOTE),
    owner: ownerIn(form)?.slice(0, 4 * LONGEST_NAME),
    isTaking: form.has('take'),
    selected: selectedIn(form).map(({ caseId }) => caseId),
    accounts: form.has('mark') ? accountsIn(form).map((name) => name.slice(0, LONGEST_NOTE)) : undefined,
  };
}

export function ownerIn(form: URLSearchParams): string | undefined {
  const typed = form.get('owner')?.trim();
  return typed === (form.get('shown') ?? '') ? undefined : typed;
}

/** How a list's form names a case: with the version that was shown. */
export function selectionOf({ id, version }: { id: number; version: number }): string {
  return `${id}.${version}`;
}

export function selectedIn(form: URLSearchParams): { caseId: number; version: number }[] {
  const refs = form
    .getAll('case')
    .slice(0, MOST_SELECTED)
    .map((value) => value.split('.').map(Number));
  return [...new Map(refs.map(([caseId = 0, version = 0]) => [caseId, { caseId, version }])).values()];
}

/** How a query names several accounts at once. */
export function accountFields(names: string[]): string {
  return `${new URLSearchParams(names.map((name): [string, string] => ['account', name]))}`;
}

export function accountsIn(form: URLSearchParams): string[] {
  return form.getAll('account').slice(0, MOST_SELECTED);
}

/** It changes with each new leak, so that nobody closes one that they have not seen. */
export function versionOfAccount({ cases, logins, lastLeakedAt }: Account): string {
  return [lastLeakedAt, logins.length, cases.at(-1)].join('.');
}

/** @throws Refused */
export function markIn(form: URLSearchParams): Marking['status'] {
  const status = statusIn(form, 'mark');
  if (status && status !== 'acknowledged') return status;
  throw new Refused('invalid', 'An account can be resolved, dismissed or reopened.');
}

/** @throws Refused */
export function statusIn(form: URLSearchParams, name: string): Status | undefined {
  const typed = form.get(name);
  const status = STATUSES.find((one) => one === typed);
  if (status || typed === null) return status;
  throw new Refused('invalid', `Choose a status: ${STATUSES.join(', ')}.`);
}

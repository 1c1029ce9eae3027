import { z } from 'zod';
import { STATE_WORDS } from '../../accounts/search.ts';
import { BLOCKLIST_FORMATS } from '../../cases/blocklist-formats.ts';
import { EVENT_TYPES } from '../../cases/event.ts';
import { LONGEST_NAME, LONGEST_NOTE } from '../../cases/refusal.ts';
import { ACTIONS } from '../../directories/containment/action.ts';
import { SEVERITIES, STATUSES } from '../../findings/finding.ts';
import { KINDS } from '../../findings/kinds/kinds.ts';
import { LONGEST_SEARCH } from '../../findings/typed-filter.ts';

// These check each request, and the OpenAPI description is made from them.

const MOST_ITEMS = 500;
const MOST_VALUES = 100;

const word = z.string().trim().min(1).max(LONGEST_SEARCH);
const accountName = z.string().trim().min(1);
const flag = z.preprocess((typed) => z.stringbool().safeParse(typed).data ?? typed, z.boolean());

/** With commas, or as a repeated parameter. */
function list<Item extends z.ZodType>(item: Item, description: string) {
  const split = (typed: unknown) => [typed].flat().flatMap((one) => String(one).split(','));
  return z.preprocess(split, z.array(item).max(MOST_VALUES)).optional().describe(description);
}

function wordsOf<const Word extends string>(words: readonly Word[]) {
  return z.preprocess((typed) => String(typed).trim().toLowerCase(), z.enum(words));
}

const listing = z.strictObject({
  limit: z
    .preprocess(Number, z.int().min(1).max(MOST_ITEMS))
    .default(100)
    .describe('The most items to give.'),
  after: z
    .string()
    .regex(/^\d{1,15}$/, 'must be the "next" of an earlier reply')
    .transform(Number)
    .optional()
    .describe('The `next` of the page before.'),
  org: list(word, 'Keys of organisations.'),
  domain: list(word, 'Watched domains.'),
  tag: list(word, 'Domains with any of these tags.'),
  kind: list(wordsOf(KINDS), 'Kinds of finding.'),
  severity: list(wordsOf(SEVERITIES), 'Severities.'),
  status: list(wordsOf(STATUSES), 'Statuses.'),
  since: word.optional().describe('From a UTC day (2027-01-05), a time with its zone, or an age (7d).'),
  until: word.optional().describe('Up to the end of a UTC day, or before a time or an age.'),
  baseline: flag.optional().describe('True for history alone, false for what was new.'),
  text: word.optional().describe("A part of a finding's subject, id or details."),
  case: word.optional().describe("A case's id, such as C-12."),
});

export const findingsQuery = listing;

export const casesQuery = listing.extend({
  owner: word.optional().describe('In any letter case.'),
  overdue: flag
    .refine(Boolean, 'must be true, or left out')
    .optional()
    .describe('Only cases that are open and past their deadline.'),
});

export const eventsQuery = casesQuery.extend({ type: list(wordsOf(EVENT_TYPES), 'Types of event.') });

export const accountsQuery = listing.pick({ limit: true, org: true, severity: true }).extend({
  after: word.optional().describe('The `next` of the page before.'),
  case: word
    .optional()
    .describe("A case's id, such as C-12. Each account is then as it stands in that case."),
  state: list(wordsOf(STATE_WORDS), 'States. The default is `exposed`, or with `account`, `all`.'),
  account: accountName.optional().describe("Any alias, tag or prefix of one person's name."),
});

export const blocklistQuery = z.strictObject({
  org: list(word, 'Keys of organisations.'),
  status: list(wordsOf(STATUSES), 'All lookalikes with these statuses, confirmed or not. Never dismissed.'),
  format: wordsOf(BLOCKLIST_FORMATS).default('text').describe('How to write it.'),
});

export const noQuery = z.strictObject({});

const accountNames = z.array(accountName).min(1).max(MOST_VALUES);
const action = z.enum(ACTIONS).default('revoke-sessions');

export const containmentQuery = z.strictObject({
  action,
  account: z
    .preprocess((typed) => [typed].flat(), accountNames)
    .optional()
    .describe('Only these accounts, in a case of any size. Repeat the parameter for each.'),
});

export const containmentRequest = z.strictObject({
  action,
  accounts: accountNames.optional().describe('Those that the preview named in `account`.'),
});

export const amendment = z
  .strictObject({
    status: z.enum(STATUSES).optional(),
    owner: z.string().max(LONGEST_NAME).nullable().optional().describe('Any name, or null for nobody.'),
    note: z.string().trim().min(1).max(LONGEST_NOTE).optional(),
    accounts: accountNames
      .optional()
      .describe('With it, `status` and `note` apply to these accounts of the case, and not to the case.'),
  })
  .refine((fields) => Object.keys(fields).length > 0, {
    error: 'needs a status, an owner or a note',
    when: ({ issues }) => issues.length === 0,
  });

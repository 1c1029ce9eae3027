import { z } from 'zod';
import { ACCOUNT_STATES } from '../../accounts/account.ts';
import { EVENT_TYPES } from '../../cases/event.ts';
import { ACTIONS } from '../../directories/containment/action.ts';
import { SEVERITIES, STATUSES } from '../../findings/finding.ts';
import { KINDS } from '../../findings/kinds/kinds.ts';
import { MACHINE_STATES } from '../../findings/machine.ts';
import { LOGIN_CLASSES } from '../../targets/login-class.ts';

// What the API answers. A field may be added, but none renamed or removed.

/** The schemas that the OpenAPI description refers to by name. */
export const named = z.registry<{ id: string }>();

export function reply<Schema extends z.ZodType>(id: string, schema: Schema): Schema {
  named.add(schema, { id });
  return schema;
}

const time = z.iso.datetime();
const amount = z.int().min(0);
const texts = z.array(z.string());
export const caseId = z.string().regex(/^C-\d+$/);

const caseFields = {
  id: caseId,
  organisation: z.string(),
  kind: z.enum(KINDS),
  title: z.string().describe('It may hold text from the vendor, as may `reasons`.'),
  severity: z.enum(SEVERITIES),
  reasons: texts,
  status: z.enum(STATUSES),
  owner: z.string().nullable(),
  history: z.boolean().describe('A baseline stored it without an alert.'),
  count: amount.describe('How many findings it has.'),
  exposed: amount.describe('How many of its accounts are still exposed.'),
  version: amount.describe('It goes up with each change.'),
  link: z.string().nullable(),
  openedAt: time,
  dueAt: time.nullable(),
  acknowledgedAt: time.nullable(),
  closedAt: time.nullable(),
};

const event = reply(
  'Event',
  z.object({
    seq: amount,
    case: caseId,
    at: time,
    actor: z.string(),
    type: z.enum(EVENT_TYPES),
    note: z.string().optional(),
    owner: z.string().optional(),
    account: z.string().optional().describe('The account that it is about, if it is about one.'),
  }),
);

const finding = reply(
  'Finding',
  z.object({
    id: z.string(),
    kind: z.enum(KINDS),
    domain: z.string(),
    tags: texts,
    subject: z.string(),
    severity: z.enum(SEVERITIES),
    reasons: texts,
    occurredAt: time.nullable(),
    firstSeenAt: time,
    details: z.looseObject({}).describe('Its fields depend on `kind`. None holds a password.'),
    case: caseId.optional(),
    organisation: z.string().optional(),
    status: z.enum(STATUSES),
  }),
);

const account = reply(
  'Account',
  z.object({
    account: z.string().describe('Text from the vendor, as is `site`.'),
    organisation: z.string(),
    state: z.enum(ACCOUNT_STATES),
    severity: z.enum(SEVERITIES),
    lastLeakedAt: time,
    passwordChangedAt: time.nullable(),
    checkedAt: time.nullable().describe('When the directory or the people file last answered for it.'),
    logins: z.array(
      z.object({
        site: z.string().nullable().describe('Null for a private login.'),
        class: z.enum(LOGIN_CLASSES),
        state: z.enum(ACCOUNT_STATES),
      }),
    ),
    cases: z.array(caseId),
  }),
);

const directoryFacts = reply(
  'DirectoryFacts',
  z.object({
    account: z.enum(['enabled', 'disabled', 'missing', 'ambiguous', 'unchecked']),
    sure: z.boolean(),
    admin: z.boolean().optional(),
    mfa: z.boolean().optional(),
    passwordChangedAt: time.optional(),
  }),
);

const progress = {
  state: z.enum(['planned', 'under way', 'done', 'refused', 'unknown']),
  reason: z
    .string()
    .nullable()
    .describe('Why it was refused or is unknown, or a caution about one that is planned.'),
};

export const containment = reply(
  'Containment',
  z.object({
    case: caseId,
    action: z.enum(ACTIONS),
    directory: z.string(),
    accounts: z.array(
      z.object({
        username: z.string(),
        signInName: z.string().nullable(),
        directory: directoryFacts,
        ...progress,
        doneBefore: z
          .object({ at: time, actor: z.string() })
          .nullable()
          .describe('The last time before this that it was done for the case.'),
      }),
    ),
    limits: z.string().describe('What this does not end. Show it to whoever relies on it.'),
  }),
);

export const caseInFull = reply(
  'CaseInFull',
  z.object({
    ...caseFields,
    accounts: z
      .array(
        z.object({
          username: z.string(),
          hosts: texts,
          label: z.string().optional(),
          directory: directoryFacts.optional(),
          sessions: z
            .object({
              ...progress,
              laterTry: z.object(progress).optional().describe('The last try, if it came later and failed.'),
            })
            .optional(),
        }),
      )
      .nullable()
      .describe('Null for a case of over 5,000 findings: list its accounts with /accounts?case=.'),
    machine: z
      .enum(MACHINE_STATES)
      .optional()
      .describe('For an infection. Until it is read, there may be more accounts.'),
    events: z.array(event),
    warning: z
      .string()
      .optional()
      .describe('Only in reply to resolving: the directory shows that leaked passwords have not changed.'),
  }),
);

const next = z.string().nullable().describe('Pass it as `after` for the next page. Null on the last.');

export const casePage = reply(
  'CasePage',
  z.object({ items: z.array(reply('Case', z.object(caseFields))), next }),
);
export const accountPage = reply('AccountPage', z.object({ items: z.array(account), next }));
export const findingPage = reply('FindingPage', z.object({ items: z.array(finding), next }));
export const eventPage = reply(
  'EventPage',
  z.object({
    items: z.array(event),
    next: z.string().describe('Keep it, and pass it as `after` at any later time.'),
  }),
);

export const workerStatus = reply(
  'Status',
  z.object({
    healthy: z.boolean().describe('A poll has succeeded, and there is no problem.'),
    problems: z.array(
      z.object({
        key: z.string(),
        title: z.string(),
        detail: z.string().optional(),
        advice: z.string(),
        since: time,
        domains: texts,
        blocking: z.boolean().describe('It stops polls or deliveries.'),
      }),
    ),
    coverage: z.object({
      domains: texts,
      checkedAt: time.nullable().describe('All that is no gap was checked at this time or later.'),
      gaps: z.array(
        z.object({ source: z.string(), domains: texts, reason: z.string(), checkedAt: time.nullable() }),
      ),
      off: texts.describe("Sources outside the vendor's plan."),
      recentGaps: z
        .array(
          z.object({
            from: time,
            to: time.nullable(),
            reason: z.string(),
            sources: texts,
            caughtUp: z.boolean(),
          }),
        )
        .describe('Times in the last week when checks were late.'),
    }),
    cases: z.object({ needingAction: amount, inProgress: amount, overdue: amount }),
    findings: z.object({ total: amount, needingAction: amount }),
    credits: z
      .array(
        z.object({
          key: z.string().optional().describe('Its API key, by organisation, where there are several.'),
          quota: z.string(),
          remaining: amount,
          size: amount,
        }),
      )
      .describe('Empty for a user with a scope.'),
  }),
);

export const problemDetail = reply(
  'Problem',
  z.object({ type: z.string(), title: z.string(), status: z.int(), detail: z.string() }),
);

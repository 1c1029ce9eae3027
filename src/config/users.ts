import { z } from 'zod';
import { normalise } from '../base/text/match.ts';
import { LEAKBELL } from '../cases/event.ts';
import { operator, ROLES, type User } from '../targets/actor.ts';
import type { WatchedDomain } from '../targets/domain.ts';
import { readerOf, scope } from './channels.ts';
import type { KeyPath, Mistake } from './config-error.ts';
import { oneOf, text } from './values.ts';

const SHORTEST_TOKEN = 16;

export const token = z
  .string()
  .min(SHORTEST_TOKEN, `must be at least ${SHORTEST_TOKEN} characters: try openssl rand -hex 24`);

const userName = z
  .string()
  .regex(
    /^[\p{L}\p{N}][\p{L}\p{N} .@_-]{0,63}$/u,
    'must be a name of up to 64 letters, digits, dots and dashes',
  )
  .refine((name) => normalise(name) !== LEAKBELL, 'is the name for what leakbell does by itself');

const user = z
  .strictObject({
    token: token.optional().describe("Signs in to the pages, and is the API's bearer token."),
    email: text
      .regex(/^[^\s@<>*]+@[^\s@<>*]+$/, 'must be one whole address, as in analyst1@example.com')
      .toLowerCase()
      .optional()
      .describe('The address that signs in through http.oidc.'),
    subject: text
      .optional()
      .describe("The provider's id for their account; by default, that of their first sign-in."),
    slack: text
      .regex(/^[UW][A-Z0-9]{2,}$/, 'must be a member id from Slack, such as U0123456789')
      .optional()
      .describe('Their member id, for the buttons of a Slack app; by default, they are found by email.'),
    role: oneOf(ROLES).default('viewer').describe('A viewer, the default, reads. A responder also acts.'),
    scope: scope.optional().describe('The organisations that this user knows of; by default, all.'),
  })
  .refine(({ token, email, subject, slack }) => token ?? email ?? subject ?? slack, {
    error: 'needs a token or an email to sign in with',
    when: ({ issues }) => issues.length === 0,
  });

export const users = z.record(userName, user);

type Entries = z.output<typeof users>;

export function resolveUsers(
  entries: Entries,
  httpToken: string | undefined,
  domains: WatchedDomain[],
): User[] {
  const listed = Object.entries(entries).map(
    ([name, { role, scope, token = null, email = null, subject, slack }]) => ({
      name,
      role,
      ...readerOf(scope, domains),
      token,
      email,
      subject,
      slack,
    }),
  );
  return httpToken ? [{ ...operator(), token: httpToken, email: null }, ...listed] : listed;
}

// Lenient, so that a mistake elsewhere does not hide these until the next run.
const identities = z.object({
  http: z.object({ token: token.optional() }).catch({}),
  users: z.record(z.string(), user.nullable().catch(null)).catch({}),
});

/** Users who cannot be told apart, and scopes that would cut a case in two. */
export function userMistakes(settings: Record<string, unknown>, domains: WatchedDomain[]): Mistake[] {
  const { http, users } = identities.parse(settings);
  const mistakes: Mistake[] = [];
  const holders = new Map<string, string>();

  function claim(
    what: 'name' | 'token' | 'email' | 'subject' | 'slack id',
    value: string | undefined,
    path: KeyPath,
  ): void {
    if (value === undefined) return;
    const holder = holders.get(`${what} ${value}`);
    if (holder)
      mistakes.push({ path, cause: `has the same ${what} as ${holder}: each user needs their own` });
    else holders.set(`${what} ${value}`, path[0] === 'http' ? 'http.token' : 'an earlier user');
  }

  claim('token', http.token, ['http']);
  claim('name', http.token && operator().name, ['http']);
  for (const [name, entry] of Object.entries(users)) {
    const path = ['users', name];
    claim('name', normalise(name), path);
    claim('token', entry?.token, path);
    claim('email', entry?.email, path);
    claim('subject', entry?.subject, path);
    claim('slack id', entry?.slack, path);
    const [split] = readerOf(entry?.scope, domains).parts?.[0] ?? [];
    if (split)
      mistakes.push({
        path: [...path, 'scope'],
        cause: `takes only some domains of ${split}, whose cases span them all: write organisations: [${split}]`,
      });
  }
  return mistakes;
}

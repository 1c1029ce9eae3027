import { hash } from 'node:crypto';
import { z } from 'zod';
import { inert } from '../../base/text/inert-text.ts';
import { shown } from '../../base/text/phrases.ts';
import { defineSlot } from '../../db/slot.ts';
import type { SingleSignOn, User } from '../../targets/actor.ts';
import type { Site } from '../site.ts';
import type { Identity } from './provider.ts';

// An address can pass to another account at the provider, and a subject cannot. So a user's first sign-in binds their
// address to its subject.

/** Keyed by provider and mail address. The key and the subject are digests, so the slot names nobody. */
const bindingSlot = defineSlot('sign-in', z.object({ subject: z.string().optional() }));

const LONGEST_SUBJECT = 255;

/** The user that somebody is, or why they are not let in. */
export function userFor(
  { users, context: { db } }: Site,
  oidc: SingleSignOn,
  identity: Identity,
): User | string {
  // Some providers give each client its own subjects, so a new client binds anew, as a new issuer does.
  const digest = (text: string) =>
    hash('sha256', JSON.stringify([new URL(oidc.issuer).href, oidc.clientId, text]));
  const subject = digest(identity.subject);
  const bindingOf = ({ email }: User) => (email === null ? undefined : bindingSlot(db, digest(email)));
  const subjectOf = (user: User) => (user.subject ? digest(user.subject) : bindingOf(user)?.get().subject);

  const user = users.find((one) => one.subject === identity.subject) ?? userByAddress(users, oidc, identity);
  if (typeof user === 'string') return user;
  return db.write(() => {
    const advice = `If that is wrong, give the user in the config the subject "${inert(identity.subject, LONGEST_SUBJECT)}".`;
    if ((subjectOf(user) ?? subject) !== subject)
      return `${shown(user.email ?? user.name)} is bound to another account at the provider. ${advice}`;
    if (subjectOf(user) === undefined && users.some((other) => subjectOf(other) === subject))
      return `Your account at the provider is bound to another user. ${advice}`;
    // Also for a configured subject, so that the former account stays out once that setting is removed.
    if (bindingOf(user)?.get().subject !== subject) bindingOf(user)?.set({ subject });
    return user;
  });
}

function userByAddress(
  users: User[],
  { claim, trustUnverified }: SingleSignOn,
  identity: Identity,
): User | string {
  const { address, isUnverified, hasUserInfoFailed } = identity;
  if (address === null) {
    const cause = hasUserInfoFailed ? 'The ID token has no' : 'The provider gave no';
    const failure = hasUserInfoFailed ? ', and the request for your user info failed' : '';
    return `${cause} "${claim}" for you${failure}. If your address is in another claim, such as preferred_username, name it in http.oidc.claim.`;
  }
  if (isUnverified && !trustUnverified)
    return `The provider has not verified ${shown(address)}. If people cannot choose their own address there, set http.oidc.trustUnverified.`;
  return (
    users.find(({ email }) => email === address) ??
    `${shown(address)} is not among the users of this leakbell.`
  );
}

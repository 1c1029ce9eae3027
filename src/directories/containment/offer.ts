import { hash } from 'node:crypto';
import { ACTIONS, type ActionName } from './action.ts';

const DIGEST_LENGTH = 8;

/** What a preview showed would be done. A confirmation of it does that, and no more. */
export interface Offer {
  action: ActionName;
  /** The `accountDigest` of each. */
  accounts: string[];
}

/** It stands for the account in the directory, since a username may come to match another. It names nobody. */
export function accountDigest(caseId: number, accountId: string): string {
  return hash('sha256', `${caseId} ${accountId}`, 'base64url').slice(0, DIGEST_LENGTH);
}

/** A case's version and an offer as one word, for a form or an ETag to bring back: `3.require-reset.Zm9vYmFy` */
export function tagOf(version: number, { action, accounts }: Offer): string {
  return [version, action, ...accounts].join('.');
}

/** The offer is null if the tag is not a preview's. The version is NaN, and so no case's, if it is no tag at all. */
export function readTag(tag: string): { version: number; offer: Offer | null } {
  const [version, name, ...accounts] = tag.split('.');
  const action = ACTIONS.find((one) => one === name);
  return { version: Number(version), offer: action ? { action, accounts } : null };
}

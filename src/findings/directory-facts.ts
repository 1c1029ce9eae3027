/** What a directory said of a finding's account. It is stored and exported, and names nobody. */
export interface DirectoryFacts {
  account: 'enabled' | 'disabled' | 'missing' | 'ambiguous' | 'unchecked';
  /** Only what is sure may lower a finding. A bare name's account may be somebody else's, and a missing one may exist. */
  sure: boolean;
  /** These three are absent where the directory did not tell. */
  admin?: boolean;
  mfa?: boolean;
  passwordChangedAt?: string;
}

export const UNCHECKED: DirectoryFacts = { account: 'unchecked', sure: false };

/** It has no date, so that the findings of a dump share a few reasons. */
export function directoryReason(facts: DirectoryFacts): string {
  if (facts.account === 'unchecked') return 'Not checked in the directory';
  return `Directory: ${directoryPhrase({ ...facts, passwordChangedAt: undefined })}`;
}

/** `enabled, admin, no MFA, password changed 2026-03-25` */
export function directoryPhrase({ account, sure, admin, mfa, passwordChangedAt }: DirectoryFacts): string {
  if (account === 'unchecked') return 'not checked';
  if (account === 'ambiguous') return 'several accounts have this name';
  if (account === 'missing') return sure ? 'no such account' : 'not found, but it may exist';
  return [
    sure ? account : `a possible match is ${account}`,
    admin ? 'admin' : admin === undefined && 'roles unknown',
    mfa !== undefined && (mfa ? 'has MFA' : 'no MFA'),
    passwordChangedAt && `password changed ${passwordChangedAt.slice(0, 10)}`,
  ]
    .filter(Boolean)
    .join(', ');
}

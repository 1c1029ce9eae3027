export const ROLES = ['viewer', 'responder'] as const;

/** What a user or a channel may know of. Both lists are null for one that may know of everything. */
export interface Reader {
  /** The watched domains. They decide what it is told of polls, coverage and new findings. */
  scope: string[] | null;
  /** The keys of those domains' organisations. They decide which stored cases and findings it may know of. */
  organisations: string[] | null;
  /** For a channel that takes only some domains of an organisation: each of those. */
  parts?: Part[];
}

export type Part = [organisation: string, domain: string];

export const EVERYBODY: Reader = { scope: null, organisations: null };

/** Who asks. Every query and command takes one, so that no scope can be forgotten. */
export interface Actor extends Reader {
  name: string;
  /** A viewer reads. A responder also changes cases and findings. */
  role: (typeof ROLES)[number];
}

/** Whoever has the database, or `http.token`. */
export function operator(name = 'operator'): Actor {
  return { name, role: 'responder', ...EVERYBODY };
}

interface Owned {
  organisations?: string[];
  parts?: Part[];
}

/** Narrows a filter of cases, findings or their counts to what a reader may know of. */
export function within<Filter extends object>(reader: Reader, filter: Filter & Owned): Filter & Owned {
  const { organisations, parts } = reader;
  if (organisations === null) return filter;
  return {
    ...filter,
    organisations: filter.organisations?.filter((key) => organisations.includes(key)) ?? organisations,
    parts,
  };
}

/** Whether a reader may know of an organisation, or of a part of it. */
export function mayKnow({ organisations }: Reader, organisation: string): boolean {
  return organisations?.includes(organisation) ?? true;
}

/** The domains at which a reader may know of an organisation's findings. Nothing if it may know of them all. */
export function partOf(reader: Reader, organisation: string): string[] | undefined {
  if (!mayKnow(reader, organisation)) return [];
  const domains = reader.parts?.flatMap(([key, domain]) => (key === organisation ? domain : []));
  return domains?.length ? domains : undefined;
}

/** An actor from the config, with the ways in which they prove who they are. */
export interface User extends Actor {
  token: string | null;
  /** In lower case. The sign-in provider vouches for it. */
  email: string | null;
  /** The provider's id for their account, where the config names it. */
  subject?: string;
  /** Their member id in Slack. Without it, they are recognised there by `email`. */
  slack?: string;
}

/**
 * An address that a provider vouches for, in the form of a user's `email`. One that NFC would change is left as it is,
 * since lower case would turn a Kelvin sign into the `k` of somebody else's address.
 */
export function asUserEmail(address: string | undefined): string | undefined {
  return address === address?.normalize('NFC') ? address?.toLowerCase() : address;
}

/** An OpenID Connect provider, and how far it is trusted. */
export interface SingleSignOn {
  issuer: string;
  clientId: string;
  clientSecret: string;
  /** The claim that holds a user's `email`. */
  claim: string;
  trustUnverified: boolean;
}

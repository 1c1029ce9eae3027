import { personOf } from '../base/text/match.ts';
import { domainsBeside, organisationKeyOf, type Supplier, type WatchedDomain } from './domain.ts';
import { domainTarget, type Other, otherTarget, type Target, targetKey } from './target.ts';

/** One thing that is watched. Each source that looks for it makes a baseline of it. */
export interface Watched {
  target: Target;
  /** Its findings are filed under this domain. */
  domain: WatchedDomain;
  /** As the vendor is asked for it. */
  name: string;
  /** As people are told of it. */
  label: string;
}

/** The domain and its keywords. An organisation's first domain also has its hosts, addresses and suppliers. */
export function watchedAt(domain: WatchedDomain): Watched[] {
  const other = (is: Other, name: string, label = name) => ({
    target: targetOf(is, name, domain),
    domain,
    name,
    label,
  });
  const { staffHosts = [], addresses = [], suppliers = [] } = domain.organisation ?? {};
  const [first] = domainsBeside(domain);
  return [
    { target: domainTarget(domain.name), domain, name: domain.name, label: domain.name },
    ...domain.keywords.map((keyword) => other('keyword', keyword)),
    ...(domain.name === first
      ? [
          ...staffHosts.map((host) => other('host', host)),
          ...addresses.map(({ address, label }) => other('address', address, label)),
          ...suppliers.map((supplier) => other('supplier', supplier.domain)),
        ]
      : []),
  ];
}

/** The suppliers whose findings are filed under this domain. */
export function suppliersAt({ name, organisation }: WatchedDomain): Supplier[] {
  return organisation?.domains[0] === name ? organisation.suppliers : [];
}

/** A `Watched`, as its baseline is stored. */
export interface FoundFor {
  domain: string;
  target: string;
}

export function foundFor(is: Other, name: string, domain: WatchedDomain): FoundFor {
  return { domain: domain.name, target: targetKey(targetOf(is, name, domain)) };
}

/** Nothing where `term` is the domain itself. */
export function foundByTerm(term: string, domain: WatchedDomain): FoundFor | undefined {
  return term === domain.name ? undefined : foundFor('keyword', term, domain);
}

/** The label of a watched private address, however the row spells it. */
export function labelOf(account: string, { organisation }: WatchedDomain): string | undefined {
  return organisation?.addresses.find(({ address }) => personOf(address) === personOf(account))?.label;
}

/** Organisations may share a supplier, so its findings and its baseline go by their keys. */
function targetOf(is: Other, name: string, domain: WatchedDomain): Target {
  return otherTarget(is, is === 'supplier' ? `${organisationKeyOf(domain)} ${name}` : name);
}

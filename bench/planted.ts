import type { Severity, Sighting } from '../src/findings/finding.ts';
import { findingId } from '../src/findings/identity.ts';

export const DOMAINS = Array.from({ length: 50 }, (_, index) => `client-${index}.example`);

export type Planted = Sighting & { severity: Severity; baseline: boolean };

/**
 * Of every 50 findings, all open: 10 go to a huge new dump, 10 to a huge breach from a
 * baseline, 12 to two infections, 10 to smaller breaches, 7 to other combolists and 1 is a lookalike.
 */
export function planted(index: number, domains = DOMAINS): Planted {
  const [round, slot] = [Math.floor(index / 50), index % 50];
  const domain = domains[slot < 20 ? 0 : 1 + (round % (domains.length - 1))] ?? '';
  const baseline = round % 4 !== 0;
  const login = {
    site: `site-${index % 997}.example`,
    companyLogin: index % 7 === 0,
    password: 'plaintext',
  } as const;
  const common = <Kind extends Sighting['kind']>(kind: Kind) => ({
    kind,
    domain,
    id: findingId(kind, domain, [`${index}`]),
    subject: `user${index}@${domain}`,
    occurredAt: Date.UTC(2024, 0, 1 + (index % 1000)),
    baseline,
  });
  const breach = (name: string): Planted => ({
    ...common('breach'),
    severity: 'medium',
    details: { breach: name, password: 'hashed' },
  });

  if (slot < 10) return { ...common('combolist'), baseline: false, severity: 'high', details: login };
  if (slot < 20) return { ...breach('Example Games'), baseline: true, severity: 'high' };
  if (slot < 32) {
    const hostname = `LAPTOP-${round}-${slot % 2}`;
    const severity = login.companyLogin ? 'critical' : 'high';
    return {
      ...common('stealer'),
      subject: `user${round}@${domain}`,
      severity,
      details: { ...login, hostname, logId: 2 * round + (slot % 2) },
    };
  }
  if (slot < 42) return breach(`Example Shop ${Math.floor(round / 500)}`);
  if (slot < 49) return { ...common('combolist'), severity: slot % 2 ? 'medium' : 'low', details: login };
  const details = { addresses: [], nameservers: [], gainedAddress: false };
  return { ...common('lookalike'), subject: `c1ient-${index}.example`, severity: 'low', details };
}

import { eraseFromListed } from '../../accounts/listed.ts';
import { normalise, personOf } from '../../base/text/match.ts';
import { ERASED, type Eraser } from '../../findings/eraser.ts';
import { traitsOf } from '../../findings/kinds/kinds.ts';
import type { Report, ReportCase } from './report.ts';

/** The same figures without the names of the erased person or domain; null if it was about that domain alone. */
export function eraseFromReport(eraser: Eraser, report: Report<ReportCase[]>): Report<ReportCase[]> | null {
  const { owner, forgets, redact } = eraser;
  const { organisation, coverage, criticalAndHigh, repeatedAccounts, exposure } = report;
  const domains = report.domains.filter((domain) => domain !== forgets);
  if (domains.length === 0 && report.domains.length > 0) return null;
  // Names from the config stay for as long as their domain is watched.
  const configured = (name: string) => (forgets ? redact(name) : name);
  const gone = report.organisations.find((line) => line.domains.every((domain) => domain === forgets))?.key;
  const keyOf = (key: string) => (key === gone ? ERASED : configured(key));
  const named = ({ key, name }: { key: string; name: string }) => ({
    key: keyOf(key),
    name: key === gone ? ERASED : configured(name),
  });
  const accounts = repeatedAccounts.listed.map((one) => {
    const isOwn = 'domain' in owner ? one.domain === owner.domain : owner.accounts.includes(one.account);
    return {
      ...one,
      account: isOwn ? ERASED : erasedIfMentioned(eraser, one.account),
      domain: configured(one.domain),
    };
  });
  return {
    ...report,
    domains,
    organisation: organisation && named(organisation),
    organisations: report.organisations.map((line) => ({
      ...line,
      ...named(line),
      domains: line.domains.map(configured),
    })),
    criticalAndHigh: {
      ...criticalAndHigh,
      listed: criticalAndHigh.listed.map((one) => ({
        ...eraseFromCase(eraser, one),
        organisation: keyOf(one.organisation),
      })),
    },
    repeatedAccounts: { ...repeatedAccounts, listed: accounts },
    exposure: exposure && {
      ...exposure,
      now: { ...exposure.now, listed: eraseFromListed(eraser, exposure.now.listed, report.domains) },
    },
    coverage: {
      ...coverage,
      gaps: coverage.gaps.map((gap) => ({ ...gap, domains: gap.domains.map(configured) })),
      watched: coverage.watched.map((one) => ({
        ...one,
        name:
          one.name && (one.type === 'address' ? erasedIfMentioned(eraser, one.name) : configured(one.name)),
        domain: configured(one.domain),
      })),
    },
  };
}

function eraseFromCase(eraser: Eraser, one: ReportCase): ReportCase {
  const { owner, redact, namesMachine } = eraser;
  const { kind, title, domain } = one;
  // A title holds the machine of an infection, or the subject of a finding that is about no account.
  const isNamedForErased = (text: string) =>
    'domain' in owner
      ? domain === owner.domain
      : traitsOf(kind).subjectIs === 'account'
        ? namesMachine(text)
        : owner.accounts.some((subject) => normalise(text).endsWith(subject));
  // A containment note names its account, even one such as `admin` that `redact` would not take for a mention.
  const namesAccount = (note: string) =>
    'accounts' in owner && note.split(/[\s():]+/).some((word) => owner.accounts.includes(personOf(word)));
  return {
    ...one,
    domain: domain === eraser.forgets ? ERASED : domain,
    title: title === null || isNamedForErased(title) ? null : redact(title),
    events: one.events.map((event) => ({
      ...event,
      actor: erasedIfMentioned(eraser, event.actor),
      owner: event.owner && erasedIfMentioned(eraser, event.owner),
      note: event.note && (namesAccount(event.note) ? ERASED : erasedIfMentioned(eraser, event.note)),
    })),
  };
}

function erasedIfMentioned({ redact }: Eraser, text: string): string {
  return redact(text) === text ? text : ERASED;
}

import { normalise } from '../base/text/match.ts';
import { ERASED, type Eraser, isErasedAccount } from '../findings/eraser.ts';
import { traitsOf } from '../findings/kinds/kinds.ts';
import type { CaseSummary } from './case.ts';
import type { CaseEvent } from './event.ts';
import type { CaseChange } from './summary.ts';

/** A case as a message holds it, without the erased; null if it was about an erased domain alone, or an erased organisation's. */
export function eraseFromCase(eraser: Eraser, summary: CaseSummary): CaseSummary | null {
  const { owner: erased, forgets, redact, isProseOnly } = eraser;
  const domains = summary.domains.filter((domain) => !('domain' in erased && domain === erased.domain));
  if (domains.length === 0 || ('accounts' in erased && erased.organisation === summary.organisation))
    return null;
  const { organisation, owner, reasons, link } = summary;
  return {
    ...summary,
    domains,
    organisation: forgets ? redact(organisation) : organisation,
    organisationName: forgets ? undefined : summary.organisationName,
    title: isNamedForErased(eraser, summary) ? ERASED : isProseOnly ? summary.title : redact(summary.title),
    reasons: isProseOnly ? reasons : reasons.map(redact),
    owner: owner && eraseFromName(eraser, owner),
    link: eraseFromLink(eraser, link) ?? null,
  };
}

/** A title holds the machine of an infection, or the subject of a finding that is about no account. */
function isNamedForErased({ owner, namesMachine }: Eraser, { kind, title }: CaseSummary): boolean {
  if (traitsOf(kind).subjectIs === 'account') return namesMachine(title);
  return 'accounts' in owner && owner.accounts.some((subject) => normalise(title).endsWith(subject));
}

/** @param erasedNotes the `seq` of each event that loses its note */
export function eraseFromEvent(eraser: Eraser, event: CaseEvent, erasedNotes: Set<number>): CaseEvent {
  const { seq, actor, note, owner } = event;
  const isErased = note !== null && (erasedNotes.has(seq) || eraser.redact(note) !== note);
  return {
    ...event,
    actor: eraseFromName(eraser, actor),
    owner: owner && eraseFromName(eraser, owner),
    note: isErased ? ERASED : note,
    ...(event.account && isErasedAccount(eraser, event.account) && { account: ERASED }),
  };
}

/** The pages themselves may be served under the erased domain. */
export function eraseFromLink({ forgets, redact }: Eraser, link?: string | null): string | undefined {
  return link && !(forgets && redact(link) !== link) ? link : undefined;
}

function eraseFromName({ redact }: Eraser, name: string): string {
  return redact(name) === name ? name : ERASED;
}

export function eraseFromChanges(
  { eraser, erasedNotes }: { eraser: Eraser; erasedNotes: Set<number> },
  changes: CaseChange[],
): CaseChange[] {
  return changes.flatMap((change) => {
    const rest = eraseFromCase(eraser, change.case);
    return rest ? { case: rest, event: eraseFromEvent(eraser, change.event, erasedNotes) } : [];
  });
}

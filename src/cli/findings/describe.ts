import type { Context } from '../../app/context.ts';
import { inert } from '../../base/text/inert-text.ts';
import { dotted, facts, shown } from '../../base/text/phrases.ts';
import { count } from '../../base/text/wording.ts';
import { isoSeconds } from '../../base/time.ts';
import { caseName } from '../../cases/case.ts';
import { findingHistory } from '../../cases/findings.ts';
import { caseOf } from '../../cases/queries.ts';
import { traitsOf } from '../../findings/kinds/kinds.ts';
import type { Actor } from '../../targets/actor.ts';
import { formatFacts, formatSteps, formatTable } from '../table.ts';
import type { Listed } from './formats.ts';

/** One finding in full, as paragraphs. */
export function describeFinding(context: Context, actor: Actor, finding: Listed): string[] {
  const { id, kind, severity, subject, caseId, baseline } = finding;
  const whole = caseOf(context, actor, caseId);
  const lines = [
    ...facts({
      ID: id,
      Status: finding.status,
      Domain: dotted(finding.domain, inert(finding.tags.join(', '))),
      'First seen': dotted(isoSeconds(finding.firstSeenAt), baseline && 'baseline, stored without an alert'),
      Why: shown(finding.reasons.join(' · '), 1000),
      Case: whole && `${count(whole.count, 'finding')}: leakbell cases ${caseName(caseId)}`,
    }),
    ...traitsOf(kind).facts(finding, context.clock.now()),
  ];
  const history = findingHistory(context, finding).map(({ at, actor, status, note }) => [
    isoSeconds(at),
    actor ?? '',
    status,
    note ?? '',
  ]);
  return [
    dotted(severity.toUpperCase(), traitsOf(kind).label, shown(subject, 300)),
    formatFacts(lines),
    formatSteps(finding),
    history.length > 0 ? formatTable(['when', 'who', 'status', 'note'], history) : 'Not triaged yet.',
  ];
}

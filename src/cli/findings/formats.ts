import { shortId } from '../../alerts/cards/phrases.ts';
import { stepsNow } from '../../alerts/case-entry.ts';
import type { Context } from '../../app/context.ts';
import { inert, inertJson } from '../../base/text/inert-text.ts';
import { dotted, facts, shown } from '../../base/text/phrases.ts';
import { count } from '../../base/text/wording.ts';
import { isoOrNull, isoSeconds, utcDay } from '../../base/time.ts';
import { caseName } from '../../cases/case.ts';
import { findingHistory } from '../../cases/findings.ts';
import { ocsfFinding } from '../../cases/ocsf.ts';
import { listedFinding } from '../../cases/public.ts';
import { caseOf } from '../../cases/queries.ts';
import { traitsOf } from '../../findings/kinds/kinds.ts';
import type { StoredFinding } from '../../findings/row.ts';
import type { Actor } from '../../targets/actor.ts';
import { formatsOf, jsonLines } from '../listing/formats.ts';
import { formatFacts, formatSteps, formatTable } from '../table.ts';

export type Listed = StoredFinding & { tags: string[]; organisation: string };

export const FINDING_FORMATS = {
  ...formatsOf<Listed>({
    json: listedFinding,
    csv: {
      id: ({ id }) => id,
      kind: ({ kind }) => kind,
      domain: ({ domain }) => domain,
      tags: ({ tags }) => tags.join(' | '),
      subject: ({ subject }) => subject,
      severity: ({ severity }) => severity,
      status: ({ status }) => status,
      baseline: ({ baseline }) => String(baseline),
      reasons: ({ reasons }) => reasons.join(' | '),
      occurredAt: ({ occurredAt }) => isoOrNull(occurredAt) ?? '',
      firstSeenAt: ({ firstSeenAt }) => isoSeconds(firstSeenAt),
      details: ({ details }) => inertJson(details),
      case: ({ caseId }) => caseName(caseId),
      organisation: ({ organisation }) => organisation,
    },
    table: {
      ID: ({ id }) => shortId(id),
      'FIRST SEEN': ({ firstSeenAt }) => utcDay(firstSeenAt),
      SEVERITY: ({ severity }) => severity,
      STATUS: ({ status }) => status,
      KIND: ({ kind }) => kind,
      DOMAIN: ({ domain }) => domain,
      SUBJECT: ({ subject }) => shown(subject, 80),
      ABOUT: (finding) =>
        dotted(shown(traitsOf(finding.kind).about(finding) ?? '', 60), finding.baseline && 'baseline'),
      CASE: ({ caseId }) => caseName(caseId),
    },
  }),
  ocsf: jsonLines<Listed>(ocsfFinding),
};

/** One finding in full, as paragraphs. */
export function describeFinding(context: Context, actor: Actor, finding: Listed): (string | false)[] {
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
    formatSteps(whole ? stepsNow(context, actor, whole, finding, finding.status) : []),
    history.length > 0 ? formatTable(['when', 'who', 'status', 'note'], history) : 'Not triaged yet.',
  ];
}

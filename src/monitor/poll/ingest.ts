import type { Assessment, Sighting } from '../../core/finding.ts';
import { fold } from '../../core/identity.ts';
import { findIgnoreRule } from '../../core/ignore.ts';
import { type People, weighPerson } from '../../core/people.ts';
import { takesAlert } from '../../core/routing.ts';
import { assess } from '../../core/severity.ts';
import { MINUTE } from '../../core/time.ts';
import type { SourceSighting } from '../../sources/source.ts';
import type { Context } from '../context.ts';

/** How long a group waits for the rest of its read at most, so that a dump becomes one message. */
const LONGEST_HOLD = 15 * MINUTE;
const LONGEST_CRITICAL_HOLD = MINUTE;

export interface Intake {
  /** Whether a sighting is history, to be stored without an alert. */
  isHistory(sighting: Sighting): boolean;
  /** The read that more pages may follow from. The caller releases its items when it ends. */
  heldBy: string | null;
}

/**
 * Turns one page's unseen sightings into findings and outbox items, and answers how many there were.
 * Call it inside `store.write`, along with saving how far the read has got.
 */
export function ingest(context: Context, sightings: SourceSighting[], { isHistory, heldBy }: Intake): number {
  const { store, settings, outlets, clock, log } = context;
  const now = clock.now();
  const { people } = context.people();
  const lastDate = sightings.at(-1)?.occurredAt;
  let news = 0;

  // A critical finding waits only if its infection may go on over the page's edge, and for one page.
  function holdFor(sighting: Sighting, isCritical: boolean) {
    if (heldBy === null || (isCritical && sighting.occurredAt !== lastDate)) return null;
    return { by: heldBy, until: now + (isCritical ? LONGEST_CRITICAL_HOLD : LONGEST_HOLD) };
  }
  if (heldBy !== null) store.items.release(heldBy, 'critical');

  const unseen = store.findings.addUnseen(sightings, (sighting, seq) => {
    if (sighting.forestalls) store.findings.markSeen(sighting.forestalls);
    const { severity, reasons } = rate(context, sighting, people, now);
    const rule = findIgnoreRule(settings.ignore, sighting, now);
    const baseline = isHistory(sighting);
    if (rule) reasons.push(rule.reason ? `Ignored: ${rule.reason}` : 'Ignored by a rule');
    if (!rule && !baseline) {
      news += 1;
      const { domain, kind, groupKey } = sighting;
      const item = {
        finding: seq,
        groupKey,
        severity,
        queuedAt: now,
        hold: holdFor(sighting, severity === 'critical'),
      };
      for (const { name, routing } of outlets) {
        if (takesAlert(routing, { domain, kind, severity })) store.items.add({ channel: name, ...item });
      }
    }
    return { severity, reasons, firstSeenAt: now, baseline, ignored: rule !== undefined };
  });

  if (news > 0) log.info({ kind: sightings[0]?.kind, count: news }, 'New findings');
  return unseen;
}

function rate({ store, settings }: Context, sighting: Sighting, people: People, now: number): Assessment {
  const domain = settings.domains.get(sighting.domain);
  if (!domain) throw new Error(`A source reported on ${sighting.domain}, which is not watched`);
  const loginSeenBefore =
    sighting.kind === 'combolist' &&
    store.findings.hasLogin(domain.name, sighting.subject, sighting.details.site);
  const assessment = assess(sighting, { domain, now, loginSeenBefore });
  const person =
    people.size > 0 && 'password' in sighting.details ? people.get(fold(sighting.subject)) : undefined;
  return person ? weighPerson(assessment, sighting, person) : assessment;
}

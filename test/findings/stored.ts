import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileFindings } from '../../src/cases/filing.ts';
import { findingId } from '../../src/findings/identity.ts';
import { iterateFindings } from '../../src/findings/search.ts';
import { lastFindingSeq } from '../../src/findings/seen-set.ts';
import { onlySources, startRig } from '../support/rig.ts';

export const PAGER = { type: 'pagerduty', routingKey: 'routing-key-for-tests' };

/** A rig whose empty baseline is over, so that whatever is added next is news. */
export async function watchingRig(settings = {}) {
  const rig = await startRig({ sources: onlySources('stealer', 'combolist', 'breaches'), ...settings });
  await rig.sweep();
  return rig;
}

export function allFindings(rig, filter = {}) {
  return [...iterateFindings(rig.context.db, filter)];
}

/** Stores findings as they are given, for values that no source would let through unchanged. */
export function plant({ context }, ...findings) {
  const { db, clock } = context;
  const sightings = findings.map((finding, index) => ({
    id: findingId('combolist', 'example.com', [String(lastFindingSeq(db) + index)]),
    kind: 'combolist',
    domain: 'example.com',
    subject: `user${index}@example.com`,
    occurredAt: null,
    details: { companyLogin: false, password: 'plaintext' },
    severity: 'medium',
    reasons: ['A reason'],
    firstSeenAt: clock.now(),
    baseline: false,
    ignored: false,
    ...finding,
  }));
  db.write(() => fileFindings(context, sightings, (sighting) => sighting));
  return sightings;
}

/** The database files whose bytes hold `text`, in any letter case. */
export function filesHolding(rig, text) {
  const folder = join(rig.folder, 'data');
  return readdirSync(folder)
    .filter((name) => name.startsWith('leakbell.db'))
    .filter((name) => readElsewhere(join(folder, name)).toLowerCase().includes(text.toLowerCase()));
}

// Closing a file in this process would drop SQLite's locks on it.
function readElsewhere(path) {
  return execFileSync('cat', [path], { encoding: 'utf8', maxBuffer: Infinity });
}

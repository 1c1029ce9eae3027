import type { Log } from '../base/runtime.ts';
import type { Sighting } from './finding.ts';

/** What has been learned so far, by sighting id. */
export type Learned = Map<string, Partial<Sighting['details']>>;

/** Looks up more about new sightings, before they are rated and outside any transaction. */
export interface Enricher {
  name: string;
  /** Nothing waits for it longer than this. */
  deadlineMs: number;
  /** It may throw, and should stop once `signal` aborts. What it has put into `learned` by then is used. */
  lookUp(sightings: Sighting[], learned: Learned, signal: AbortSignal): Promise<void>;
}

/** Answers a function that adds what was learned to a sighting. It never fails: the alert matters more. */
export async function enrich(enrichers: Enricher[], sightings: Sighting[], log: Log) {
  const results =
    sightings.length > 0 ? await Promise.all(enrichers.map((one) => run(one, sightings, log))) : [];
  return <One extends Sighting>(sighting: One): One => {
    const more = results.map((learned) => learned.get(sighting.id)).filter((one) => one !== undefined);
    return more.length > 0
      ? { ...sighting, details: Object.assign({}, sighting.details, ...more) }
      : sighting;
  };
}

async function run(
  { name, deadlineMs, lookUp }: Enricher,
  sightings: Sighting[],
  log: Log,
): Promise<Learned> {
  const learned: Learned = new Map();
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), deadlineMs);
  const deadline = new Promise<never>((_, reject) => {
    late.signal.onabort = () => reject(new Error('It took too long'));
  });
  try {
    await Promise.race([lookUp(sightings, learned, late.signal), deadline]);
  } catch (error) {
    log.info({ error: String(error) }, `Alerting without ${name}`);
  } finally {
    clearTimeout(timer);
  }
  return learned;
}

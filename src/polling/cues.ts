import { z } from 'zod';
import { asciiHost, isWithin } from '../base/text/hosts.ts';
import { DAY, elapsed, HOUR, isAhead, isNear, MINUTE, SECOND } from '../base/time.ts';
import type { Database } from '../db/database.ts';
import { defineSlot, field } from '../db/slot.ts';
import { mailHostOf } from '../targets/domain.ts';
import { domainTarget, otherTarget, targetAt, targetKey } from '../targets/target.ts';
import { slotMs } from '../vendor/gate.ts';
import { balanceOf } from '../vendor/quotas/credits.ts';
import { type Match, SIGNATURE_LIFETIME } from '../vendor/webhook.ts';
import type { PollingContext } from './context.ts';
import { costOf } from './planner/costs.ts';
import { isWorking, type ListKey, listId } from './tracker/list.ts';
import { factsOf } from './vendor-facts.ts';
import { checkNext } from './wake.ts';
import { listKeyFor, stateAt, targetsOf } from './watched.ts';

// A call of the vendor's webhook is a cue, never data. It puts a list's check next, and the check finds what is true.

/** A look is one check of a cued list. Rows may be readable late, so looks go on until one finds something. */
const LOOKS_AFTER = [0, 30 * SECOND, 75 * SECOND, 5 * MINUTE];
/** The share of a day's credits, and of an hour's requests, that may go on looks that find nothing. */
const SHARE_IN_VAIN = 0.1;

const spending = z.object({ since: field.amount, amount: field.amount }).catch({ since: 0, amount: 0 });

const cueSchema = z.object({
  source: z.string(),
  target: z.string(),
  signedAt: z.number(),
  takenAt: z.number(),
  /** The list's count of findings as the cue came. */
  found: z.number(),
  /** When the next look is due, counted from `takenAt`. Null once there is none left, or no need for it. */
  nextLookMs: z.number().nullable(),
  /** What its looks have added to the spending in vain. */
  credits: z.number(),
  requests: z.number(),
});

const cuesSchema = z.object({
  last: z.object({ at: z.number(), signedAt: z.number(), isWatched: z.boolean() }).nullable().catch(null),
  /** By list id, the latest. It is kept for as long as its call could be replayed. */
  byList: field.byKey(cueSchema),
  /** A look counts as in vain until its list has something new. */
  credits: spending,
  requests: spending,
});

type Cue = z.output<typeof cueSchema>;
type Cues = z.output<typeof cuesSchema>;

/** By key id. */
const cuesSlot = defineSlot('cues', cuesSchema);

/** The writes that drop the cues for a domain's lists. */
export function cueErasures(db: Database, domain: string): (() => void)[] {
  return cuesSlot.rewrites(db, (cues) => ({
    ...cues,
    byList: Object.fromEntries(Object.entries(cues.byList).filter(([, { target }]) => target !== domain)),
  }));
}

/** The last signed call, and whether it was about something that is watched. */
export function lastCue({ db, settings }: PollingContext): { at: number; isWatched: boolean } | null {
  const { last } = cuesSlot(db, settings.key.id).get();
  return last && { at: last.at, isWatched: last.isWatched };
}

/** Puts the checks next that a signed call is about. It makes no request, and a replay changes nothing. */
export function takeCue(context: PollingContext, signedAt: number, match: Match | null): void {
  const now = context.clock.now();
  const keys = match ? listsAbout(context, match) : [];
  const isNewerThan = (before?: { signedAt: number } | null) =>
    !before || signedAt > before.signedAt || isAhead(before.signedAt, now, SIGNATURE_LIFETIME);

  changeCues(context, (cues) => {
    if (isNewerThan(cues.last)) cues.last = { at: now, signedAt, isWatched: keys.length > 0 };
    for (const key of keys.filter((one) => isNewerThan(cues.byList[listId(one)]))) {
      const { found, cue: waiting } = stateAt(context, key);
      // A look that an earlier cue still waits for also serves this one, which takes over its cost.
      const shared = waiting && cues.byList[listId(key)];
      const cue: Cue = {
        source: key.source,
        target: targetKey(key.target),
        signedAt,
        takenAt: now,
        found,
        nextLookMs: 0,
        credits: Math.min(shared?.credits ?? 0, 1),
        requests: Math.min(shared?.requests ?? 0, 1),
      };
      // A staff host's list is cued by any customer's login at its domain, so there a call is not worth a read.
      if (shared || look(context, cues, cue, key.source === 'stealer')) cues.byList[listId(key)] = cue;
    }
  });
}

/** Looks again where a cue has brought nothing so far. Call it before the next request is chosen. */
export function followCues(context: PollingContext): void {
  const { byList } = cuesSlot(context.db, context.settings.key.id).get();
  const hasChanged = (cue: Cue) => stepOf(context, cue) !== 'wait';
  if (Object.values(byList).some(hasChanged)) changeCues(context, () => {});
}

function changeCues(context: PollingContext, change: (cues: Cues) => void): void {
  const slot = cuesSlot(context.db, context.settings.key.id);
  context.db.write(() => {
    const cues = structuredClone(slot.get());
    const now = context.clock.now();
    if (!isNear(cues.credits.since, DAY, now)) cues.credits = { since: now, amount: 0 };
    if (!isNear(cues.requests.since, HOUR, now)) cues.requests = { since: now, amount: 0 };
    for (const [id, cue] of Object.entries(cues.byList)) {
      const step = stepOf(context, cue);
      if (step === 'forget') delete cues.byList[id];
      if (step === 'look') look(context, cues, cue, false);
      if (step === 'settle') settle(cues, cue);
    }
    change(cues);
    if (JSON.stringify(cues) !== JSON.stringify(slot.get())) slot.set(cues);
  });
}

function stepOf(context: PollingContext, cue: Cue): 'settle' | 'forget' | 'look' | 'wait' {
  const age = elapsed(cue.takenAt, context.clock.now());
  const { found, cue: waiting } = stateAt(context, keyOf(cue));
  // A cue that has only shared another's look still gets its own, since what was found may be the other's row.
  if (cue.nextLookMs !== 0 && cue.requests > 0 && found > cue.found) return 'settle';
  if (age > 2 * SIGNATURE_LIFETIME) return 'forget';
  return !waiting && cue.nextLookMs !== null && age >= cue.nextLookMs ? 'look' : 'wait';
}

/**
 * Puts the list's check next, unless too much has been spent in vain. Answers whether it did.
 * @param isLikely a new row is expected, so the window is read, which shows it whatever its date or what was withdrawn
 */
function look(context: PollingContext, cues: Cues, cue: Cue, isLikely: boolean): boolean {
  const key = keyOf(cue);
  const list = stateAt(context, key);
  const age = elapsed(cue.takenAt, context.clock.now());
  cue.nextLookMs = LOOKS_AFTER.find((ms) => ms > age) ?? null;

  const creditsLeft = SHARE_IN_VAIN * balanceOf(context, 'daily').allowance - cues.credits.amount;
  const requestsLeft = (SHARE_IN_VAIN * HOUR) / slotMs(context) - cues.requests.amount;
  const isRead = isLikely && isWorking(list, 'window') && creditsLeft >= 1;
  const credits = isRead ? 1 : costOf(list, list.plan.main, factsOf(context, key.source)).poll.credits;
  if (requestsLeft <= 0 || (credits > 0 && credits > creditsLeft)) return false;

  cue.credits += credits;
  cue.requests += 1;
  cues.credits.amount += credits;
  cues.requests.amount += 1;
  return checkNext(context, key, isRead);
}

/** The cue was true, so its looks were not in vain. */
function settle(cues: Cues, cue: Cue): void {
  for (const kind of ['credits', 'requests'] as const) {
    cues[kind].amount = Math.max(cues[kind].amount - cue[kind], 0);
    cue[kind] = 0;
  }
  cue.nextLookMs = null;
}

function keyOf({ source, target }: Cue): ListKey {
  return { source, target: targetAt(target) };
}

/** This key's lists in which a match would be. The webhook tells of infections only. */
function listsAbout({ settings }: PollingContext, { type, value, usernames }: Match): ListKey[] {
  const host = mailHostOf(value) ?? asciiHost(value);
  const ofDomain = listKeyFor(settings, 'stealer', domainTarget(host));
  const keys: ListKey[] = [];
  if (type === 'email') keys.push(listKeyFor(settings, 'address-stealer', otherTarget('address', value)));
  if (type === 'corporate' || type === 'email') keys.push(ofDomain);
  if (type === 'consumer') {
    // A login at the domain's sites is ours if its address is, or if the site is a staff host.
    if (usernames.includes(`@${host}`) || usernames.includes(`.${host}`)) keys.push(ofDomain);
    const hosts = [...settings.domains.values()].flatMap(
      ({ organisation }) => organisation?.staffHosts ?? [],
    );
    for (const staffHost of hosts.filter((one) => isWithin(one, host)))
      keys.push(listKeyFor(settings, 'host-stealer', otherTarget('host', staffHost)));
  }
  return keys.filter((key) => targetsOf(settings, key).keys.includes(settings.key));
}

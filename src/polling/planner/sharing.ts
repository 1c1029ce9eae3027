// Shares one scarce thing, credits or request slots, among checks. Frequencies are polls a day.

/** Checks that may give way are slowed at most this much before the others have to. */
const GIVE_WAY_STRETCH = 6;
/** And they then keep at most this part of the whole. */
const GIVE_WAY_SHARE = 0.25;
/** Nobody is weighted below this part of the average, so that no domain starves. */
const LEAST_WEIGHT = 0.25;

export interface Claim {
  /** The frequency that it would like, and the one that it keeps if all the others can keep theirs. */
  most: number;
  least: number;
  /** How much it has to find, and how much it matters that this check is the one to find it. */
  weight: number;
  importance: number;
  hasPriority: boolean;
  /** What it uses a day at a frequency. Never falls as the frequency rises. */
  use(frequency: number): number;
}

/** A frequency for each claim, such that together they use at most `capacity`. */
export function share(claims: Claim[], capacity: number): number[] {
  const last = claims.filter((claim) => claim.hasPriority);
  const first = claims.filter((claim) => !claim.hasPriority);
  const kept = Math.min(
    totalUse(first, ({ most, least, importance }) =>
      Math.max((Math.min(importance, 1) * most) / GIVE_WAY_STRETCH, least),
    ),
    capacity * GIVE_WAY_SHARE,
  );
  const forLast = fit(last, capacity - kept);
  const forFirst = fit(first, capacity - totalUse(last, forLast));
  return claims.map((claim) => (claim.hasPriority ? forLast(claim) : forFirst(claim)));
}

type Frequency = (claim: Claim) => number;

function totalUse(claims: Claim[], frequency: Frequency): number {
  return claims.reduce((sum, claim) => sum + claim.use(frequency(claim)), 0);
}

// Frequencies in proportion to weight, each capped at what it wants: find the largest scale that fits.
function fit(claims: Claim[], capacity: number): Frequency {
  const wanted: Frequency = (claim) => claim.most;
  if (totalUse(claims, wanted) <= capacity) return wanted;

  const floor = (LEAST_WEIGHT * claims.reduce((sum, claim) => sum + claim.weight, 0)) / claims.length;
  const keepsLeast = totalUse(claims, (claim) => claim.least) <= capacity;
  const scaled = (claim: Claim, exponent: number) =>
    2 ** exponent * claim.importance * Math.max(claim.weight, floor);
  const at =
    (exponent: number): Frequency =>
    (claim) =>
      claim.use(claim.most) === 0
        ? claim.most
        : Math.min(claim.most, Math.max(scaled(claim, exponent), keepsLeast ? claim.least : 0));
  let [fits, fails] = [-40, 40];
  while (fails - fits > 0.001) {
    const middle = (fits + fails) / 2;
    if (totalUse(claims, at(middle)) <= capacity) fits = middle;
    else fails = middle;
  }
  return at(fits);
}

import { DAY } from '../../src/base/time.ts';
import { type Scenario, THROTTLE_MS } from './scenario.ts';

export const TYPICAL: Scenario = { name: 'typical', domains: 50, credits: 500, arrivalsPerDay: 100 };
export const SMALL: Scenario = { name: 'small', domains: 5, credits: 50, arrivalsPerDay: 5 };
export const LARGE: Scenario = { name: 'large', domains: 500, credits: 5000, arrivalsPerDay: 1000 };
export const TEN_KEYS: Scenario = { ...LARGE, name: 'keys', keys: 10, credits: 1000 };
export const CHARGED: Scenario = { ...TYPICAL, name: 'charged', quirks: { chargeEmptyReplies: true } };

export const EAGER: Scenario = {
  ...TYPICAL,
  name: 'eager',
  settings: { sources: { stealer: { every: `${THROTTLE_MS}ms` } } },
};

const UNTIDY: Scenario = {
  ...TYPICAL,
  longestHistory: 50_000,
  wholeMachines: true,
  churn: true,
  quirks: { tiesReshuffle: true },
};

export const ROUGH: Scenario = { ...UNTIDY, name: 'rough', contains: true };

export const REFUSED: Scenario = {
  ...UNTIDY,
  name: 'refused',
  quirks: { ...UNTIDY.quirks, lastLeaks: 'refused' },
  // Old-dated rows may take days here, and are to count as late.
  drainMs: 7 * DAY,
};

export const TRIAL: Scenario = {
  ...SMALL,
  name: 'trial',
  longestHistory: 5000,
  wholeMachines: true,
  midBaseline: true,
  quirks: { limitCap: 20 },
};

export const TARGETS: Scenario = { ...UNTIDY, name: 'targets', hasTargets: true };

const EVERY_CUE = { lost: 0, early: 0 };

export const CUED: Scenario = { ...ROUGH, name: 'cued', cues: EVERY_CUE };
export const CUED_CHARGED: Scenario = { ...CHARGED, name: 'cued-charged', cues: EVERY_CUE };
export const CUED_BADLY: Scenario = { ...ROUGH, name: 'cued-badly', cues: { lost: 0.1, early: 0.1 } };

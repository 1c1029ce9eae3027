import type { PeopleFile } from '../accounts/person.ts';
import type { Channel } from '../alerts/channels/channel.ts';
import type { Log } from '../base/log.ts';
import type { Redact } from '../base/text/redact.ts';
import type { Clock } from '../base/time.ts';
import type { Deadlines } from '../cases/case.ts';
import type { Directory } from '../directories/directory.ts';
import type { SourceName } from '../findings/finding.ts';
import type { IgnoreRule } from '../findings/ignore.ts';
import type { WatchedDomain } from '../targets/domain.ts';
import type { Store } from './store.ts';

export interface Settings {
  domains: ReadonlyMap<string, WatchedDomain>;
  /** Only those that are switched on. */
  sources: Record<SourceName, { everyMs: number; warnAfterMs: number }>;
  /** Tells one API key from another without revealing it. What was learned about a key is kept under it. */
  keyId: string;
  throttleMs: number;
  reserve: number;
  quota: { daily?: number; feed?: number };
  probe: boolean;
  ignore: IgnoreRule[];
  deadlines: Deadlines;
  retentionMs: number;
  /** Where the triage pages are served, if they are. */
  pagesUrl: string | null;
  /** The organisations that a user with a scope can sign in to see. */
  clients: ReadonlySet<string>;
}

/** All that the use cases work with. */
export interface Context {
  store: Store;
  settings: Settings;
  channels: Channel[];
  peopleFiles: PeopleFile[];
  /** By the key of each organisation that has one. */
  directories: ReadonlyMap<string, Directory>;
  clock: Clock;
  log: Log;
  /** For error text that is about to be stored or sent. */
  redact: Redact;
  /** Aborts when the process is stopping. */
  signal: AbortSignal;
}

/** The parts of the context that a function works with, itself or through those that it calls. */
export type Uses<Part extends keyof Context> = Pick<Context, Part>;

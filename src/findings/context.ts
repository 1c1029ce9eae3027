import type { Runtime } from '../base/runtime.ts';
import type { Database } from '../db/database.ts';
import type { WatchedDomain } from '../targets/domain.ts';
import type { IgnoreRule } from './ignore.ts';

export interface FindingSettings {
  domains: ReadonlyMap<string, WatchedDomain>;
  ignore: IgnoreRule[];
  retentionMs: number;
}

export interface FindingContext extends Runtime {
  db: Database;
  settings: FindingSettings;
}

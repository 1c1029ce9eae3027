import type { ChannelSettings } from '../alerts/channels/registry.ts';
import type { Routing } from '../alerts/routing.ts';
import type { Deadlines } from '../cases/case.ts';
import type { DirectorySettings } from '../directories/clients/registry.ts';
import type { SourceName } from '../findings/finding.ts';
import type { IgnoreRule } from '../findings/ignore.ts';
import type { SingleSignOn, User } from '../targets/actor.ts';
import type { WatchedDomain } from '../targets/domain.ts';
import type { ApiKey } from '../vendor/context.ts';

export interface ChannelConfig {
  name: string;
  settings: ChannelSettings;
  routing: Routing;
}

export interface ApiKeyConfig extends Pick<ApiKey, 'organisations' | 'quota'> {
  /** Empty only for a command that said it needs no key. */
  key: string;
  webhookSecrets: string[];
}

/** Checked and complete: defaults are filled in, and paths are absolute. */
export interface Config {
  /** Null when the environment alone configures leakbell. */
  file: string | null;
  /** Changes with any setting, secrets included, and reveals none. */
  fingerprint: string;
  /** The process's environment, over what `.env` adds. */
  env: NodeJS.ProcessEnv;
  dataDir: string;
  redis: string | null;
  api: {
    url: string;

    throttleMs: number;
    /** A fraction, below 1. */
    reserve: number;

    probe: boolean;
  };
  /** Never empty. */
  apiKeys: ApiKeyConfig[];
  domains: WatchedDomain[];
  /** Only those that are switched on. */
  sources: Record<SourceName, { everyMs: number; warnAfterMs: number }>;
  /** Never empty. */
  channels: ChannelConfig[];
  /** False when `channels` holds only the console, for want of any other. */
  hasChannels: boolean;
  deadlines: Deadlines;
  ignore: IgnoreRule[];
  /** For every organisation that has none of its own. */
  peopleFile: string | null;
  ownPeopleFiles: { organisation: string; path: string }[];
  directories: { organisation: string; settings: DirectorySettings }[];
  retentionMs: number;
  heartbeat: string | null;
  http: {
    host: string;
    port: number;
    publicUrl: string | null;
    oidc: SingleSignOn | null;
  } | null;
  /** With `http.token` as the first. Without any, there are no pages and no API. */
  users: User[];
  /** Where the pages are reached, if anybody can sign in. A command that needs no connections has it too. */
  pagesUrl: string | null;
  /** What a `.env` sets to no effect, as `file:line: NAME`. */
  unreadVariables: string[];
  /** Everything that logs must hide. */
  secrets: string[];
}

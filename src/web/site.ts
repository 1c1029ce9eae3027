import type { Context } from '../app/context.ts';
import type { Monitor } from '../app/monitor.ts';
import type { Fetch } from '../base/http/http.ts';
import type { PollingContext } from '../polling/context.ts';
import type { SingleSignOn, User } from '../targets/actor.ts';

/** What is served under one config. A reload brings another. */
export interface Site {
  context: Context;
  monitor: Monitor;
  fetch: Fetch;
  /** With none, there are no pages and no API. */
  users: User[];
  publicUrl: string | null;
  oidc: SingleSignOn | null;
  /** The vendor accounts that have a webhook. A call cues only lists of the account whose secret signed it. */
  hooks: { secret: string; context: PollingContext }[];
}

/** The path that everything is reached under, with no slash at its end. */
export function baseOf({ publicUrl }: Site): string {
  return publicUrl ? new URL(publicUrl).pathname.replace(/\/+$/, '') : '';
}

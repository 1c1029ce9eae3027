import type * as Oidc from 'openid-client';
import { z } from 'zod';
import { type Clock, MINUTE, SECOND } from '../time.ts';
import type { Fetch } from './http.ts';
import { againAfterIdleClose } from './idle-connection.ts';
import { readJson } from './json.ts';
import { describeNetworkFailure } from './network-failure.ts';

const TIMEOUT = 10 * SECOND;
const RENEW_BEFORE = 5 * MINUTE;
const MOST_REPLY_BYTES = 64 * 1024;

const grant = z.object({
  access_token: z.string().regex(/^[!-~]+$/),
  // It is optional. A token of unknown life is used once.
  expires_in: z.number().catch(0),
});

const refusal = z.object({
  error: z.string().regex(/^[a-z_]{1,40}$/),
  error_description: z.string().catch(''),
});

/** A `reason` names the cause and the fix. Of the reply it quotes only codes, since its words repeat the request. */
export interface TokenFailure {
  reason: string;
  /** Asking again will not help until somebody changes a setting. */
  isFinal: boolean;
  /** The OAuth error, if the service gave one. */
  error?: string;
}

export interface TokenService {
  url: string;
  /** The setting that `url` comes from. */
  urlSetting: string;
  clientId: string;
  scope: string;
  /** It is handed the library, which is loaded only when the first token is needed. */
  authenticate(oidc: typeof Oidc): Oidc.ClientAuth | Promise<Oidc.ClientAuth>;
  /** By default, client credentials. */
  grant?(oidc: typeof Oidc, config: Oidc.Configuration): Promise<unknown>;
  explain(error: string, description: string): string;
}

export interface Tokens {
  get(): Promise<{ token: string } | TokenFailure>;
  /** For a token that was refused. It would stay as it is even after the application is given more rights. */
  discard(): void;
}

/** An application's access tokens, kept in memory alone. */
export function createTokens(
  service: TokenService,
  { fetch, clock }: { fetch: Fetch; clock: Clock },
): Tokens {
  let held: { token: string; renewAt: number; expiresAt: number } | null = null;
  let renewal: ReturnType<Tokens['get']> | null = null;

  async function renew(): ReturnType<Tokens['get']> {
    const now = clock.now();
    const answer = await requestToken(service, fetch);
    // A renewal that fails costs nothing while the token lasts.
    if ('reason' in answer) return held && clock.now() < held.expiresAt ? { token: held.token } : answer;

    const life = answer.expires_in * SECOND;
    const expiresAt = now + life;
    held = { token: answer.access_token, expiresAt, renewAt: expiresAt - Math.min(RENEW_BEFORE, life / 2) };
    return { token: held.token };
  }

  return {
    async get() {
      if (held && clock.now() < held.renewAt) return { token: held.token };
      renewal ??= renew().finally(() => {
        renewal = null;
      });
      return renewal;
    },
    discard() {
      held = null;
    },
  };
}

async function requestToken(
  service: TokenService,
  fetch: Fetch,
): Promise<z.output<typeof grant> | TokenFailure> {
  const oidc = await import('openid-client');
  const { url, clientId, scope } = service;
  const { origin, protocol } = new URL(url);
  const server = { issuer: origin, token_endpoint: url };
  const config = new oidc.Configuration(server, clientId, undefined, await service.authenticate(oidc));
  config.timeout = TIMEOUT / SECOND;
  // The config allows plain http on loopback alone.
  if (protocol === 'http:') oidc.allowInsecureRequests(config);

  let status: number | undefined;
  // The library would read a body of any length, and no refusal that comes with a challenge or without a label.
  config[oidc.customFetch] = async (address, init) => {
    const response = await fetch(address, init as Parameters<Fetch>[1]);
    const json = await readJson(response, MOST_REPLY_BYTES);
    status = response.status;
    return Response.json(json ?? null, { status });
  };
  try {
    const ask = () => service.grant?.(oidc, config) ?? oidc.clientCredentialsGrant(config, { scope });
    return grant.parse(await againAfterIdleClose(ask));
  } catch (error) {
    if (status === undefined) return { reason: describeNetworkFailure(error), isFinal: false };
    return failureOf(service, status, error instanceof oidc.ResponseBodyError ? error.cause : undefined);
  }
}

function failureOf({ urlSetting, explain }: TokenService, status: number, json: unknown): TokenFailure {
  const { data } = refusal.safeParse(json);
  if (status >= 500 || status === 408 || status === 429 || data?.error === 'temporarily_unavailable')
    return { reason: `the sign-in service is failing or busy (HTTP ${status})`, isFinal: false };
  if (!data) {
    const reason = `the answer (HTTP ${status}) is not the sign-in service's; check ${urlSetting} and HTTPS_PROXY`;
    return { reason, isFinal: false };
  }
  return { reason: explain(data.error, data.error_description), isFinal: true, error: data.error };
}

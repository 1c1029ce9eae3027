import * as oidc from 'openid-client';
import type { Fetch } from '../../base/http/http.ts';
import { describeNetworkFailure } from '../../base/http/network-failure.ts';
import { inert } from '../../base/text/inert-text.ts';
import type { Site } from '../site.ts';

const PATIENCE_SECONDS = 10;

/** What ties the provider's answer to the browser that set out. */
export interface Flow {
  state: string;
  nonce: string;
  verifier: string;
}

/** The message is for the person who is signing in. */
export class ProviderFailure extends Error {}

/** An OpenID Connect provider. Both steps throw a ProviderFailure. */
export function createProvider({ issuer, clientId, clientSecret }: NonNullable<Site['oidc']>, fetch: Fetch) {
  let discovery: Promise<oidc.Configuration> | undefined;

  // Not kept, so that a provider that is down is reported here, and not by a browser that was sent to it.
  function discover(): Promise<oidc.Configuration> {
    discovery ??= configure().finally(() => {
      discovery = undefined;
    });
    return discovery;
  }

  async function configure(): Promise<oidc.Configuration> {
    const url = new URL(issuer);
    const config = await oidc.discovery(url, clientId, undefined, authenticate, {
      [oidc.customFetch]: (url, init) => fetch(url, init as Parameters<Fetch>[1]) as Promise<Response>,
      timeout: PATIENCE_SECONDS,
      // The config allows plain http on loopback alone.
      execute: url.protocol === 'http:' ? [oidc.allowInsecureRequests] : [],
    });
    // The library lets Entra ID's shared issuers pass, through which any tenant could claim any address.
    if (new URL(config.serverMetadata().issuer).href !== url.href) throw new ProviderFailure(WRONG_ISSUER);
    return config;
  }

  const authenticate: oidc.ClientAuth = (server, ...request) => {
    const takesPost = server.token_endpoint_auth_methods_supported?.includes('client_secret_post');
    (takesPost ? oidc.ClientSecretPost : oidc.ClientSecretBasic)(clientSecret)(server, ...request);
  };

  async function begin(callback: string): Promise<{ url: URL; flow: Flow }> {
    const flow = {
      state: oidc.randomState(),
      nonce: oidc.randomNonce(),
      verifier: oidc.randomPKCECodeVerifier(),
    };
    const url = oidc.buildAuthorizationUrl(await discover(), {
      redirect_uri: callback,
      scope: 'openid email',
      state: flow.state,
      nonce: flow.nonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(flow.verifier),
      code_challenge_method: 'S256',
    });
    return { url, flow };
  }

  async function finish(answer: URL, flow: Flow): Promise<{ email: string | null; isUnverified: boolean }> {
    const config = await discover();
    const tokens = await oidc.authorizationCodeGrant(config, answer, {
      expectedState: flow.state,
      expectedNonce: flow.nonce,
      pkceCodeVerifier: flow.verifier,
    });
    const own = tokens.claims();
    const claims: Record<string, unknown>[] = own ? [own] : [];
    // Some providers leave the address, or only the mark on it, out of the ID token.
    if (own && (!own.email || own.email_verified === undefined) && config.serverMetadata().userinfo_endpoint)
      claims.push(await oidc.fetchUserInfo(config, tokens.access_token, own.sub));
    const email = claims.map((some) => some.email).find((value) => typeof value === 'string');
    // `xms_edov` is Entra ID's mark. Some providers send a mark as text.
    const marks = claims.flatMap((some) => [some.email_verified, some.xms_edov]);
    return {
      email: email?.toLowerCase() ?? null,
      isUnverified: marks.some((mark) => mark !== undefined && !/^(true|1)$/i.test(String(mark))),
    };
  }

  return {
    begin: (callback: string) => begin(callback).catch(asFailure),
    finish: (answer: URL, flow: Flow) => finish(answer, flow).catch(asFailure),
  };
}

const WRONG_ISSUER = 'The provider gives another issuer than http.oidc.issuer. They must be the same.';

const WRONG_CLIENT = 'The provider refused leakbell. Check http.oidc.clientId and clientSecret.';
const REFUSALS = new Map([
  ['invalid_grant', 'The sign-in took too long, or was used already. Try again.'],
  ['invalid_client', WRONG_CLIENT],
]);

function asFailure(error: unknown): never {
  if (error instanceof ProviderFailure) throw error;
  throw new ProviderFailure(describe(error));
}

function describe(error: unknown): string {
  if (error instanceof oidc.ResponseBodyError || error instanceof oidc.AuthorizationResponseError)
    return REFUSALS.get(error.error) ?? `The provider refused the sign-in (${inert(error.error, 60)}).`;
  if (error instanceof oidc.WWWAuthenticateChallengeError) return WRONG_CLIENT;
  if (!(error instanceof oidc.ClientError) || error.code === 'OAUTH_TIMEOUT')
    return `The provider cannot be reached: ${describeNetworkFailure(error)}.`;
  if (error.code === 'OAUTH_JSON_ATTRIBUTE_COMPARISON_FAILED' && /issuer/.test(error.message))
    return WRONG_ISSUER;
  const { message } = error.cause instanceof Error ? error.cause : error;
  return `The provider's answer cannot be used: ${inert(message, 200)}.`;
}

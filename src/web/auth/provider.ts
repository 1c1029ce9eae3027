import * as oidc from 'openid-client';
import type { Fetch } from '../../base/http/http.ts';
import { describeNetworkFailure } from '../../base/http/network-failure.ts';
import { inert } from '../../base/text/inert-text.ts';
import { asUserEmail, type SingleSignOn } from '../../targets/actor.ts';

const TIMEOUT_SECONDS = 10;

/** What ties the provider's answer to the browser that began the sign-in. */
interface Flow {
  state: string;
  nonce: string;
  verifier: string;
}

/** Who the provider says that somebody is. */
export interface Identity {
  subject: string;
  /** From the configured claim, in lower case. */
  address: string | null;
  isUnverified: boolean;
  hasUserInfoFailed: boolean;
}

/** The ways to send the client's secret. */
const SECRET_METHODS = {
  client_secret_post: oidc.ClientSecretPost,
  client_secret_basic: oidc.ClientSecretBasic,
};
type SecretMethod = keyof typeof SECRET_METHODS;

/** The message is for the person who is signing in. */
export class ProviderFailure extends Error {}

/** An OpenID Connect provider. Both steps throw a ProviderFailure. */
export function createProvider({ issuer, clientId, clientSecret, claim }: SingleSignOn, fetch: Fetch) {
  const url = new URL(issuer);
  // The config allows plain http on loopback alone.
  const isPlain = url.protocol === 'http:';
  const send: oidc.CustomFetch = (address, init) =>
    fetch(address, init as Parameters<Fetch>[1]) as Promise<Response>;
  let lastMethod: SecretMethod | undefined;
  let discovery: Promise<oidc.Configuration> | undefined;

  // Discovery is not cached, so leakbell reports a provider that is down instead of sending the browser there.
  function discover(): Promise<oidc.Configuration> {
    discovery ??= configure().finally(() => {
      discovery = undefined;
    });
    return discovery;
  }

  async function configure(): Promise<oidc.Configuration> {
    const config = await oidc.discovery(url, clientId, undefined, undefined, {
      [oidc.customFetch]: send,
      timeout: TIMEOUT_SECONDS,
      execute: isPlain ? [oidc.allowInsecureRequests] : [],
    });
    // The library lets Entra ID's shared issuers pass, through which any tenant could claim any address.
    if (new URL(config.serverMetadata().issuer).href !== url.href) throw new ProviderFailure(WRONG_ISSUER);
    return config;
  }

  /** A provider lists every way to send a secret that it knows, and may hold a client to one. So each is tried. */
  async function redeem(server: oidc.ServerMetadata, answer: URL, flow: Flow) {
    const takesPost = server.token_endpoint_auth_methods_supported?.includes('client_secret_post');
    const methods: SecretMethod[] = takesPost
      ? ['client_secret_post', 'client_secret_basic']
      : ['client_secret_basic'];
    let refusal: unknown;
    for (const method of new Set([...(lastMethod ? [lastMethod] : []), ...methods])) {
      const config = new oidc.Configuration(
        server,
        clientId,
        undefined,
        SECRET_METHODS[method](clientSecret),
      );
      Object.assign(config, { [oidc.customFetch]: send, timeout: TIMEOUT_SECONDS });
      if (isPlain) oidc.allowInsecureRequests(config);
      try {
        const tokens = await oidc.authorizationCodeGrant(config, answer, {
          expectedState: flow.state,
          expectedNonce: flow.nonce,
          pkceCodeVerifier: flow.verifier,
        });
        lastMethod = method;
        return tokens;
      } catch (error) {
        if (!isClientRefused(error)) throw error;
        refusal = error;
      }
    }
    throw refusal;
  }

  async function begin(callback: string): Promise<{ url: URL; flow: Flow }> {
    const flow = {
      state: oidc.randomState(),
      nonce: oidc.randomNonce(),
      verifier: oidc.randomPKCECodeVerifier(),
    };
    const location = oidc.buildAuthorizationUrl(await discover(), {
      redirect_uri: callback,
      scope: claim === 'email' ? 'openid email' : 'openid email profile',
      state: flow.state,
      nonce: flow.nonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(flow.verifier),
      code_challenge_method: 'S256',
    });
    return { url: location, flow };
  }

  async function finish(answer: URL, flow: Flow): Promise<Identity> {
    const config = await discover();
    const tokens = await redeem(config.serverMetadata(), answer, flow);
    const own = tokens.claims();
    if (!own) throw new ProviderFailure('The provider gave no ID token.');
    // Some providers leave the address, or `email_verified`, out of the ID token. Some refuse the userinfo request.
    const needsMore =
      (!own[claim] || own.email_verified === undefined) && config.serverMetadata().userinfo_endpoint;
    const more = needsMore
      ? await oidc.fetchUserInfo(config, tokens.access_token, own.sub).catch(() => null)
      : {};
    const claims: Record<string, unknown>[] = [own, more ?? {}];
    const address = claims.map((some) => some[claim]).find((value) => typeof value === 'string');
    // `xms_edov` is Entra ID's `email_verified`. Some providers send the value as text.
    const marks = claims.flatMap((some) => [some.email_verified, some.xms_edov]);
    return {
      subject: own.sub,
      address: asUserEmail(address) ?? null,
      isUnverified: marks.some((mark) => mark !== undefined && !/^(true|1)$/i.test(String(mark))),
      hasUserInfoFailed: more === null,
    };
  }

  return {
    begin: (callback: string) => begin(callback).catch(asFailure),
    finish: (answer: URL, flow: Flow) => finish(answer, flow).catch(asFailure),
  };
}

const WRONG_ISSUER = 'The provider gives another issuer than http.oidc.issuer. They must be the same.';

const WRONG_CLIENT = 'The provider refused leakbell. Check http.oidc.clientId and clientSecret.';
const TOO_LATE = 'The sign-in took too long, or was used already. Try again.';

function isClientRefused(error: unknown): boolean {
  if (error instanceof oidc.WWWAuthenticateChallengeError) return true;
  return (
    error instanceof oidc.ResponseBodyError && (error.error === 'invalid_client' || error.status === 401)
  );
}

function asFailure(error: unknown): never {
  if (error instanceof ProviderFailure) throw error;
  throw new ProviderFailure(describe(error));
}

function describe(error: unknown): string {
  if (isClientRefused(error)) return WRONG_CLIENT;
  if (error instanceof oidc.ResponseBodyError || error instanceof oidc.AuthorizationResponseError)
    return error.error === 'invalid_grant'
      ? TOO_LATE
      : `The provider refused the sign-in (${inert(error.error, 60)}).`;
  if (!(error instanceof oidc.ClientError) || error.code === 'OAUTH_TIMEOUT')
    return `The provider cannot be reached: ${describeNetworkFailure(error)}.`;
  if (error.code === 'OAUTH_JSON_ATTRIBUTE_COMPARISON_FAILED' && /issuer/.test(error.message))
    return WRONG_ISSUER;
  const { message } = error.cause instanceof Error ? error.cause : error;
  return `The provider's answer cannot be used: ${inert(message, 200)}.`;
}

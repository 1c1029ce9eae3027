import { createPrivateKey, type KeyObject } from 'node:crypto';
import { z } from 'zod';
import { createTokens, type TokenService, type Tokens } from '../../base/http/tokens.ts';
import { MINUTE, SECOND } from '../../base/time.ts';
import type { DirectoryIo } from '../directory.ts';

const ASSERTION_LIFE = 5 * MINUTE;
const SHORTEST_RSA_BITS = 2048;
const BY_CURVE: Record<string, string> = { prime256v1: 'ES256', secp384r1: 'ES384', secp521r1: 'ES512' };
const jwk = z.looseObject({ kid: z.string().optional() });

export const SCOPE_REFUSALS = ['consent_required', 'invalid_scope'];

/** An API token, or a service application with its key. */
export type OktaLogin = { token: string } | { clientId: string; privateKey: string; keyId?: string };

interface SigningKey {
  key: KeyObject;
  alg: string;
  kid?: string;
}

/** From PEM or a JSON Web Key, as Okta's console gives both. Null for anything else. */
export function readSigningKey(text: string): SigningKey | null {
  try {
    const json = text.startsWith('{') ? jwk.parse(JSON.parse(text)) : null;
    // In a variable, a PEM's line breaks are often written \n.
    const key = createPrivateKey(json ? { key: json, format: 'jwk' } : text.replaceAll('\\n', '\n'));
    const { modulusLength = 0, namedCurve = '' } = key.asymmetricKeyDetails ?? {};
    const isRsa = key.asymmetricKeyType === 'rsa' && modulusLength >= SHORTEST_RSA_BITS;
    const alg = isRsa ? 'RS256' : BY_CURVE[namedCurve];
    return alg ? { key, alg, kid: json?.kid } : null;
  } catch {
    return null;
  }
}

/** Each scope has tokens of its own, so that one that was not granted costs only its own calls. */
export function oktaTokens(origin: string, login: OktaLogin, io: DirectoryIo): (scope: string) => Tokens {
  if ('token' in login) return () => ({ get: async () => ({ token: login.token }), discard() {} });
  const url = `${origin}/oauth2/v1/token`;
  const { clientId } = login;
  const signing = readSigningKey(login.privateKey);
  if (!signing) throw new Error('The private key for Okta cannot be read');
  const { key, alg } = signing;
  const kid = login.keyId ?? signing.kid;

  const authenticate: TokenService['authenticate'] = async (oidc) => {
    const { importPKCS8 } = await import('jose/key/import');
    const pem = key.export({ type: 'pkcs8', format: 'pem' }).toString();
    return oidc.PrivateKeyJwt(
      { key: await importPKCS8(pem, alg), kid },
      {
        // Okta wants its token endpoint as the audience, and not the issuer.
        [oidc.modifyAssertion](_header, claims) {
          const iat = Math.floor(io.clock.now() / SECOND);
          Object.assign(claims, { aud: url, iat, nbf: undefined, exp: iat + ASSERTION_LIFE / SECOND });
        },
      },
    );
  };

  const byScope = new Map<string, Tokens>();
  return (scope) => {
    const explain = (error: string) => `${adviceOn(error, scope)} (${error})`;
    const tokens =
      byScope.get(scope) ??
      createTokens({ url, urlSetting: 'url', clientId, scope, authenticate, explain }, io);
    byScope.set(scope, tokens);
    return tokens;
  };
}

function adviceOn(error: string, scope: string): string {
  if (SCOPE_REFUSALS.includes(error)) return `the application has not been granted the scope ${scope}`;
  if (error.includes('dpop')) return 'the application requires DPoP; switch that off in its General Settings';
  return "the sign-in was refused; check clientId, privateKey and this machine's clock, and set keyId if the application has several keys";
}

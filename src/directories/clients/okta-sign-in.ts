import { createTokens, type TokenService, type Tokens } from '../../base/http/tokens.ts';
import { MINUTE, SECOND } from '../../base/time.ts';
import type { DirectoryIo } from '../directory.ts';
import { tokensByScope } from './calls.ts';
import { readSigningKey } from './signing-key.ts';

const ASSERTION_LIFE = 5 * MINUTE;

export const SCOPE_REFUSALS = ['consent_required', 'invalid_scope'];

/** An API token, or a service application with its key. */
export type OktaLogin = { token: string } | { clientId: string; privateKey: string; keyId?: string };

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

  return tokensByScope((scope) => {
    const explain = (error: string) => `${adviceOn(error, scope)} (${error})`;
    return createTokens({ url, urlSetting: 'url', clientId, scope, authenticate, explain }, io);
  });
}

function adviceOn(error: string, scope: string): string {
  if (SCOPE_REFUSALS.includes(error)) return `the application has not been granted the scope ${scope}`;
  if (error.includes('dpop')) return 'the application requires DPoP; switch that off in its General Settings';
  return "the sign-in was refused; check clientId, privateKey and this machine's clock, and set keyId if the application has several keys";
}

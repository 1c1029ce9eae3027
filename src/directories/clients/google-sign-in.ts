import { createTokens, type Tokens } from '../../base/http/tokens.ts';
import { HOUR, SECOND } from '../../base/time.ts';
import type { DirectoryIo } from '../directory.ts';
import { readServiceAccount } from './signing-key.ts';

const TOKEN_URL = 'https://oauth2.googleapis.com/token';
const SCOPE_PREFIX = 'https://www.googleapis.com/auth/';
const JWT_BEARER = 'urn:ietf:params:oauth:grant-type:jwt-bearer';

export const SCOPE_REFUSALS = ['unauthorized_client', 'access_denied'];

/** A service account with domain-wide delegation. */
export interface GoogleLogin {
  /** The JSON of its key. */
  credentials: string;
  /** The admin in whose name it acts. */
  admin: string;
  tokenUrl?: string;
}

/** @param scope without the address that all of Google's scopes begin with */
export function googleTokens(login: GoogleLogin, scope: string, io: DirectoryIo): Tokens {
  const { admin, tokenUrl: url = TOKEN_URL } = login;
  const account = readServiceAccount(login.credentials);
  if (!account) throw new Error('The credentials for Google Workspace cannot be read');
  const { email, key, alg, kid } = account;

  async function signAssertion(): Promise<string> {
    const { SignJWT } = await import('jose/jwt/sign');
    const iat = Math.floor(io.clock.now() / SECOND);
    const claims = {
      iss: email,
      sub: admin,
      scope: SCOPE_PREFIX + scope,
      aud: url,
      iat,
      exp: iat + HOUR / SECOND,
    };
    return new SignJWT(claims).setProtectedHeader({ alg, kid, typ: 'JWT' }).sign(key);
  }

  return createTokens(
    {
      url,
      urlSetting: 'tokenUrl',
      clientId: email,
      scope,
      // The assertion is the only proof that Google takes.
      authenticate: () => () => {},
      grant: async (oidc, config) =>
        oidc.genericGrantRequest(config, JWT_BEARER, { assertion: await signAssertion() }),
      explain: (error) => `${adviceOn(error, scope)} (${error})`,
    },
    io,
  );
}

function adviceOn(error: string, scope: string): string {
  return SCOPE_REFUSALS.includes(error)
    ? `the service account's domain-wide delegation lacks the scope ${scope}`
    : "the sign-in was refused; check admin, that the key has not been deleted, and this machine's clock";
}

import { z } from 'zod';
import type { Clock } from '../time.ts';
import type { Fetch } from './http.ts';
import { parseJson } from './json.ts';
import { createTokens, type Tokens } from './tokens.ts';

/** By AADSTS number. */
const ADVICE: Record<number, string> = {
  7000215: "the client secret was refused; set clientSecret to the secret's value, not its ID",
  7000222: 'the client secret has expired; create a new one in Entra ID, and set clientSecret to it',
  700016: 'the tenant has no such application; check clientId and tenant',
  7000229: 'the application lacks admin consent in this tenant; grant it in Entra ID',
  65001: 'the application lacks admin consent in this tenant; grant it in Entra ID',
  90002: 'there is no such tenant; check tenant',
  900023: 'there is no such tenant; check tenant',
};

const claims = z.object({ roles: z.array(z.string()).default([]) });

export interface EntraApp {
  tenant: string;
  clientId: string;
  clientSecret: string;
  tokenUrl?: string;
}

export function entraTokens(app: EntraApp, scope: string, io: { fetch: Fetch; clock: Clock }): Tokens {
  const { tenant, clientId, clientSecret } = app;
  const url = app.tokenUrl ?? `https://login.microsoftonline.com/${tenant}/oauth2/v2.0/token`;
  return createTokens(
    {
      url,
      urlSetting: 'tokenUrl',
      clientId,
      scope,
      authenticate: (oidc) => oidc.ClientSecretPost(clientSecret),
      explain,
    },
    io,
  );
}

/** The permissions that an admin has consented to; null if the token does not show them. */
export function permissionsIn(token: string): string[] | null {
  return claims.safeParse(parseJson(Buffer.from(token.split('.')[1] ?? '', 'base64url'))).data?.roles ?? null;
}

function explain(error: string, description: string): string {
  const [code = error, number] = /AADSTS(\d{1,9})/.exec(description) ?? [];
  const advice =
    ADVICE[Number(number)] ??
    (error === 'invalid_client'
      ? 'the client secret was refused; check clientSecret and clientId'
      : "the sign-in was refused; check tenant and clientId, and the application's sign-in log in Entra ID");
  return `${advice} (${code})`;
}

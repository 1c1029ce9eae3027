import { randomBytes } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { HOUR, SECOND } from '../../base/time.ts';
import { listen } from '../server.ts';
import type { DirectoryReply, DirectoryRequest, Product, Tenant } from './tenant.ts';

// What the stand-ins that speak HTTP share.

export const TOKEN_LIFE = HOUR;

export function overHttp(
  serve: (tenant: Tenant, request: DirectoryRequest) => DirectoryReply,
  throttled: (tenant: Tenant) => DirectoryReply,
): Product['listen'] {
  return (tenant, faultFor) =>
    listen(0, ({ method = 'GET', url = '', headers }, body, response) => {
      const [path = '', ...search] = url.split('?');
      const request = { method, path, query: new URLSearchParams(search.join('?')), headers, body };
      const fault = faultFor(request);
      if (fault === 'lost-reply') serve(tenant, request);
      if (fault === 'lost-reply' || fault === 'reset') response.socket?.resetAndDestroy();
      else if (fault === 'throttle') send(response, throttled(tenant));
      else if (fault === 'server-error') send(response, { status: 503 });
      else if (fault !== 'stall') send(response, fault ?? serve(tenant, request));
    });
}

function send(response: ServerResponse, { status, body, headers }: DirectoryReply): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(typeof body === 'string' ? body : JSON.stringify(body));
}

export function issueToken(
  { tokens, now }: Tenant,
  permissions: string[],
  token = randomBytes(48).toString('base64url'),
): DirectoryReply {
  tokens.set(token, { permissions, expiresAt: now() + TOKEN_LIFE });
  return {
    status: 200,
    body: { token_type: 'Bearer', expires_in: TOKEN_LIFE / SECOND, access_token: token },
  };
}

/** Undefined for a token that is unknown, or has expired. */
export function permissionsOf({ tokens, now }: Tenant, { headers }: DirectoryRequest): string[] | undefined {
  const token = tokens.get(headers.authorization?.replace(/^Bearer /, '') ?? '');
  return token && now() < token.expiresAt ? token.permissions : undefined;
}

import { unescape as percentDecode } from 'node:querystring';
import { channelSecrets } from '../channels/registry.ts';
import { urlSecrets } from '../core/redact.ts';
import type { Config } from './config.ts';

const PROXY_VARIABLES = ['http_proxy', 'HTTP_PROXY', 'https_proxy', 'HTTPS_PROXY'];

export function secretsOf({ api, http, heartbeat, redis, env, channels }: Omit<Config, 'secrets'>): string[] {
  const secrets = [
    api.key,
    http?.token ?? '',
    ...(heartbeat ? urlSecrets(heartbeat) : []),
    ...[redis, ...PROXY_VARIABLES.map((name) => env[name])].flatMap((url) => passwordsIn(url ?? '')),
    ...channels.flatMap(({ settings }) => channelSecrets(settings)),
  ];
  return [...new Set(secrets)].filter(Boolean);
}

/** As typed and decoded. Not through `URL`, since nothing has checked that a proxy variable is one. */
function passwordsIn(url: string): string[] {
  const [, inLogin = ''] = /^[^:]*:(.*)@/s.exec(url.replace(/^\w+:\/\//, '')) ?? [];
  const [, inQuery = ''] = /[?&]password=([^&]*)/.exec(url) ?? [];
  return [inLogin, inQuery].flatMap((password) => [password, percentDecode(password)]);
}

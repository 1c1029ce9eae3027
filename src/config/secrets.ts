import { unescape as percentDecode } from 'node:querystring';
import { channelSecrets } from '../alerts/channels/registry.ts';
import { encodedLogin, proxySettings } from '../base/http/proxy.ts';
import { urlSecrets } from '../base/text/redact.ts';
import { directorySecrets } from '../directories/clients/registry.ts';
import type { Config } from './config.ts';

export function secretsOf({
  apiKeys,
  http,
  users,
  heartbeat,
  redis,
  env,
  channels,
  directories,
}: Omit<Config, 'secrets'>): string[] {
  const secrets = [
    ...apiKeys.flatMap(({ key, webhookSecrets }) => [key, ...webhookSecrets]),
    ...users.map(({ token }) => token ?? ''),
    http?.oidc?.clientSecret ?? '',
    ...(heartbeat ? urlSecrets(heartbeat) : []),
    ...passwordsIn(redis ?? ''),
    ...proxySettings(env).flatMap((setting) =>
      'server' in setting
        ? [...passwordsIn(env[setting.variable] ?? ''), encodedLogin(setting.server) ?? '']
        : [],
    ),
    ...channels.flatMap(({ settings }) => channelSecrets(settings)),
    ...directories.flatMap(({ settings }) => directorySecrets(settings)),
  ];
  return [...new Set(secrets)].filter(Boolean);
}

/** As typed and decoded. Not through `URL`, since a proxy variable need not be one. */
function passwordsIn(url: string): string[] {
  const [, inLogin = ''] = /^[^:]*:(.*)@/s.exec(url.replace(/^\w+:\/\//, '')) ?? [];
  const [, inQuery = ''] = /[?&]password=([^&]*)/.exec(url) ?? [];
  return [inLogin, inQuery].flatMap((password) => [password, percentDecode(password)]);
}

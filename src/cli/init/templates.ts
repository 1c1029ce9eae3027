import { stringify } from 'yaml';
import { spellEnvValue } from '../../config/env-file.ts';
import type { ChannelChoice } from './channel-choices.ts';

export interface Setup {
  domains: string[];
  channels: ChannelChoice[];
  /** Every variable that the config names. An empty value is still to be filled in. */
  variables: Map<string, string>;
}

export function configText({ domains, channels, variables }: Setup): string {
  const ifSet = (line: string, variable: string) =>
    variables.has(variable) || variables.has(`${variable}_FILE`) ? [`${line}: \${${variable}}`] : [];
  const channelLines = channels.flatMap(({ name, type, fields, routing }) => [
    `  ${name}:`,
    `    type: ${type}`,
    ...fields.map(({ key, variable }) => `    ${key}: \${${variable}}`),
    ...(type === 'webhook' ? ifSet('    secret', 'WEBHOOK_SECRET') : []),
    ...routing.map((line) => `    ${line}`),
  ]);
  return [
    '# Run "leakbell check" after a change. Variables come from the environment, or the .env beside this file.',
    '',
    'api:',
    '  key: ${WHITEINTEL_API_KEY}',
    ...ifSet('  url', 'WHITEINTEL_API_URL'),
    '  # reserve: 10% # credits left for the people who share the key',
    '',
    stringify({ domains }).trimEnd(),
    '  # - name: example.org',
    '  #   keywords: [Example Group] # names to match on leak sites',
    '  #   loginHosts: [sso.example.net] # where staff sign in, outside the domain',
    '',
    '# With no channels, alerts are printed.',
    ...(channels.length > 0
      ? ['channels:', ...channelLines]
      : ['# channels:', '#   soc: { type: slack, url: "${SLACK_WEBHOOK_URL}" }']),
    '',
    ...ifSet('redis', 'REDIS_URL'),
    '# peopleFile: people.csv # ranks findings by whom they concern',
    '# heartbeat: ${HEARTBEAT_URL} # called while polls and deliveries work',
    '',
  ].join('\n');
}

export function envText({ variables }: Setup): string {
  const lines = [...variables].map(([name, value]) => `${name}=${spellEnvValue(value) ?? ''}`);
  return ['# Secrets for leakbell. Keep this file private, and out of version control.', ...lines, ''].join(
    '\n',
  );
}

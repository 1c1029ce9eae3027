import { type AlertFilter, inScope, takesAlert, takesOverdue } from '../alerts/routing.ts';
import { inert } from '../base/text/inert-text.ts';
import { dotted } from '../base/text/phrases.ts';
import { listSome } from '../base/text/wording.ts';
import { utcDay } from '../base/time.ts';
import type { ChannelConfig, Config } from '../config/config.ts';
import { SEVERITIES, type Severity } from '../findings/finding.ts';
import { KINDS, type Kind } from '../findings/kinds/kinds.ts';
import { watchedAt } from '../targets/watched.ts';
import { isWatchedBy, SOURCE_NAMES, sourceOf } from '../vendor/sources/registry.ts';
import { formatTable } from './table.ts';

const MOST_DOMAINS = 5;

/** Which channel gets what, and what reaches nobody. */
export function routingReport(config: Config, now = Date.now()): { lines: string[]; warnings: string[] } {
  const table = formatTable(
    ['channel', 'type', 'domains', 'alerts', 'digest', 'health'],
    config.channels.map(describeChannel),
  );
  const warnings = [
    ...coverageWarnings(config),
    ...targetWarnings(config),
    ...channelWarnings(config),
    ...deadlineWarnings(config),
    ...ignoreWarnings(config, now),
    ...variableWarnings(config),
  ];
  return { lines: table.split('\n'), warnings: warnings.map((warning) => inert(warning)) };
}

function describeChannel({
  name,
  settings,
  routing: { scope, alerts, digest, report, health, updates, bundle },
}: ChannelConfig): string[] {
  return [
    name,
    settings.type,
    scope ? listSome(scope, 3) : 'all',
    dotted(
      alerts.map(describeFilter).join('; ') || 'none',
      updates && 'updates',
      !bundle && 'one case to a message',
    ),
    dotted(digest ? `${digest.at} ${digest.timezone}` : 'no', report && `monthly report, ${report.timezone}`),
    health ? 'yes' : 'no',
  ];
}

function describeFilter({ minSeverity = 'low', kinds, overdue }: AlertFilter): string {
  const severity = minSeverity === 'critical' ? minSeverity : `${minSeverity} and above`;
  return (
    [overdue && 'overdue', kinds?.join(', '), minSeverity !== 'low' && severity].filter(Boolean).join(': ') ||
    'all'
  );
}

/** What is in the config, and yet is looked for by no source that is on. */
function targetWarnings({ domains, sources }: Config): string[] {
  const unwatched = domains
    .flatMap(watchedAt)
    .filter(
      (one) => one.target.is !== 'keyword' && !Object.keys(sources).some((name) => isWatchedBy(name, one)),
    )
    .map(({ label }) => label);
  return unwatched.length > 0 ? [`No source that is on looks for ${listSome(unwatched, MOST_DOMAINS)}.`] : [];
}

function polledKinds({ sources }: Config): Kind[] {
  return SOURCE_NAMES.filter((name) => sources[name]).map((name) => sourceOf(name).kind);
}

/** Domains with the same gap share a warning, so that 500 clients do not make 500 lines. */
function coverageWarnings(config: Config): string[] {
  const kinds = polledKinds(config);
  if (kinds.length === 0) return ['Every source is switched off, so nothing will be found.'];

  const domainsByGap = new Map<string, string[]>();
  for (const { name } of config.domains) {
    const gap = describeGap(config.channels, name, kinds);
    if (gap) domainsByGap.set(gap, [...(domainsByGap.get(gap) ?? []), name]);
  }
  return [...domainsByGap].map(([gap, domains]) => `For ${listSome(domains, MOST_DOMAINS)}, ${gap}.`);
}

function describeGap(channels: ChannelConfig[], domain: string, kinds: Kind[]): string | null {
  const routings = channels.map(({ routing }) => routing).filter((routing) => inScope(routing, domain));
  const hasDigest = routings.some(({ digest }) => digest);
  const missed = kinds.map((kind) => ({
    kind,
    severities: SEVERITIES.filter(
      (severity) => !routings.some((routing) => takesAlert(routing, { domain, kind, severity })),
    )
      // Leaving the lesser findings to a digest is what a digest is for.
      .filter((severity) => !hasDigest || severity === 'critical'),
  }));

  const kindsBySeverities = new Map<string, Kind[]>();
  for (const { kind, severities } of missed.filter(({ severities }) => severities.length > 0)) {
    const label = severities.length === SEVERITIES.length ? 'all' : listSome(severities, severities.length);
    kindsBySeverities.set(label, [...(kindsBySeverities.get(label) ?? []), kind]);
  }
  const parts = [...kindsBySeverities].map(([label, some]) =>
    some.length === kinds.length ? `${label} findings` : `${label} findings of kind ${some.join(', ')}`,
  );
  if (parts.length === 0) return null;
  return `${parts.join(', and ')} ${hasDigest ? 'alert nobody, and wait for the digest' : 'reach nobody'}`;
}

function channelWarnings(config: Config): string[] {
  const polled = polledKinds(config);
  const warnings = config.channels.flatMap(
    ({ name, routing: { alerts, digest, report, health, updates } }) => {
      if (alerts.length === 0 && !digest && !report && !health && !updates)
        return [`Channel ${name} takes nothing.`];
      const unpolled = new Set(
        alerts.flatMap(({ kinds = [] }) => kinds).filter((kind) => !polled.includes(kind)),
      );
      return [...unpolled].map(
        (kind) => `Channel ${name} asks for ${kind} findings, but their source is off.`,
      );
    },
  );
  if (!config.hasChannels) warnings.push('No channel is configured, so alerts are only printed.');
  if (!config.channels.some(({ routing }) => routing.health)) {
    warnings.push(
      'No channel takes health notices, so nobody is told when leakbell cannot see or deliver. Set health: true on one.',
    );
  }
  return warnings;
}

function deadlineWarnings({ deadlines, channels }: Config): string[] {
  const all = [deadlines.usual, ...deadlines.own.values()];
  const timed = SEVERITIES.filter((severity) => all.some((times) => times[severity] !== undefined));
  const hears = ({ routing }: ChannelConfig, severity: Severity) =>
    KINDS.some((kind) => takesOverdue(routing, { kind, severity }));
  const unheard = timed.filter((severity) => !channels.some((channel) => hears(channel, severity)));
  const idle = channels.filter(
    (channel) =>
      channel.routing.alerts.some(({ overdue }) => overdue) &&
      !timed.some((severity) => hears(channel, severity)),
  );
  return [
    ...unheard.map(
      (severity) =>
        `No channel is told when a ${severity} case passes its deadline. Give one updates: true, or alerts: { overdue: true }.`,
    ),
    ...idle.map(
      ({ name }) =>
        `Channel ${name} asks for overdue cases, but none that it takes has a deadline. Set deadlines.`,
    ),
  ];
}

function ignoreWarnings({ ignore }: Config, now: number): string[] {
  return ignore.flatMap(({ expiresAt = Infinity }, index) =>
    expiresAt <= now
      ? [`The rule ignore[${index}] ended on ${utcDay(expiresAt - 1)}: remove it, or extend its until.`]
      : [],
  );
}

function variableWarnings({ file, unreadVariables }: Config): string[] {
  const why = file
    ? 'the config file does not name it'
    : 'check its spelling, or name it in a config file, which "leakbell init" writes';
  return unreadVariables.map((variable) => `${variable} is not used: ${why}.`);
}

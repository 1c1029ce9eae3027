import type { SourceName } from '../findings/finding.ts';
import type { WatchedDomain } from '../targets/domain.ts';
import { watchedAt } from '../targets/watched.ts';
import { isWatchedBy, SETTING_NAMES, SOURCE_NAMES, settingOf, sourceOf } from '../vendor/sources/registry.ts';
import type { Config } from './config.ts';
import type { Settings } from './schema.ts';

/**
 * A source is on if anything is watched by it. One that is on for only some domains is marked off on the others,
 * so that later code need not know the general setting.
 */
export function resolveSources(
  settings: Settings['sources'],
  given: WatchedDomain[],
): Pick<Config, 'sources' | 'domains'> {
  const isOn = (name: SourceName) => Boolean(settings[name] ?? sourceOf(name).onByDefault);
  const onlyForSome = SETTING_NAMES.filter(
    (name) => !isOn(name) && given.some(({ sources }) => sources?.[name]),
  );
  const off = Object.fromEntries(onlyForSome.map((name) => [name, false]));
  const domains = given.map((domain) =>
    onlyForSome.length > 0 ? { ...domain, sources: { ...off, ...domain.sources } } : domain,
  );
  const watched = domains.flatMap(watchedAt);

  const sources: Config['sources'] = {};
  for (const name of SOURCE_NAMES) {
    const isWanted = isOn(settingOf(name)) || onlyForSome.includes(name);
    // A command that needs no domains still shows its sources.
    const isUsed =
      domains.length === 0 ? name === settingOf(name) : watched.some((one) => isWatchedBy(name, one));
    if (!isWanted || !isUsed) continue;
    const { everyMs, warnAfterMs } = sourceOf(name);
    const setting = settings[settingOf(name)];
    const { every = everyMs, warnAfter } = typeof setting === 'object' ? setting : {};
    const byDefault = Math.max(warnAfterMs, 2 * every);
    const least = name === settingOf(name) ? 0 : byDefault;
    sources[name] = { everyMs: every, warnAfterMs: Math.max(warnAfter ?? byDefault, least) };
  }
  return { sources, domains };
}

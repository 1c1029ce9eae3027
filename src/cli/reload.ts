import { z } from 'zod';
import type { App } from '../app/wiring.ts';
import type { Config } from '../config/config.ts';
import { ConfigError } from '../config/config-error.ts';
import { defineSlot, field } from '../db/slot.ts';
import { asStorageError } from '../db/storage-error.ts';

/** Of the config that the running worker has loaded; empty once it has stopped. */
const configSlot = defineSlot('config', z.object({ fingerprint: field.text }));

/** Opens an app on the config as it is now. If that fails, the answer is null, and `running` has the problem. */
export async function reload(
  running: App,
  load: () => Config,
  open: (config: Config) => Promise<App>,
): Promise<App | null> {
  const { dataDir, http } = running.config;
  let next: App | undefined;
  try {
    const wanted = load();
    next = await open({ ...wanted, dataDir, http: http && listeningAs(http, wanted.http) });
    // As the first write, this also shows that the new worker could start.
    markLoaded(next);
    const kept = [
      wanted.dataDir !== dataDir && 'dataDir',
      (wanted.http?.host !== http?.host || wanted.http?.port !== http?.port) && 'http.listen',
    ].filter(Boolean);
    if (kept.length > 0)
      next.monitor.faults.report('restart', 'restart', `Not yet in use: ${kept.join(', ')}`);
    return next;
  } catch (error) {
    await next?.close();
    const known = error instanceof ConfigError ? error : asStorageError(error, dataDir);
    running.monitor.faults.report('reload', 'config', known?.message ?? String(error));
    await running.monitor.checkHealth();
    return null;
  }
}

function listeningAs({ host, port }: NonNullable<Config['http']>, wanted: Config['http']): Config['http'] {
  return { publicUrl: null, oidc: null, ...wanted, host, port };
}

/** Lets `status` tell that the file has changed since. */
export function markLoaded({ config, context }: App): void {
  configSlot(context.db).update(() => ({ fingerprint: config.fingerprint }));
}

/** A database that cannot be written is no reason not to stop. */
export function markStopped({ context }: App): void {
  try {
    configSlot(context.db).set({ fingerprint: '' });
  } catch (error) {
    if (!asStorageError(error, context.db.dataDir)) throw error;
  }
}

export function hasConfigChanged({ config, context }: App): boolean {
  const { fingerprint } = configSlot(context.db).get();
  return fingerprint !== '' && fingerprint !== config.fingerprint;
}

import { setImmediate } from 'node:timers/promises';

import type { Fetch } from '../../src/base/http/http.ts';
import { type Database, openDatabase } from '../../src/db/database.ts';
import type { Simulator } from '../../src/simulator/simulator.ts';

const CACHE_KB = 1_000_000;

/**
 * Reaches the simulator with no socket, which costs more than the rest of a request. Faults, compressed replies
 * and other servers are reached `overSocket`. A reply has only what the client reads.
 */
export function fetchInProcess(vendor: Simulator, overSocket: Fetch) {
  return async (url: string, init) => {
    if (!url.startsWith(`${vendor.url}/`) || vendor.quirks.gzip) return overSocket(url, init);
    const { status, json, headers } = vendor.call(url.slice(vendor.url.length), JSON.parse(init.body));
    if (headers.location) return overSocket(headers.location, init);
    // As with a socket, other tasks get a turn, and a stop loses the reply.
    await setImmediate();
    init.signal.throwIfAborted();
    return {
      status,
      ok: status === 200,
      headers: new Headers({ 'content-type': 'application/json', ...headers }),
      body: [Buffer.from(json)],
    };
  };
}

/** The real database without what only a crash or a second process needs: syncs, a journal file and file locks. */
export function openUnsharedDatabase(dataDir: string): Database {
  const db = openDatabase(dataDir);
  db.connection.exec(`
    PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA temp_store = MEMORY; PRAGMA cache_size = -${CACHE_KB}
  `);
  const held = new Set<string>();
  return {
    ...db,
    async withLock(name, work) {
      if (held.has(name)) return 'busy';
      held.add(name);
      try {
        return await work();
      } finally {
        held.delete(name);
      }
    },
    close() {
      // Without its log, the database would be taken for a restored backup when it is next opened.
      if (db.connection.open) db.connection.pragma('journal_mode = WAL');
      db.close();
    },
  };
}

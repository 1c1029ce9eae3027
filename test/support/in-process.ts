import { setImmediate } from 'node:timers/promises';
import type { Fetch } from '../../src/net/http.ts';
import type { Simulator } from '../../src/simulator/simulator.ts';
import { openDatabase } from '../../src/store/database.ts';
import { MIGRATIONS } from '../../src/store/migrations.ts';
import { createStore, type Store } from '../../src/store/store.ts';

const CACHE_KB = 1_000_000;

/**
 * Reaches the simulator with no socket, for long runs on virtual time. A reply has only what the client
 * reads, since a real `Response` costs more than the rest of a request.
 */
export function fetchInProcess(vendor: Simulator) {
  return async (url: string | URL, { body }) => {
    const { status, json, headers } = vendor.call(String(url).slice(vendor.url.length), JSON.parse(body));
    return {
      status,
      ok: status === 200,
      headers: new Headers({ 'content-type': 'application/json', ...headers }),
      body: [Buffer.from(json)],
    };
  };
}

/** Uses `overSocket` only for what needs one, since a request through it costs several times as much. */
export function fetchCheaply(vendor: Simulator, overSocket: Fetch) {
  const inProcess = fetchInProcess(vendor);
  return async (url: string | URL, init) => {
    // As with a socket, other tasks and timers get a turn.
    await setImmediate();
    init.signal?.throwIfAborted();
    const isPlain = String(url).startsWith(`${vendor.url}/`) && !vendor.needsSocket();
    return isPlain ? inProcess(url, init) : overSocket(url, init);
  };
}

/** The real store without what only a crash or a second process needs: syncs, a journal file and file locks. */
export function openUnsharedStore(dataDir: string): Store {
  const database = openDatabase(dataDir, MIGRATIONS);
  database.connection.exec(`
    PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA temp_store = MEMORY; PRAGMA cache_size = -${CACHE_KB}
  `);
  const held = new Set<string>();
  return createStore(dataDir, database, {
    async hold(name, work) {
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
      if (database.connection.open) database.connection.pragma('journal_mode = WAL');
    },
  });
}

import type { Database } from './database.ts';

/** One small stored record. Fields that a later version adds take their initial value. */
export interface Slot<Value> {
  get(): Value;
  set(value: Value): void;
  /** Reads and writes in one transaction. */
  update(change: (value: Value) => Value): Value;
}

export function createState({ sql, write }: Database) {
  return function slot<Value extends object>(key: string, initial: Value): Slot<Value> {
    const get = (): Value => {
      const row = sql<{ value: string }>('SELECT value FROM state WHERE key = ?').get(key);
      return row ? { ...initial, ...JSON.parse(row.value) } : initial;
    };
    const set = (value: Value): void => {
      sql('INSERT INTO state VALUES (?, ?) ON CONFLICT DO UPDATE SET value = excluded.value').run(
        key,
        JSON.stringify(value),
      );
    };
    const update = (change: (value: Value) => Value) =>
      write(() => {
        const value = change(get());
        set(value);
        return value;
      });
    return { get, set, update };
  };
}

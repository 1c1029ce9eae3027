import { z } from 'zod';
import type { Database } from './database.ts';

// A slot is one small record in the `state` table. It is bookkeeping that can be learned again, so a field that is
// missing or malformed takes its initial value. Keys and field names are stored data.

export interface Slot<Value> {
  /** The value is frozen, since other readers get the same one. */
  get(): Value;
  set(value: Value): void;
  /** Reads and writes in one transaction. */
  update(change: (value: Value) => Value): Value;
  remove(): void;
}

/** Opens one of a family of slots, such as one channel's. */
export interface Slots<Value> {
  (db: Database, ...parts: string[]): Slot<Value>;
  /** A write for each stored slot of the family that `change` would alter. */
  rewrites(db: Database, change: (value: Value) => Value): (() => void)[];
}

export type SlotValue<Family> = Family extends Slots<infer Value> ? Value : never;

export const field = {
  amount: z.number().catch(0),
  optionalAmount: z.number().nullable().catch(null),
  flag: z.boolean().catch(false),
  text: z.string().catch(''),
  listOf: <Item extends z.ZodType>(item: Item) => z.array(item).catch(() => []),
  byKey: <Item extends z.ZodType>(item: Item) => z.record(z.string(), item).catch(() => ({})),
};

/** A slot's key is `name` and then its parts, with a slash before each. */
export function defineSlot<Value>(name: string, schema: z.ZodType<Value>): Slots<Value> {
  // A poll reads the same few slots dozens of times, so a text is parsed again only when it has changed.
  const parsed = new Map<string, { text: string; value: Value }>();

  function slotAt(db: Database, key: string): Slot<Value> {
    const get = (): Value => {
      const text = db.sql<string>('SELECT value FROM state WHERE key = ?').pluck().get(key) ?? '{}';
      const last = parsed.get(key);
      if (last?.text === text) return last.value;
      const value = frozen(schema.parse(JSON.parse(text)));
      parsed.set(key, { text, value });
      return value;
    };
    const set = (value: Value): void => {
      db.sql('INSERT INTO state VALUES (?, ?) ON CONFLICT DO UPDATE SET value = excluded.value').run(
        key,
        JSON.stringify(value),
      );
    };
    const update = (change: (value: Value) => Value) =>
      db.write(() => {
        const value = change(get());
        set(value);
        return value;
      });
    const remove = () => void db.sql('DELETE FROM state WHERE key = ?').run(key);
    return { get, set, update, remove };
  }

  function rewrites(db: Database, change: (value: Value) => Value): (() => void)[] {
    const keys = db.sql<string>("SELECT key FROM state WHERE key = :name OR key GLOB :name || '/*'").pluck();
    return keys.all({ name }).flatMap((key) => {
      const slot = slotAt(db, key);
      const changed = change(slot.get());
      return JSON.stringify(changed) === JSON.stringify(slot.get()) ? [] : () => slot.set(changed);
    });
  }

  return Object.assign((db: Database, ...parts: string[]) => slotAt(db, [name, ...parts].join('/')), {
    rewrites,
  });
}

function frozen<Value>(value: Value): Value {
  if (typeof value === 'object' && value !== null) for (const part of Object.values(value)) frozen(part);
  return Object.freeze(value);
}

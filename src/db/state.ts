import { randomUUID } from 'node:crypto';
import { type Declaration, SLOTS } from '../app/slots.ts';
import type { Eraser } from '../findings/eraser.ts';
import type { Database } from './database.ts';

/** One small stored record. */
export interface Slot<Value> {
  /** The value is frozen, since other readers get the same one. */
  get(): Value;
  set(value: Value): void;
  /** Reads and writes in one transaction. */
  update(change: (value: Value) => Value): Value;
}

type SlotName = keyof typeof SLOTS;
export type SlotValue<Name extends SlotName> = Parameters<(typeof SLOTS)[Name]['erase']>[0];

const DECLARATIONS: { [Name in SlotName]: Declaration<SlotValue<Name>> } = SLOTS;

function frozen<Value>(value: Value): Value {
  if (typeof value === 'object' && value !== null) for (const part of Object.values(value)) frozen(part);
  return Object.freeze(value);
}

export function createState({ sql, write }: Database) {
  // A poll reads the same few slots dozens of times, so a text is parsed again only when it has changed.
  const parsed = new Map<string, { text: string; value: unknown }>();

  function slotAt<Value>(key: string, { schema }: Declaration<Value>): Slot<Value> {
    const get = (): Value => {
      const text = sql<string>('SELECT value FROM state WHERE key = ?').pluck().get(key) ?? '{}';
      const last = parsed.get(key);
      if (last?.text === text) return last.value as Value;
      const value = frozen(schema.parse(JSON.parse(text)));
      parsed.set(key, { text, value });
      return value;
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
  }

  return {
    slot<Name extends SlotName>(name: Name, ...parts: string[]): Slot<SlotValue<Name>> {
      const declaration = DECLARATIONS[name];
      return slotAt([declaration.key, ...parts].join('/'), declaration);
    },

    /** It is made when it is first asked for. */
    instanceId(): string {
      const slot = slotAt(SLOTS.instance.key, SLOTS.instance);
      return slot.get().id || slot.update(({ id }) => ({ id: id || randomUUID() })).id;
    },

    /** A write for each slot that names the erased. */
    slotErasures(eraser: Eraser): (() => void)[] {
      const declarations: Declaration<unknown>[] = Object.values(SLOTS);
      return sql<{ key: string }>('SELECT key FROM state')
        .all()
        .flatMap(({ key }) => {
          const declaration = declarations.find((one) => one.key === key.split('/')[0]);
          if (!declaration) return [];
          const slot = slotAt(key, declaration);
          const value = slot.get();
          const erased = declaration.erase(value, eraser);
          return JSON.stringify(erased) === JSON.stringify(value) ? [] : () => slot.set(erased);
        });
    },
  };
}

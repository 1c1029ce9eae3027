import { z } from 'zod';
import { configSchema } from '../src/config/schema.ts';

type JsonSchema = z.core.JSONSchema.BaseSchema;

const VARIABLE: JsonSchema = { type: 'string', pattern: '\\$\\{\\w+\\}' };

/** For editors. It describes the file as typed: before variables are expanded, and with numbers as numbers. */
export function jsonSchema(): JsonSchema {
  const schema = z.toJSONSchema(configSchema, { target: 'draft-7', io: 'input' });
  return {
    title: 'leakbell configuration',
    ...(widenAll(schema) as JsonSchema),
    required: ['api', 'domains'],
  };
}

function widenAll(node: unknown): unknown {
  if (Array.isArray(node)) return node.map(widenAll);
  if (typeof node !== 'object' || node === null) return node;
  return widen(Object.fromEntries(Object.entries(node).map(([key, child]) => [key, widenAll(child)])));
}

function widen(schema: JsonSchema): JsonSchema {
  const { description, ...form } = schema;
  if (form.type === 'array') return { description, anyOf: [form, form.items as JsonSchema] };
  if (form.type === 'boolean' || form.type === 'integer' || form.enum)
    return { description, anyOf: [form, VARIABLE] };
  if (form.type !== 'string' || form.const) return schema;
  // Length and pattern apply to a variable's value, which an editor cannot see.
  return { description, type: ['string', 'number'] };
}

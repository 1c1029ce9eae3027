import { z } from 'zod';
import type { Operation } from './operation.ts';
import { PROBLEM_TYPE } from './problem.ts';
import { caseId, named, problemDetail } from './replies.ts';

const refTo = (id = '') => `#/components/schemas/${id}`;
const contentOf = (type: string, schema: z.ZodType) => ({
  [type]: { schema: { $ref: refTo(named.get(schema)?.id) } },
});

/** As a caller writes it. That also leaves a reply open to the fields of a later version. */
const AS_WRITTEN = { io: 'input' } as const;

function jsonSchemaOf(schema: z.ZodType) {
  const { $schema, ...plain } = z.toJSONSchema(schema, AS_WRITTEN);
  return plain;
}

/** OpenAPI 3.1, whose schemas are JSON Schema. */
export function describeApi(operations: Operation[], root: string) {
  const paths: Record<string, object> = {};
  for (const one of operations) paths[one.path] = { ...paths[one.path], [one.method]: describe(one) };
  const schemas = Object.entries(z.toJSONSchema(named, { ...AS_WRITTEN, uri: refTo }).schemas);
  return {
    openapi: '3.1.0',
    info: {
      title: 'leakbell',
      version: '1',
      description: "What lies outside the caller's scope is answered with 404.",
    },
    servers: [{ url: root }],
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: {
        token: { type: 'http', scheme: 'bearer' },
        basic: { type: 'http', scheme: 'basic' },
      },
      schemas: Object.fromEntries(schemas.map(([id, { $schema, $id, ...schema }]) => [id, schema])),
    },
  };
}

function describe({ id, path, summary, query, body, reply, takesBasic }: Operation) {
  const inQuery = Object.entries(jsonSchemaOf(query).properties ?? {}).map(([name, schema]) => ({
    name,
    in: 'query',
    explode: false,
    schema,
  }));
  const inPath = path.includes('{id}')
    ? [{ name: 'id', in: 'path', required: true, schema: jsonSchemaOf(caseId) }]
    : [];
  const text = { type: 'string' };
  const ifMatch = {
    name: 'If-Match',
    in: 'header',
    description: "The case's ETag, or for containment the preview's. A stale one gets 412.",
    schema: text,
  };
  return {
    operationId: id,
    summary,
    security: takesBasic && [{ token: [] }, { basic: [] }],
    parameters: [...inPath, ...inQuery, ...(body ? [ifMatch] : [])],
    requestBody: body && { required: true, content: { 'application/json': { schema: jsonSchemaOf(body) } } },
    responses: {
      200: {
        description: 'Done.',
        headers:
          inPath.length > 0
            ? {
                ETag: {
                  description: "The case's version. A preview's also holds what it offers.",
                  schema: text,
                },
              }
            : undefined,
        content:
          reply instanceof z.ZodString
            ? { 'text/plain': { schema: text } }
            : contentOf('application/json', reply),
      },
      default: {
        description: 'Refused or failed; `detail` says why.',
        content: contentOf(PROBLEM_TYPE, problemDetail),
      },
    },
  };
}

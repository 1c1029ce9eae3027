// Writes config/leakbell.schema.json from the zod schema: npx tsx scripts/write-schema.ts
import { writeFileSync } from 'node:fs';
import { jsonSchema } from './json-schema.ts';

writeFileSync(
  new URL('../config/leakbell.schema.json', import.meta.url),
  `${JSON.stringify(jsonSchema(), null, 2)}\n`,
);

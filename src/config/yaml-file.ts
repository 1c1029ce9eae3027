import {
  type Document,
  type ErrorCode,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
  type YAMLMap,
} from 'yaml';
import { ConfigError, type KeyPath } from './config-error.ts';

const MAX_DEPTH = 16;
const MAX_KEYS = 5000;
const TOO_DEEP = `is nested more than ${MAX_DEPTH} levels deep`;
const NEEDS_QUOTES = 'has a value that starts with a character special to YAML: put the value in quotes';

// The parser's own messages quote the source, which may be a secret.
const CAUSES: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: 'has a backslash within double quotes: use single quotes',
  BAD_INDENT: 'is indented unlike the lines beside it, or follows an unclosed bracket',
  BAD_SCALAR_START: NEEDS_QUOTES,
  BLOCK_AS_IMPLICIT_KEY: 'has a key within a value: check the indentation, or put the value in quotes',
  MISSING_CHAR: 'lacks a closing quote or bracket, a comma, or a colon followed by a space',
  MULTILINE_IMPLICIT_KEY: 'is not "key: value": check the indentation and the space after the colon',
  MULTIPLE_DOCS: 'starts a second YAML document',
  RESOURCE_EXHAUSTION: TOO_DEEP,
  TAB_AS_INDENT: 'is indented with a tab: use spaces',
  TAG_RESOLVE_FAILED: NEEDS_QUOTES,
};

interface YamlFile {
  /** Every scalar is a string or null, so that a secret such as `007` or `1e5` stays as typed. */
  content: unknown;
  /** The line of the key at `path`, or of its nearest parent that is there. */
  lineOf(path: KeyPath): number;
}

export function parseYaml(file: string, text: string): YamlFile {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, {
    lineCounter,
    schema: 'failsafe',
    customTags: ['null'],
    merge: true,
    // The parser's check for duplicate keys takes quadratic time, and would run before any limit of ours.
    uniqueKeys: false,
    prettyErrors: false,
    logLevel: 'error',
  });
  const lineAt = (offset: number) => lineCounter.linePos(offset).line;

  const lines = text.split('\n');
  const causes = new Map<number, string>();
  for (const { offset, cause } of syntaxMistakes(document)) {
    const line = lineAt(offset);
    if (!causes.has(line)) causes.set(line, hintFor(lines[line - 1] ?? '') ?? cause);
  }
  if (causes.size > 0) throw new ConfigError([...causes].map(([line, cause]) => `${file}:${line}: ${cause}`));

  try {
    return { content: document.toJS(), lineOf: (path) => lineAt(offsetOf(document.contents, path) ?? 0) };
  } catch {
    throw new ConfigError([`${file} uses an alias too often, or merges (<<) something that has no keys`]);
  }
}

interface SyntaxMistake {
  offset: number;
  cause: string;
}

function syntaxMistakes(document: Document): SyntaxMistake[] {
  const mistakes = [...document.errors, ...document.warnings].map(({ pos, code }) => ({
    offset: pos[0],
    cause:
      CAUSES[code] ?? 'is not valid YAML: check the indentation, and quote values with special characters',
  }));
  if (mistakes.length > 0) return mistakes;

  const anchors = new Map<string, unknown>();
  visit(document, {
    Node(_key, node, parents) {
      const offset = node.range?.[0] ?? 0;
      if (node.anchor) anchors.set(node.anchor, node);
      if (isMap(node)) mistakes.push(...keyMistakes(node, offset));
      if (isAlias(node)) {
        const target = anchors.get(node.source);
        // An unquoted `*.example.net` reads as an alias.
        if (!target) mistakes.push({ offset, cause: NEEDS_QUOTES });
        if (parents.some((parent) => parent === target)) mistakes.push({ offset, cause: 'refers to itself' });
      }
      if (parents.filter(isCollection).length <= MAX_DEPTH) return undefined;
      mistakes.push({ offset, cause: TOO_DEEP });
      return visit.BREAK;
    },
  });
  return mistakes;
}

function keyMistakes({ items }: YAMLMap, offset: number): SyntaxMistake[] {
  if (items.length > MAX_KEYS) return [{ offset, cause: `starts a set of more than ${MAX_KEYS} keys` }];
  const seen = new Set<unknown>();
  return items.flatMap(({ key }) => {
    if (!isScalar(key)) return [{ offset, cause: 'has a key that is not plain text' }];
    if (seen.has(key.value)) return [{ offset: key.range?.[0] ?? offset, cause: 'repeats a key' }];
    seen.add(key.value);
    return [];
  });
}

function hintFor(line: string): string | undefined {
  const unquoted = line.slice(0, 1000).replace(/"[^"]*"|'[^']*'/g, '');
  return /(?<!\$)[{[,].*\$\{/.test(unquoted)
    ? 'has a variable within { } or [ ], where it needs quotes: "${NAME}"'
    : undefined;
}

function offsetOf(node: unknown, [key, ...rest]: KeyPath): number | undefined {
  if (key === undefined) return undefined;
  const pair = isMap(node) ? node.items.find((item) => String(item.key) === key) : undefined;
  const item = isSeq(node) ? node.get(key, true) : undefined;
  const start = pair?.key ?? item;
  return isNode(start) ? (offsetOf(pair?.value ?? item, rest) ?? start.range?.[0]) : undefined;
}

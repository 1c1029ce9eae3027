import { readText, UnreadableFile } from '../base/read-file.ts';
import { ConfigError, formatPath, type KeyPath, looksLikeName, type Mistake } from './config-error.ts';
import { type Draft, isMapping } from './draft.ts';
import { type Environment, readVariable } from './environment.ts';
import { parseYaml } from './yaml-file.ts';

const SECRET_NAME = /KEY|SECRET|TOKEN|PASS/i;
const REFERENCE = /\$\$\{|\$\{(?:([A-Za-z_]\w*)\})?/g;

export function draftFromFile(file: string, environment: Environment): Draft {
  const { content, lineOf } = parseYaml(file, readConfigText(file));
  const mistakes: Mistake[] = [];
  const expanded = mapStrings(content ?? {}, [], (text, path) =>
    expand(text, environment, (cause) => mistakes.push({ path, cause })),
  );
  if (!isMapping(expanded))
    throw new ConfigError([`${file}:1: must hold keys, such as "api:" and "domains:"`]);
  const secrets = likelySecrets(environment);
  return {
    // A section whose entries are all commented out is absent. Deeper down, an empty `scope:` must not mean "all".
    settings: Object.fromEntries(Object.entries(expanded).filter(([, value]) => value !== null)),
    mistakes,
    locate: (path) => ({
      line: lineOf(path),
      place: `${file}:${lineOf(path)}: ${formatPath(path, secrets)}`,
    }),
  };
}

function likelySecrets({ values }: Environment): string[] {
  return Object.entries(values).flatMap(([name, value = '']) =>
    SECRET_NAME.test(name) ? [value.trim()] : [],
  );
}

function readConfigText(file: string): string {
  try {
    // YAML copied from a web page is spaced with no-break spaces, which look the same.
    return readText(file).replaceAll('\u00A0', ' ');
  } catch (error) {
    throw error instanceof UnreadableFile ? new ConfigError([`${file} ${error.message}`]) : error;
  }
}

function mapStrings(value: unknown, path: KeyPath, map: (text: string, path: KeyPath) => string): unknown {
  if (typeof value === 'string') return map(value, path);
  if (Array.isArray(value)) return value.map((item, index) => mapStrings(item, [...path, index], map));
  if (!isMapping(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, mapStrings(item, [...path, key], map)]),
  );
}

/** One pass, so that a secret which itself holds `${` stays whole. */
function expand(text: string, environment: Environment, report: (cause: string) => void): string {
  const fail = (cause: string) => {
    report(cause);
    return '';
  };
  if (/^\s*[“‘].*[”’]\s*$/.test(text)) return fail('is in curly quotes: use straight quotes');
  if (/^\$[A-Z]+(_[A-Z]+)+$/.test(text)) return fail('names a variable without braces: write ${NAME}');
  return text.trim().replace(REFERENCE, (match, name?: string) => {
    if (match === '$${') return '${';
    if (!name)
      return fail('has a ${ that is no ${NAME}: there are no defaults, and a literal ${ is written $${');
    const isName =
      looksLikeName(name) && !/^[^_]*\d/.test(name) && !likelySecrets(environment).includes(name);
    const shown = isName ? name : 'a variable';
    try {
      return (
        readVariable(environment, name) ?? fail(`needs ${shown}, which is not set in the environment or .env`)
      );
    } catch (error) {
      if (!(error instanceof UnreadableFile)) throw error;
      return fail(`needs ${shown}, whose file (named by its _FILE variable) ${error.message}`);
    }
  });
}

// Node's util.parseEnv and dotenv both cut `pass#word` short and skip what they cannot read, without a word.

const ASSIGNMENT = /^(?:export\s+)?([A-Za-z_][\w.-]*)\s*=(.*)$/s;

// These never hold a space, so a # between spaces can only start a comment.
const SPACELESS = /_(URL|API_KEY|DOMAINS)$|^EMAIL_(TO|FROM)$/;
const VALUE_THEN_COMMENT = /^( ?[^\s'"]+)?\s+#\s.*/s;

interface EnvFile {
  variables: Map<string, { value: string; line: number }>;
  mistakes: { line: number; name?: string; cause: string }[];
}

/** Values are literal: there are no escapes, and no variables within them. */
export function parseEnvFile(text: string): EnvFile {
  const file: EnvFile = { variables: new Map(), mistakes: [] };
  for (const [index, content] of text.split('\n').entries()) {
    const statement = content.trim();
    if (statement === '' || statement.startsWith('#')) continue;
    const line = index + 1;
    const [, name, written = ''] = ASSIGNMENT.exec(statement) ?? [];
    if (name === undefined) {
      file.mistakes.push({ line, cause: 'must be NAME=value, on one line, or a comment that starts with #' });
      continue;
    }
    const reading = readValue(SPACELESS.test(name) ? written.replace(VALUE_THEN_COMMENT, '$1') : written);
    if ('cause' in reading) file.mistakes.push({ line, name, cause: reading.cause });
    // Set even when it is wrong, so that it is not also reported as missing.
    file.variables.set(name, { value: 'value' in reading ? reading.value : written, line });
  }
  return file;
}

/** How to write `value` so that it is read back unchanged; null if no spelling is. */
export function spellEnvValue(value: string): string | null {
  if (/^[\w@:/.,+=%-]*$/.test(value)) return value;
  if (/[\r\n]/.test(value)) return null;
  const readsBack = (written: string) => {
    const reading = readValue(written);
    return 'value' in reading && reading.value === value;
  };
  return [`'${value}'`, `"${value}"`, value].find(readsBack) ?? null;
}

function readValue(written: string): { value: string } | { cause: string } {
  const value = written.trim();
  const quote = value.charAt(0);
  if (/[“”‘’]/.test(quote)) return { cause: 'starts with a curly quote: use straight quotes' };
  if (quote !== '"' && quote !== "'") {
    return /\s#/.test(written)
      ? { cause: 'has a # that may be a comment or part of the value: put the value in quotes' }
      : { value };
  }
  const end = value.indexOf(quote, 1);
  if (end < 0) return { cause: 'has no closing quote on its line' };
  const rest = value.slice(end + 1);
  return rest === '' || (/^\s+#/.test(rest) && !rest.endsWith(quote))
    ? { value: value.slice(1, end) }
    : { cause: 'has text after its closing quote: put the value in the other kind of quotes' };
}

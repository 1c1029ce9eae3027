const SGR_CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, magenta: 35, cyan: 36, plain: 39 };

export type Paint = keyof typeof SGR_CODES;

/** Styles text for a terminal. `util.styleText` would second-guess the caller by looking at process.stdout. */
export function paint(text: string, ...paints: (Paint | undefined)[]): string {
  const codes = paints.flatMap((name) => (name ? [SGR_CODES[name]] : []));
  return codes.length > 0 ? `\x1b[${codes.join(';')}m${text}\x1b[0m` : text;
}

import { pino } from 'pino';
import { type Paint, paint } from '../alerts/cards/paint.ts';
import type { Log } from '../base/runtime.ts';
import { inert, inertJson } from '../base/text/inert-text.ts';
import type { Redact } from '../base/text/redact.ts';
import type { Io } from './io.ts';

export type LogLevel = keyof Log;

const LEVEL_COLORS: Record<string, Paint> = { debug: 'dim', info: 'green', warn: 'yellow', error: 'red' };

/** JSON lines on stderr, or plain ones when that is a terminal. Secrets are removed on the way out. */
export function createLogger({ stderr, color }: Io, redact: Redact, level: LogLevel): Log {
  const format = stderr.isTTY ? (line: string) => readable(line, color) : (line: string) => line;
  return pino(
    {
      level,
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
    },
    { write: (line) => void stderr.write(redact(format(line))) },
  );
}

function readable(line: string, color: boolean): string {
  const { level, time, msg, ...fields } = JSON.parse(line);
  const label = level.toUpperCase().padEnd(5);
  const values = Object.entries(fields).map(([name, value]) => ` ${name}=${inertJson(value)}`);
  const clock = new Date(time).toTimeString().slice(0, 8);
  return `${clock} ${color ? paint(label, LEVEL_COLORS[level]) : label} ${inert(msg)}${values.join('')}\n`;
}

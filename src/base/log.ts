type LogMethod = (fields: Record<string, unknown>, message: string) => void;

/** The part of pino that the lower layers use. */
export type Log = Record<'debug' | 'info' | 'warn' | 'error', LogMethod>;

import { readFileSync, statSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

export const MEGABYTE = 1024 * 1024;

/** The message says what is wrong with a file, and does not name it. */
export class UnreadableFile extends Error {}

const CAUSES: Record<string, string> = {
  ENOENT: 'does not exist',
  ENOTDIR: 'does not exist',
  EACCES: 'cannot be read: permission denied',
};

function readBytes(path: string, maxBytes: number): Buffer {
  try {
    const stats = statSync(path);
    // A pipe or a device has no size to check, and may never end.
    if (!stats.isFile())
      throw new UnreadableFile(stats.isDirectory() ? 'is a folder' : 'is not a regular file');
    if (stats.size > maxBytes) throw new UnreadableFile(`is over the limit of ${maxBytes / MEGABYTE} MB`);
    return readFileSync(path);
  } catch (error) {
    if (error instanceof UnreadableFile) throw error;
    const { code = 'unknown error' } = error as NodeJS.ErrnoException;
    throw new UnreadableFile(CAUSES[code] ?? `cannot be read (${code})`);
  }
}

/** UTF-8, or UTF-16 with its BOM, as the Encoding Standard decodes them: any other byte becomes U+FFFD. */
export function readLooseText(path: string, maxBytes: number): string {
  return legacyHookDecode(readBytes(path, maxBytes)).replace(/\r\n?/g, '\n');
}

/** For the config, `.env` and secret files, where one misread character matters. */
export function readText(path: string): string {
  const text = readLooseText(path, MEGABYTE);
  if (/[\0\uFFFD]/.test(text)) throw new UnreadableFile('is not UTF-8 text: save it as UTF-8');
  // A Markdown fence comes along when an example is pasted. Its line stays, so that line numbers hold.
  return text.replace(/^[ \t]*```\w*[ \t]*$/gm, '');
}

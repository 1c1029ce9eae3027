import { stripVTControlCharacters } from 'node:util';
import { expect, it } from 'vitest';
import { openConsole } from './destinations.ts';
import { busyDigest, message } from './notices.ts';

it('adds colour only when asked, and changes no word by it', async () => {
  const [plain, colored] = await Promise.all([openConsole(false), openConsole(true)]);
  for (const { channel } of [plain, colored]) await channel.send(message(busyDigest()));
  expect(colored.printed[0]).toContain('\x1b[1;31mC-1:');
  expect(colored.printed.map(stripVTControlCharacters)).toEqual(plain.printed);
});

it('does not call a message delivered when the output is closed', async () => {
  const { channel, stdout } = await openConsole();
  stdout.destroy();
  expect(await channel.send(message({ type: 'test' }))).toMatchObject({ result: 'retry' });
});

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { runCli } from '../../src/cli/program.ts';
import { statusOf } from '../../src/health/status.ts';
import { operator } from '../../src/targets/actor.ts';
import { capturedIo, startRig } from '../support/rig.ts';

const away = (rows) => Array.from({ length: rows }, (_, n) => `user${n}@example.com,A,away`).join('\n');

async function startWith(content) {
  const rig = await startRig();
  const file = join(rig.folder, 'people.csv');
  writeFileSync(file, content);
  await rig.restart({ peopleFile: 'people.csv' });
  return { rig, file };
}

test('check says which columns were used and which were not, and shows the first warnings', async () => {
  const { rig } = await startWith(`Login,Na\u001Bme,Block credential\n${away(7)}`);
  const { io, output } = capturedIo(rig.folder);
  expect(await runCli(['check'], io)).toBe(0);
  expect(output.stdout).toContain(`Columns used from the people file:
  Login             address
  Block credential  status, where yes means left
Not used: "Name"
Warning: people file, line 2: in the column "Block credential", "away" does not say`);
  expect(output.stdout.match(/Warning: people file/g)).toHaveLength(5);
  expect(output.stdout).toContain('The people file has 2 more warnings.');
});

test('the worker logs the warnings once for each version of the file, and raises no health problem', async () => {
  const { rig, file } = await startWith(`email,name,status\n${away(1)}`);
  const logged = () => rig.log().match(/People file, line \d+|\d+ more warning/g);
  await rig.sweep();
  await rig.sweep();
  expect(logged()).toEqual(['People file, line 2']);

  writeFileSync(file, `email,name,status\n\n${away(6)}`);
  await rig.sweep();
  await rig.sweep();
  expect(logged()).toEqual([
    ...[2, 3, 4, 5, 6, 7].map((line) => `People file, line ${line}`),
    '1 more warning',
  ]);
  expect(rig.notices('hook', 'health')).toEqual([]);
});

test('status parses the file only if the worker has not read that version, so a file that broke since is a problem', async () => {
  const { rig, file } = await startWith('email\nuser@example.com');
  await rig.sweep();
  const [opened] = rig.context.peopleFiles;
  const read = vi.fn(opened.read);
  const problems = () =>
    statusOf({ ...rig.context, peopleFiles: [{ ...opened, read }] }, operator()).problems;
  expect(problems()).toEqual([]);
  expect(read).not.toHaveBeenCalled();

  writeFileSync(file, 'name\nnobody');
  expect(problems()).toMatchObject([{ key: 'people-file' }]);
  await rig.sweep();
  expect(await rig.cli('status')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('The people file cannot be read'),
  });
});

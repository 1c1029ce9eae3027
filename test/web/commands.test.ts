import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, it, onTestFinished } from 'vitest';
import { SHIPPED_MAIN } from '../support/bin.ts';
import { pinDate, sameDateArgs } from '../support/pinned-date.ts';
import { startRig } from '../support/rig.ts';
import { serve, textOf } from './site.ts';

function start(...args: string[]) {
  const child = spawn(process.execPath, [...sameDateArgs(), SHIPPED_MAIN, ...args], { env: {} });
  onTestFinished(() => void child.kill('SIGKILL'));
  const exit = once(child, 'close').then(([status]) => status);
  let output = '';
  const printed = (pattern: RegExp) =>
    new Promise<RegExpMatchArray>((resolve, reject) => {
      for (const stream of [child.stdout, child.stderr]) {
        stream.setEncoding('utf8').on('data', (chunk) => {
          output += chunk;
          const match = output.match(pattern);
          if (match) resolve(match);
        });
      }
      void exit.then(() => reject(new Error(`It ended early:\n${output}`)));
    });
  return { child, exit, printed, output: () => output };
}

it('run logs the address that it listens on, and stops cleanly with a connection open', async () => {
  const rig = await startRig({ http: { listen: '0' } }, {}, pinDate());
  const { child, exit, printed } = start('run', '--config', `${rig.folder}/leakbell.yaml`);
  const [, url] = await printed(/"url":"(http:\/\/127\.0\.0\.1:\d+)".*"msg":"Listening"/);
  const reply = await fetch(`${url}/healthz`);
  expect([await reply.text(), reply.headers.get('keep-alive')]).toEqual(['ok\n', 'timeout=120']);
  child.kill('SIGTERM');
  expect(await exit).toBe(0);
});

it('run fails before its first poll when the port is taken', async () => {
  const rig = await startRig();
  const { host } = new URL((await serve(rig)).url);
  await rig.restart({ http: { listen: host } });
  expect(await rig.cli('run')).toMatchObject({
    status: 1,
    stderr: `leakbell: Cannot listen on ${host}: another program is using that port. Change http.listen.\n`,
  });
  expect(rig.vendor.stats.requests).toBe(0);
});

it('demo --serve keeps its baseline short, and serves its findings until Ctrl-C', async () => {
  pinDate();
  const { child, exit, printed, output } = start('demo', '--serve');
  const [, origin, token] = await printed(/Pages: (http:\/\/127\.0\.0\.1:\d+)\/\nToken: (\w{32})\n.*Ctrl-C/s);
  expect(output().split('== 2.')[0].split('\n').length).toBeLessThan(32);

  const body = new URLSearchParams({ token });
  const { headers } = await fetch(`${origin}/sign-in`, {
    method: 'POST',
    body,
    headers: { origin },
    redirect: 'manual',
  });
  const overview = await fetch(origin, { headers: { cookie: headers.get('set-cookie').split(';')[0] } });
  const page = await overview.text();
  expect(textOf(page)).toMatch(/^ 6 cases need action coverage OK 6 Needs action 1 Overdue 2 In progress/);
  const [, viewer] = output().match(/client-it +viewer +example.org +(\w{32})/);
  const seen = await fetch(`${origin}/api/v1/cases`, { headers: { authorization: `Bearer ${viewer}` } });
  expect((await seen.json()).items).toMatchObject([{ organisation: 'client', kind: 'breach' }]);
  child.kill('SIGINT');
  expect(await exit).toBe(0);
});

import { spawnSync } from 'node:child_process';
import { readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { folderWith, loadYaml } from '../config/workspace.ts';

const ROOT = join(import.meta.dirname, '../..');
const read = (path) => readFileSync(join(ROOT, path), 'utf8');

describe('the Kubernetes manifest', () => {
  it('holds a config that loads, and listens on the port that is probed', () => {
    const [configMap, , deployment] = parseAllDocuments(read('config/kubernetes.yaml')).map((part) =>
      part.toJS(),
    );
    const secret = { WHITEINTEL_API_KEY: 'the-api-key', SLACK_WEBHOOK_URL: 'https://hooks.example.com/in' };
    const [{ ports }] = deployment.spec.template.spec.containers;
    expect(loadYaml(configMap.data['leakbell.yaml'], secret).http).toMatchObject({
      host: '0.0.0.0',
      port: ports[0].containerPort,
    });
  });
});

describe("the image's health check", () => {
  const [program, ...args] = JSON.parse(read('Dockerfile').match(/^HEALTHCHECK .*?CMD (\[.*?\])$/ms)[1]);
  const isHealthy = (PULSE_FILE) =>
    spawnSync(program, args, { env: { ...process.env, PULSE_FILE } }).status === 0;
  const runWithPulse = (PULSE_FILE) =>
    spawnSync(process.execPath, ['--import', './scripts/pulse.mjs', '--eval', '0'], {
      cwd: ROOT,
      env: { PULSE_FILE },
    });

  it('passes only while the pulse is fresh', () => {
    const file = join(folderWith(), 'pulse');
    expect(isHealthy(file)).toBe(false);
    runWithPulse(file);
    expect(isHealthy(file)).toBe(true);
    const minutesAgo = new Date(Date.now() - 3 * 60_000);
    utimesSync(file, minutesAgo, minutesAgo);
    expect(isHealthy(file)).toBe(false);
  });

  it('leaves the worker running when the pulse cannot be written', () => {
    const { status, stderr } = runWithPulse(join(folderWith(), 'absent/pulse'));
    expect(String(stderr)).toContain('cannot write PULSE_FILE');
    expect(status).toBe(0);
  });
});

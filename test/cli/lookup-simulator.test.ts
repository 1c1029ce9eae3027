import { describe, expect, it, onTestFinished } from 'vitest';
import { LOOKUPS } from '../../src/cli/lookup/operations.ts';
import { PLANTED_PASSWORD, startSimulator } from '../../src/simulator/simulator.ts';
import { METRICS } from '../../src/vendor/client/parameters.ts';
import { runLookup } from './run-lookup.ts';

const username = 'a.user@example.com';

async function simulated(options) {
  const simulator = await startSimulator({ throttleMs: 0, quota: { feed: 100 }, ...options });
  onTestFinished(simulator.close);
  return { simulator, lookup: (args) => runLookup(simulator, args) };
}

const ODD_SHAPES = {
  ignoreMasking: true,
  numbersAsStrings: true,
  legacyFieldNames: true,
  mixedDateFormats: true,
  variedShapes: true,
  gzip: true,
  breachRowsByUsername: true,
};

it.each([{}, ODD_SHAPES])('shows every operation, and no password, with the quirks %j', async (quirks) => {
  const { simulator, lookup } = await simulated({ quirks });
  const { data } = simulator;
  data.addHistory('example.com', { stealer: 9, combolist: 4, breaches: 9, lookalikes: 4, posts: 4 });
  const [{ log_id }] = data.addInfection('example.com', {
    logins: 2,
    privateLogins: 2,
    username,
    hostname: 'PC-1',
  });
  data.addCombolist('example.com', { username });
  data.addBreachAccount('example.com', { email: username });
  data.addNews({ title: 'A headline' });

  for (const [args, expected] of [
    ['corporate example.com', 'PC-1'],
    ['corporate-email example.com', 'a.user@'],
    [`username ${username}`, 'combolist'],
    [`combolist ${username}`, 'a.user@'],
    [`combolist ${username} --boolean`, 'true'],
    ['computer PC-1', 'a.user@'],
    [`infection ${log_id}`, 'private-2'],
    ['breaches example.com', 'plaintext'],
    ['lookalikes', 'example'],
    ['feed example.com', 'example'],
    ['feed --news', 'A headline'],
    ['feed --taxonomy categories', 'ransomware'],
    ['stats example.com --metric corporate_count', '11'],
    ['audit', 'corporate_leaks'],
  ]) {
    for (const format of ['', ' --json']) {
      const { stdout, stderr, error } = await lookup(args + format);
      expect(error, args).toBeUndefined();
      expect(stdout, args).toContain(expected);
      expect(stdout + stderr, args).not.toContain(PLANTED_PASSWORD);
      expect(stderr, args).not.toContain('could not be read');
    }
  }
  for (const metric of METRICS) {
    const { stdout, error } = await lookup(`stats example.com --metric ${metric}`);
    expect(error, metric).toBeUndefined();
    expect(stdout, metric).not.toContain('[removed]');
  }
  expect(simulator.stats.invalid).toBe(0);
});

it.each(Object.keys(LOOKUPS))('runs the example in the help of %s', async (operation) => {
  const { lookup } = await simulated();
  const [, example] = /leakbell lookup (.+)\n$/.exec((await lookup(`${operation} --help`)).stdout);
  expect(await lookup(example)).toMatchObject({ error: undefined, opened: true });
});

it.each([
  ['infection 1', 'Threat Intelligence plan'],
  ['computer PC-1', 'Threat Intelligence plan'],
  ['feed', 'Threat Feed add-on'],
])('says which plan "%s" needs', async (args, needed) => {
  const { lookup } = await simulated({ tier: 'enterprise', feedAddOn: false });
  expect((await lookup(args)).error).toMatchObject({
    kind: 'plan',
    message: expect.stringContaining(needed),
  });
});

it.each([
  ['basic', "the vendor's Enterprise or Threat Intelligence plan first, and then its Threat Feed add-on"],
  ['enterprise', "the vendor's Threat Feed add-on"],
])('tells a key of the %s plan what it lacks for the feed', async (tier, needed) => {
  const { lookup } = await simulated({ tier, feedAddOn: false });
  expect((await lookup('feed')).error.message).toBe(`This operation needs ${needed}.`);
});

describe.each(['empty', 'last-page', 'error'])('--all, when a page past the end is %s', (pastEnd) => {
  it.each([
    {},
    { limitPerType: true },
    { limitCap: 50, limitPerType: true },
    { limitCap: 20 },
    { limitCap: 20, limitPerType: true },
    { limitCap: 20, offsetFromRequestedLimit: true },
    { limitCap: 20, offsetFromRequestedLimit: true, limitPerType: true },
    { limitCap: 50, offsetFromRequestedLimit: true },
  ])('reads every row with %j', async (quirks) => {
    const { simulator, lookup } = await simulated({ quirks: { ...quirks, pastEnd } });
    simulator.data.addHistory('example.com', { stealer: 67, combolist: 17, breaches: 73 });
    for (const [operation, total] of [
      ['corporate', 84],
      ['breaches', 73],
    ]) {
      const { stdout, error } = await lookup(`${operation} example.com --all --json`);
      expect([JSON.parse(stdout).length, error]).toEqual([total, undefined]);
    }
  });

  it.each([
    ['--page 2', 47],
    ['--limit 10 --page 3', 47],
    ['--limit 30', 67],
  ])("reads to the end of a trial key's list with %s", async (flags, rows) => {
    const { simulator, lookup } = await simulated({ quirks: { limitCap: 20, pastEnd } });
    simulator.data.addHistory('example.com', { stealer: 67 });
    const { stdout, error } = await lookup(`corporate example.com --all --json ${flags}`);
    expect([JSON.parse(stdout).length, error]).toEqual([rows, undefined]);
  });
});

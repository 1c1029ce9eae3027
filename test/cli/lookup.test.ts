import { describe, expect, it } from 'vitest';
import { CommandFailure, UsageError } from '../../src/cli/errors.ts';
import { scriptedVendor } from '../vendor/scripted-vendor.ts';
import { runLookup } from './run-lookup.ts';

const users = (from, to) =>
  Array.from({ length: to - from }, (_, at) => ({ username: `user${from + at}@example.com` }));
const served = (results) => ({
  success: true,
  results,
  ...(results.length && { remaining_daily_calls: 41 }),
});

const vendorServing = (results, envelope) => scriptedVendor(() => ({ success: true, results, ...envelope }));

describe('bad input', () => {
  it.each([
    ['breaches example.com --start-date 2026-01-01', '--end-date is required with a start date'],
    ['username a.user --end-date 2026-01-01', '--start-date is required with an end date'],
    ['feed --start-date 2026-02-01 --end-date 2026-01-01', '--start-date must not be after'],
    ['feed --start-date 01/02/2026', '--start-date must be a date, written YYYY-MM-DD'],
    ['feed --search abc', '--search must be at least 4 characters'],
    ['feed abc', 'The query must be at least 4 characters'],
    ['feed words --taxonomy networks', '--taxonomy takes no words'],
    ['feed --search Example Group', '"Group" is left over'],
    ['feed --category a --category b --category c', '--category takes at most 2 values'],
    ['feed --news --category a', '--category does not apply'],
    ['feed --taxonomy networks --all', '--all does not apply'],
    ['feed --taxonomy colours', '--taxonomy must be one of categories, industries, networks'],
    ['feed --limit 101', '--limit must be a whole number from 1 to 100'],
    ['corporate example.com --limit 1e3', '--limit must be a whole number from 1 to 5000'],
    ['corporate example.com --page 0', '--page must be a whole number, 1 or more'],
    ['corporate example.com --type both', '--type must be one of'],
    ['corporate example.com --type database', '--type must be one of all, stealer, combolist.'],
    ['corporate a.user@example.com', 'is an address'],
    ['combolist a.user', 'must be an email address'],
    ['infection 1 2 3 4 5 0', 'must be a whole number, 1 or more'],
    ['infection b81b1ec8', `a case's "Log ID" and not a finding's id`],
    ['infection ,', 'Each id'],
    ['stats example.com', '--metric must be one of consumer_count'],
  ])('refuses "%s" before connecting', async (args, words) => {
    const { error, opened } = await runLookup(await vendorServing([]), args);
    expect(error).toBeInstanceOf(UsageError);
    expect(error.message).toContain(words);
    expect(opened).toBe(false);
  });
});

describe('output', () => {
  const hostile = {
    username: 'CN=a.user\u001b[2J\u009b,DC=example',
    url: 'https://evil.example/a?pw=hunter2',
    password: 'hunter2',
    log_date: '2026-03-04 10:00:00',
  };

  it('prints an inert, defanged table, and credits on stderr', async () => {
    const vendor = await vendorServing([hostile], { remaining_username_calls: 1 });
    expect(await runLookup(vendor, 'username a.user')).toMatchObject({
      stdout:
        'DATE        USERNAME                   WHERE\n2026-03-04  CN=a[.]user[2J,DC=example  https[:]//evil[.]example/a\n',
      stderr: '1 username credit left.\n',
    });
  });

  it('prints JSON with true values that is safe on a terminal', async () => {
    const { stdout } = await runLookup(await vendorServing([hostile]), 'username a.user --json');
    expect(stdout).toMatch(/^[\n -~]+$/);
    expect(JSON.parse(stdout)).toEqual([
      {
        username: hostile.username,
        url: 'https://evil.example/a',
        site: 'evil.example',
        date: '2026-03-04T10:00:00Z',
        password: 'plaintext',
      },
    ]);
  });

  it('leaves out logins that a post quotes', async () => {
    const proof = 'Proof a.user@example.com:hunter2';
    const vendor = await vendorServing([{ uuid: 'u1', title: proof, description: proof }]);
    for (const args of ['feed', 'feed --json']) {
      expect((await runLookup(vendor, args)).stdout).toMatch(/^(?!.*hunter2).*Proof/s);
    }
  });

  it('says that there are no results, and succeeds', async () => {
    const vendor = await vendorServing([]);
    const quiet = { stderr: 'No results.\n', error: undefined };
    expect(await runLookup(vendor, 'lookalikes')).toMatchObject({ ...quiet, stdout: '' });
    expect(await runLookup(vendor, 'lookalikes --json')).toMatchObject({ ...quiet, stdout: '[]\n' });
  });

  it.each([
    ['username a.user', [hostile]],
    ['corporate example.com --all --json', []],
    ['infection 1', {}],
  ])('ends "%s" with a warning when the sandbox answers', async (args, results) => {
    const vendor = await scriptedVendor((_, response) => {
      response.setHeader('X-WhiteIntel-Sandbox', '1');
      return { success: true, results };
    });
    expect((await runLookup(vendor, args)).stderr).toMatch(/MADE-UP DATA: .*\n$/);
  });

  it('asks for the breach accounts of a username', async () => {
    const vendor = await vendorServing([
      { data_type: 'database', username: 'a.user', database_name: 'Shop' },
    ]);
    expect((await runLookup(vendor, 'username a.user --type database')).stdout).toContain('Shop');
    expect(vendor.requests[0].body.type).toBe('database');
  });

  it.each(['corporate', 'breaches'])(
    'shows only the addresses under a subdomain in %s',
    async (operation) => {
      const pages = [
        users(0, 20).map(({ username }) => username),
        ['a@eu.example.com', 'b@Paris.EU.example.com', 'c@us.example.com', 'd@not-eu.example.com'],
      ];
      const vendor = await scriptedVendor(({ page }) => {
        const accounts = pages[page - 1].map((address) => ({ username: address, email: address }));
        return served(operation === 'corporate' ? accounts : [{ database_name: 'Shop', accounts }]);
      });
      const { stdout, stderr } = await runLookup(vendor, `${operation} eu.example.com --all --json`);
      expect(JSON.parse(stdout).map((row) => row.username ?? row.email)).toEqual(pages[1].slice(0, 2));
      expect(vendor.requests.map(({ body }) => body.query)).toEqual(['example.com', 'example.com']);
      expect(stderr).toContain('reading example.com, for addresses under eu.example.com');
    },
  );

  it('does not call unreadable rows no results', async () => {
    const { error, stderr } = await runLookup(await vendorServing([{}, {}]), 'lookalikes');
    expect(error).toBeInstanceOf(CommandFailure);
    expect(stderr).toBe('2 rows could not be read.\n');
  });

  it('draws a timeline as bars, oldest first', async () => {
    const vendor = await vendorServing([
      { Year: '2026', Month: '10', Count: '8', source: 'stealer' },
      { Year: 2026, Month: 9, Count: 2, source: 'stealer' },
    ]);
    const { stdout } = await runLookup(vendor, 'stats example.com --metric corporate_incident_timeline');
    expect(stdout.trim().split('\n').slice(1)).toEqual([
      `2026-09  stealer  2      ${'█'.repeat(10)}`,
      `2026-10  stealer  8      ${'█'.repeat(40)}`,
    ]);
  });

  it.each([
    [['corporate', ' Bücher.Example. '], 'xn--bcher-kva.example'],
    [['corporate', 'https://www.Example.com/'], 'example.com'],
    [['breaches', 'example[.]com'], 'example.com'],
    [['username', 'user56@example[.]com'], 'user56@example.com'],
    [['combolist', 'user56@example[.]com'], 'user56@example.com'],
    [['feed', 'example[.]com'], 'example.com'],
    [['feed', '--search', 'example[.]com'], 'example.com'],
  ])('asks for %j as the vendor spells it', async (args, spelled) => {
    const vendor = await vendorServing([]);
    await runLookup(vendor, args);
    expect(Object.values(vendor.requests[0].body)).toContain(spelled);
  });

  it('asks for five infections to a call, and names the missing ones', async () => {
    const vendor = await scriptedVendor(({ query }) => ({
      success: true,
      results: { [query[0]]: { compromised_credentials: [] } },
    }));
    const { stdout, stderr } = await runLookup(vendor, 'infection 1,2 3 3 4 5 6');
    expect(vendor.requests.map(({ body }) => body.query)).toEqual([[1, 2, 3, 4, 5], [6]]);
    expect(stdout).toBe('Infection 1: 0 logins\n\nInfection 6: 0 logins\n');
    expect(stderr).toContain('No record of 2, 3, 4 and 5.');
  });
});

describe('paging', () => {
  const cutTo20 = (page) => users(0, 45).slice((page - 1) * 20, page * 20);

  async function readAll(answer) {
    const vendor = await scriptedVendor(({ page }) => answer(page));
    const result = await runLookup(vendor, 'corporate example.com --all --json');
    return { ...result, rows: JSON.parse(result.stdout).length, calls: vendor.requests.length };
  }

  it("says that there may be more after a trial key's short page", async () => {
    const vendor = await scriptedVendor(({ page }) => served(cutTo20(page)));
    expect((await runLookup(vendor, 'corporate example.com')).stderr).toContain(
      'more: add --all, or --page 2',
    );
    expect((await runLookup(vendor, 'corporate example.com --page 3')).stderr).not.toContain('more');
  });

  it('reads past pages that were cut short, with progress', async () => {
    const result = await readAll((page) => served(cutTo20(page)));
    expect(result).toMatchObject({ rows: 45, calls: 3, error: undefined });
    expect(result.stderr).toMatch(/Page 3: 45 rows so far\n41 daily credits left/);
  });

  it('takes a refusal of the page number as the end', async () => {
    const refusal = { success: false, error: 'Page out of range.' };
    const result = await readAll((page) => (page > 2 ? refusal : served(cutTo20(page))));
    expect(result).toMatchObject({ rows: 40, error: undefined });
    expect(result.stderr).toContain('Stopped at page 3. The vendor refused the request: Page out of range.');
  });

  it('takes a short last page, sent again, as the end', async () => {
    const result = await readAll(() => served(users(0, 7)));
    expect(result).toMatchObject({ rows: 7, calls: 2, error: undefined });
  });

  it('fails on a full page sent again', async () => {
    const result = await readAll(() => served(cutTo20(1)));
    expect(result).toMatchObject({ rows: 20, calls: 6, error: expect.any(CommandFailure) });
  });

  it('fails when the vendor stops turning pages midway', async () => {
    const result = await readAll((page) => served(cutTo20(Math.min(page, 2))));
    expect(result).toMatchObject({ rows: 40, error: expect.any(CommandFailure) });
  });

  it('reads on when a page comes twice because arrivals pushed it down', async () => {
    const pages = [users(0, 20), users(0, 20), users(20, 25)];
    expect(await readAll((page) => served(pages[page - 1] ?? []))).toMatchObject({
      rows: 25,
      error: undefined,
    });
  });

  it('shows a row once when it shifts onto the next page', async () => {
    const result = await readAll((page) => served([users(0, 20), users(19, 30)][page - 1] ?? []));
    expect(result.rows).toBe(30);
  });

  it('stops at the page limit, and says how to go on', async () => {
    const result = await readAll((page) => served(users(page, page + 1)));
    expect(result).toMatchObject({ rows: 100, calls: 100 });
    expect(result.error.message).toContain('--page 101');
  });

  it('prints what it has when the quota ends midway', async () => {
    const spent = { success: false, message: 'Daily API request limit exceeded.' };
    const result = await readAll((page) => (page > 2 ? spent : served(cutTo20(page))));
    expect(result).toMatchObject({ rows: 40, error: { kind: 'quota' } });
    expect(result.stderr).toContain('Incomplete: 40 rows');
  });
});

import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { accountIn, readAccount } from '../../src/api/rows/account.ts';
import { prose } from '../../src/api/rows/prose.ts';
import { scriptedVendor } from './scripted-vendor.ts';

const ASKED = 'example.com';

describe('a username', () => {
  // biome-ignore format: several cases a line
  it.each([
    'j.doe@example.com', 'J.Doe@Example.COM', "o'brien@example.com", 'j.doe+shop@example.com', 'r&d@example.com',
    'josé@example.com', 'j***@example.com', 'jane doe@example.com', '"jane doe"@example.com', 'CORP\\jdoe@example.com',
    'j.doe@eu.example.com', 'j.doe@example.com.au', 'j.doe@example.co.za', 'j.doe@example.community',
    'j.doe@example.com.other.example', 'j.doe@notexample.com', 'j.doe@bücher.example', 'j.doe@example.con',
    'j.doe@corp.local', 'j.doe@ad.internal', 'j.doe@ad.corporate', 'j_example.com#EXT#@tenant.example', 'root@192.0.2.1',
    'jdoe@CORP', '@jdoe', 'jdoe', 'jdoe2027!', 'CORP\\jdoe', 'CORP/jdoe', 'example.com\\jdoe', 'NT AUTHORITY\\SYSTEM',
    'Jane Doe', "Jane van d'Oe-McRoe", 'Doe, Jane', 'Jane Doe (Sales)', 'Front Desk 2', 'Room 1204', '見本 太郎',
    '+44 20 7946 0000', 'amRvZQ==', 'CN=Jane Doe,OU=Staff,DC=example,DC=com', 'https://id.example.com/jdoe',
  ])('stays whole: %s', (name) => {
    for (const asked of [ASKED, undefined]) expect(readAccount(name, [], asked)).toEqual({ name });
  });

  it.each([
    ['j.doe@example.comsunshine', 'j.doe@example.com'],
    ['j.doe@example.comcastle', 'j.doe@example.com'],
    ['j.doe@example.comsun.shine.it', 'j.doe@example.com'],
    ['j.doe@eu.example.com.sunshine', 'j.doe@eu.example.com'],
    ['j.doe@example.com.au:sunshine', 'j.doe@example.com.au'],
    ['j.doe@example.co.ukSunshine', 'j.doe@example.co.uk'],
    ['j.doe@example.desunshine7', 'j.doe@example.de'],
    ['j.doe@corp.zzz sunshine', 'j.doe@corp.zzz'],
    ['j.doe@example[.]com:sunshine', 'j.doe@example[.]com'],
    ['j.doe@example.org:sun@shine.example', 'j.doe@example.org'],
    ['sun@shine.example:j.doe@example.com', 'j.doe@example.com'],
    ['CORP\\jdoe:sunshine', 'CORP\\jdoe'],
    ['Jane Doe Sunshine7', 'Jane Doe'],
    ['jdoe - 123456', 'jdoe'],
    ['jdoe:sun@shine.day7', 'jdoe'],
    ['vpn.example.com/login:jdoe:sunshine', 'jdoe'],
    ['https://vpn.example.com:8443/login jdoe sunshine', 'jdoe'],
    ['https://vpn.example.com/login:sunshine', 'https://vpn.example.com/login'],
    ['https://vpn.example.com/?user=j.doe@example.com&pw=sunshine', 'j.doe@example.com'],
    ['https://j.doe@example.com:sunshine@files.example.com/', 'j.doe@example.com'],
    ['ftp://jdoe:sunshine@files.example.com', 'jdoe'],
    ['android://c2ln@com.example.app/:jdoe:sunshine', 'jdoe'],
    ['{"email":"j.doe@example.com","password":"sunshine"}', 'j.doe@example.com'],
    ['CN=Jane Doe,DC=example,DC=com:sunshine', 'CN=Jane Doe,DC=example,DC=com'],
    [':sunshine', '[removed]'],
  ])('%s is cut to its account', (written, account) => {
    expect(accountIn(written, ASKED)).toBe(account);
  });

  it.each([
    ['j.doe@example.devil', 'example.de', 'j.doe@example.de'],
    ['j.doe@eu.example.comcastle', 'us.example.com', 'j.doe@eu.example.com'],
    ['j.doe@bücher.examplesun', 'xn--bcher-kva.example', 'j.doe@bücher.example'],
  ])('%s ends at the domain that was asked about', (written, asked, account) => {
    expect(accountIn(written, asked)).toBe(account);
  });

  it.each([
    ['jdoe sunshine', 'sunshine', 'jdoe'],
    ['sunshine j.doe@example.com', 'sunshine', 'j.doe@example.com'],
    ['jane.sunshine', 'sunshine', 'jane.sunshine'],
    ['jdoe:jdoe', 'jdoe', 'jdoe'],
    ['j.doe@example.com', 'example.com', 'j.doe@example.com'],
  ])("%s loses the row's password %s only where that stands apart", (written, password, account) => {
    expect(readAccount(written, [password], ASKED).name).toBe(account);
  });
});

describe('any password, beside any separator', () => {
  const SETTINGS = { seed: 1, numRuns: 3000 };
  const piece = fc.constantFrom('zq', 'ZQ', 'zq7', ...'@:/?#;|,&=%!. -_"\\');
  const password = fc.array(piece, { maxLength: 5 }).map((pieces) => `Zq7zq${pieces.join('')}`);
  const address = fc.constantFrom('j.doe@example.com', "o'brien+x@eu.example.com", 'CORP\\jdoe@EXAMPLE.COM');
  const lineSeparator = fc.constantFrom(':', ';', '|', ',', '\t', ' ', ' : ', ' | ', '\n');
  const separator = fc.oneof(lineSeparator, fc.constantFrom('', ...'./-_=@#&', ' -> ', '","'));
  const place = fc.constantFrom(
    'https://vpn.example.com/login',
    'vpn.example.com',
    'android://c2ln@com.example.app/',
  );
  const line = fc.oneof(
    fc.tuple(address, separator, password).map((parts) => [parts[0], parts.join('')]),
    fc.tuple(place, address, password, lineSeparator).map(([a, b, c, by]) => [b, [a, b, c].join(by)]),
    fc.tuple(password, lineSeparator, address).map((parts) => [parts[2], parts.join('')]),
    fc
      .tuple(fc.constantFrom('jdoe', 'CORP\\jdoe', 'Jane Doe'), lineSeparator, password)
      .map((parts) => [parts[0], parts.join('')]),
    fc.tuple(place, password, lineSeparator).map(([a, c, by]) => ['jdoe', [a, 'jdoe', c].join(by)]),
  );

  it('leaves a username with just its account', () => {
    fc.assert(
      fc.property(line, ([account, written]) => {
        expect(accountIn(written, ASKED)).toBe(account);
        expect(accountIn(written)).not.toMatch(/zq/i);
      }),
      SETTINGS,
    );
  });

  it('is in no text after an account or the name of a secret', () => {
    const name = fc.constantFrom('password', 'DB_PASSWORD', 'Pwd', '"pass"', 'apiKey', 'пароль');
    const sign = fc.oneof(
      fc.tuple(fc.oneof(address, fc.constant('j.doe@example[.]com')), separator),
      fc.tuple(name, fc.constantFrom(':', '=', ' = ', ': "', ' => ', ':\n', ' - ')),
      fc.constantFrom(['password '], ['ftp://jdoe:'], ['<password>'], ['jdoe:']),
    );
    const lead = fc.constantFrom('', 'Proof: ', 'Line one\n', 'word '.repeat(200));
    const end = fc.constantFrom('', '@files.example.com', ' and more');
    fc.assert(
      fc.property(lead, sign, password, end, (...parts) => {
        expect(prose(parts.flat().join(''))).not.toMatch(/zq/i);
      }),
      SETTINGS,
    );
  });
});

it('is in no field that the client gives out', async () => {
  const line = 'j.doe@example.com Zq7zq';
  const every = (names) => Object.fromEntries(names.split(' ').map((name) => [name, line]));
  const machine = every('username hostname ip malware_path anti_virus country database_name url');
  const row = {
    ...machine,
    ...every('title description summary ai_summary source category network tags tags_csv published_url link'),
    ...every(
      'victim_organization victim_site victim_domain victim_industry victim_country threat_actor_names_cached',
    ),
    ...{
      id: 1,
      uuid: '1',
      log_id: 1,
      compromised_device_information: machine,
      compromised_credentials: [machine],
    },
  };
  const breach = {
    ...every('breach_description data_fields'),
    database_name: 'Forum',
    accounts: [every('email')],
  };
  const { client } = await scriptedVendor(() => ({ results: [{ ...row, ...breach }], data: [row] }));
  const query = { query: ASKED };
  const pages = [
    await client.corporateLeaks(query),
    await client.corporateEmailLeaks(query),
    await client.usernameLeaks(query),
    await client.combolistLeaks({ query: 'j.doe@example.com' }),
    await client.infections({ ids: [1] }),
    await client.breaches(query),
    await client.posts({}),
    await client.news({}),
  ];
  for (const { rows } of pages) {
    expect(JSON.stringify(rows)).toContain('j.doe@example.com');
    expect(JSON.stringify(rows)).not.toMatch(/zq/i);
  }
});

it('a masked row of a breach does not claim that there was no password', async () => {
  const results = [{ data_type: 'database', username: 'jdoe', database_name: 'Forum' }];
  const { client } = await scriptedVendor(() => ({ results }));
  expect((await client.usernameLeaks({ query: 'jdoe' })).rows).toMatchObject([{ password: 'unknown' }]);
});

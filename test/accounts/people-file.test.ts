import { rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { openPeopleFile } from '../../src/accounts/people/file.ts';
import { folderWith } from '../config/workspace.ts';

const now = () => Date.parse('2026-12-01');
const fileWith = (content) => join(folderWith({ 'people.csv': content }), 'people.csv');
const read = (content) => openPeopleFile(fileWith(content), now)();
const dated = (...dates) =>
  `email;password changed\n${dates.map((date, n) => `user${n}@example.com;${date}`).join('\n')}`;

const CLEAN =
  'email,status,privileged,password changed\na@example.com,active,yes,2026-03-25\nb@example.com,left,no,\n';
const PEOPLE = new Map([
  ['a@example.com', { hasLeft: false, privileged: true, passwordChangedAt: Date.parse('2026-03-25') }],
  ['b@example.com', { hasLeft: true, privileged: false, passwordChangedAt: null }],
]);

describe('the people file', () => {
  it.each([
    ['as it is', CLEAN],
    ['with a BOM and CRLF', `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`],
    ['as UTF-16 with tabs', Buffer.from(`\uFEFF${CLEAN.replaceAll(',', '\t')}`, 'utf16le')],
    ['as big-endian UTF-16', Buffer.from(`\uFEFF${CLEAN}`, 'utf16le').swap16()],
    ['in Windows-1252', Buffer.from(CLEAN.replace(/^(?=.)/gm, 'José,'), 'latin1')],
    ['with quotes within a name', CLEAN.replace(/^(?=.)/gm, 'The "A" team,')],
    [
      'with short logins, and an account with no mailbox',
      `${CLEAN.replace(/^(?=.)/gm, 'username,')}printer,,active`,
    ],
    ['below a title with one quote', `"Staff\n${CLEAN}`],
    ['below who exported it', `Username,admin,active,enabled,status\n${CLEAN}`],
    [
      'from a German spreadsheet',
      'mail;enabled;admin;pwdLastSet\na@example.com;WAHR;WAHR;25.03.2026\nb@example.com;FALSCH;FALSCH;',
    ],
    ['with semicolons, spaces and capitals', CLEAN.replaceAll(',', ' ; ').toUpperCase()],
    ['with a title, empty rows and a total', `Staff, by email\n\n${CLEAN},,,\nTotal: 2\n`],
    [
      'with empty cells between tabs',
      'mail\tleft\tadmin\tpwdLastSet\na@example.com\t\tx\t134188704000000000\nb@example.com\tyes\t\t0',
    ],
    [
      'as a directory exports it',
      '#TYPE User\n"PasswordLastSet","Name","accountEnabled","isAdmin","mail"\n"3/25/2026 4:05:06 PM","User, A","True","1","a@example.com"\n,"B","False","0","b@example.com"\n,"Printer","True","0",',
    ],
  ])('reads %s', (_, content) => {
    expect(read(content)).toEqual({
      people: PEOPLE,
      error: null,
      notes: expect.objectContaining({ warnings: [] }),
    });
  });

  it('knows a person by each of their addresses, and by punycode', () => {
    const { people } = read('mail,userPrincipalName\na@bücher.example,a@example.com');
    expect([...people.keys()]).toEqual(['a@bücher.example', 'a@xn--bcher-kva.example', 'a@example.com']);
  });

  it("does not take a person's row for the header", () => {
    const { people } = read('email,contact by,kind\na@example.com,mail,login');
    expect([...people.keys()]).toEqual(['a@example.com']);
  });

  it('keeps a finding higher where two rows disagree', () => {
    const { people } = read(`${CLEAN}A@example.com,left,no,2026-06-01`);
    expect(people.get('a@example.com')).toEqual({ ...PEOPLE.get('a@example.com'), doubt: 'shared' });
  });

  it.each([
    '2026/3/4',
    '04.03.2026',
    '4 Mar 2026',
    '04-Mar-26',
    'March 4, 2026',
    '2026-03-04 17:00',
    '4.3.2026 17.05.09',
    '4. 3. 2026. 17:05:09',
    '4.3.2026 г. 17:05:09',
    '2026. 03. 04. 17:05:09',
    '2026-03-04 오후 5:05:09',
    '2026年3月4日',
    '2026-03-04 5:05:09 p.\u00A0m.',
    'Mar 4, 2026 5:05:09\u202FPM PST',
    '20260304000000.0Z',
    '134,170,560,000,000,000',
    '20260303190000-0500',
    '2026-03-04T02:00:00+02:00',
  ])('reads the date %s', (date) => {
    expect(read(dated(date)).people.get('user0@example.com').passwordChangedAt).toBe(
      Date.parse('2026-03-04'),
    );
  });

  it.each([
    ['25/12/2025', '2026-04-03'],
    ['12/25/2025', '2026-03-04'],
    ['12/25/25 17:05', '2026-03-04'],
    ['31/12/25', '2026-04-03'],
  ])('takes the order of day and month from %s', (evident, meant) => {
    expect(read(dated('03/04/2026', evident)).people.get('user0@example.com').passwordChangedAt).toBe(
      Date.parse(meant),
    );
  });

  it.each([
    ['name,status\nA,active', 'line 1: no email column'],
    ['', 'line 1: no email column'],
    ['login,status\nauser,active', 'line 2: no row could be read: in the column "login"'],
    [Buffer.from(CLEAN, 'utf16le'), 'save the file as CSV UTF-8'],
    [`${CLEAN}${'x'.repeat(1024 * 1024 + 2)}`, 'line 4: a row is over 1 MB'],
    [`${CLEAN}${'a"\n'.repeat(1001)}`, 'line 1004: over 1,000 lines have a misplaced quote'],
  ])('names the line and cause of mistake %#', (content, error) => {
    expect(read(content)).toEqual({ people: new Map(), error: expect.stringContaining(error) });
  });

  it('is read again only when it changes, and keeps the last good version meanwhile', () => {
    const path = fileWith(CLEAN);
    const current = openPeopleFile(path, now);
    expect(current()).toBe(current());

    writeFileSync(path, 'broken');
    expect(current()).toEqual({ people: PEOPLE, error: expect.stringContaining('no email column') });
    truncateSync(path, 65 * 1024 * 1024);
    expect(current()).toEqual({ people: PEOPLE, error: `${path} is over the limit of 64 MB` });
    rmSync(path);
    expect(current()).toEqual({ people: PEOPLE, error: `${path} does not exist` });
    writeFileSync(path, 'email\nc@example.com');
    expect([[...current().people.keys()], current().error]).toEqual([['c@example.com'], null]);
  });
});

const NEUTRAL = { hasLeft: false, privileged: false, passwordChangedAt: null };
const UNCLEAR = { doubt: 'unclear' };

describe('an odd value in the people file', () => {
  it.each([
    [
      'away,yes,2026-03-25',
      { privileged: true, passwordChangedAt: Date.parse('2026-03-25'), ...UNCLEAR },
      'in the column "status", "away" is not a known status',
    ],
    [
      'd@example.com,yes',
      { privileged: true, ...UNCLEAR },
      'in the column "status", the value is not a known status',
    ],
    ['left,maybe,', { hasLeft: true }, 'in the column "privileged", "maybe" does not say'],
    ['active,yes,2026-02-30', { privileged: true }, '"2026-02-30" is not a date'],
    ['active,no,46346', {}, '"46346" is a date that a spreadsheet made a number'],
    ['active,no,1.34189E+17', {}, 'is a date that a spreadsheet made a number'],
    ['active,no,2062-01-01', {}, '"2062-01-01" is in the future'],
    ['left,no,2026-03-25,more', UNCLEAR, 'there are more cells than headers'],
    ['"left,no,2026-03-25', UNCLEAR, 'a quote is misplaced or never closed'],
    ['le"ft,2026-03-25', UNCLEAR, 'a quote is misplaced or never closed'],
  ])('costs only itself: %s', (cells, person, cause) => {
    const { people, notes } = read(`${CLEAN}c@example.com,${cells}\n"d@example.com",left,no,`);
    expect(Object.fromEntries(people)).toEqual({
      ...Object.fromEntries(PEOPLE),
      'c@example.com': { ...NEUTRAL, ...person },
      'd@example.com': { ...NEUTRAL, hasLeft: true },
    });
    expect(notes.warnings).toEqual([expect.stringContaining(cause)]);
    expect(notes.warnings[0]).toMatch(/^line 4: /);
  });

  it.each([
    ['03/04/2026'],
    ['03/04/2026', '25/12/2025', '12/25/2025'],
    ['03/04/2026', '31/02/2026'],
    ['03/04/2026', '25/12/2062'],
    ['03/04/2026', '25.12.2025'],
    ['03.04.2026', '12.25.2025'],
    ['25/03/26'],
  ])('is not guessed at: %s beside other dates (%#)', (...dates) => {
    const { people, notes } = read(dated(...dates));
    expect(people.get('user0@example.com')).toEqual(NEUTRAL);
    expect(notes.warnings[0]).toMatch(/^line 2: .* could be day first or (month|year) first/);
  });

  it.each([
    ['another row', 'email,status,pwdLastSet\na@example.com,left,2026-03-25\na@example.com,away,soon'],
    ['a shifted row', 'email,name,status\na@example.com,A,left\na@example.com,User, A,active'],
    ['another date', 'email,pwdLastSet,PasswordLastSet\na@example.com,2026-03-25,01/02/2026'],
    ['flags that were cut short', 'mail,userAccountControl\na@example.com,51'],
    ['a note in place of a deletion date', 'mail,deletedDateTime\na@example.com,no'],
  ])('keeps a finding from being lowered, when it is in %s', (_, content) => {
    const { people, notes } = read(content);
    expect(people.get('a@example.com')).toMatchObject(NEUTRAL);
    expect(notes.warnings).not.toEqual([]);
  });

  it('is not quoted where an address belongs, and leaves the other addresses', () => {
    const { people, notes } = read('mail,upn,admin\nopensesame,a@example.com,yes');
    expect([...people]).toEqual([['a@example.com', { ...NEUTRAL, privileged: true }]]);
    expect(notes.warnings).toEqual(['line 2: in the column "mail", the value is not one email address']);
  });

  it.each(['utf8', 'utf16le'])('is placed on the line where its row starts, in %s', (encoding) => {
    const lines = [
      '\uFEFFemail,note,status',
      'a@example.com,"上',
      'two",left',
      '',
      'b@example.com,"open,left',
      'c@example.com,"one',
      'two",away',
      'd@example.com,,away',
    ];
    const { notes } = read(Buffer.from(lines.join('\r\n'), encoding));
    expect(notes.warnings.map((warning) => warning.split(':')[0])).toEqual(['line 5', 'line 6', 'line 8']);
  });

  it('is listed a few times for each kind, so that a broken column hides no other', () => {
    const rows = Array.from({ length: 100 }, (_, n) => `user${n}@example.com,away,`);
    const { notes } = read(`email,status,admin\n${rows.join('\n')}\na@example.com,,maybe`);
    expect(notes.warnings).toHaveLength(6);
    expect(notes).toMatchObject({
      warnings: expect.arrayContaining([expect.stringContaining('line 102')]),
      warningsLeftOut: 95,
    });
  });

  it('includes a header with nobody below it', () => {
    expect(read('email,status\n').notes.warnings).toEqual(['line 1: nobody is listed below the header']);
  });
});

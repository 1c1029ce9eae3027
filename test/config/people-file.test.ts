import { rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { openPeopleFile } from '../../src/config/people-file.ts';
import { folderWith } from './workspace.ts';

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
    expect(read(content)).toEqual({ people: PEOPLE, error: null });
  });

  it('knows a person by each of their addresses, and by punycode', () => {
    const { people } = read('mail,userPrincipalName\na@bücher.example,a@example.com');
    expect([...people.keys()]).toEqual(['a@bücher.example', 'a@xn--bcher-kva.example', 'a@example.com']);
  });

  it('keeps a finding higher where two rows disagree', () => {
    const { people } = read(`${CLEAN}A@example.com,left,no,2026-06-01`);
    expect(people).toEqual(PEOPLE);
  });

  it.each([
    '2026/3/4',
    '04.03.2026',
    '4 Mar 2026',
    '04-Mar-26',
    'March 4, 2026',
    '2026-03-04 17:00',
    '2026-03-04T02:00:00+02:00',
  ])('reads the date %s', (date) => {
    expect(read(dated(date)).people.get('user0@example.com').passwordChangedAt).toBe(
      Date.parse('2026-03-04'),
    );
  });

  it.each([
    ['25/12/2025', '2026-04-03'],
    ['12/25/2025', '2026-03-04'],
  ])('takes the order of day and month from %s', (evident, meant) => {
    expect(read(dated('03/04/2026', evident)).people.get('user0@example.com').passwordChangedAt).toBe(
      Date.parse(meant),
    );
  });

  it.each([
    [dated('03/04/2026'), 'line 2: "03/04/2026" could be day first or month first'],
    [dated('25/12/2025', '12/25/2025', '03/04/2026'), 'line 4: "03/04/2026" could be day first'],
    [dated('2026-02-30'), 'line 2: "2026-02-30" is not a date'],
    [dated('46346'), 'line 2: "46346" is not a date'],
    [dated('2062-01-01'), 'line 2: "2062-01-01" is in the future'],
    [`${CLEAN}c@example.com,away`, 'line 4: "away" is not a known status'],
    [`${CLEAN}c@example.com,d@example.com`, 'line 4: the value is not a known status'],
    [`${CLEAN}c.example.com,active,yes`, 'line 4: the email cell must hold one address'],
    [`${CLEAN}c@example.com,active,no,,more`, 'line 4: has more cells than the header'],
    [`${CLEAN}"c@example.com\nd@example.com`, 'line 4: a quote is misplaced or never closed'],
    ['name,status\nA,active', 'line 1: no email column'],
    ['', 'line 1: no email column'],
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

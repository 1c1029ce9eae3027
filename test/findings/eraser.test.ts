import { expect, test } from 'vitest';
import { accountsOf, domainEraser, eraseFromFinding, subjectEraser } from '../../src/findings/eraser.ts';

const person = (subject) => subjectEraser(accountsOf(subject), []);

test.each([
  ['Ask A.User@Example.COM.', 'Ask [erased].'],
  ['<a.user@example[.]com>', '<[erased]>'],
  ['https://app.example/u/a.user%40example.com/x', 'https://app.example/u/[erased]/x'],
  ['https://app.example/u/a.user', 'https://app.example/u/[erased]'],
  ['EXAMPLE\\a.user@example.com', 'EXAMPLE\\[erased]'],
  ['anna.user@example.com b.a.user@example.com a.user@example.com.test aXuser@example.com', null],
])('a person in %s', (text, expected) => {
  expect(person('a.user@example.com').redact(text)).toBe(expected ?? text);
});

test('letter case and composition beyond ASCII make no difference', () => {
  expect(person('üser@example.com').redact('ÜSER@example.com u\u0308ser@example.com')).toBe(
    '[erased] [erased]',
  );
});

test.each([
  ['https://VPN.Example.com/login', 'https://[erased]/login'],
  ['a.user@example.com, example[.]com.', '[erased], [erased].'],
  ['notexample.com my-example.com example.com.test example.community', null],
  ['a.user@eu.example.com vpn.eu.example.com', null],
])('a domain in %s', (text, expected) => {
  expect(domainEraser('example.com', ['eu.example.com']).redact(text)).toBe(expected ?? text);
});

test("a username that is also one of leakbell's own words breaks no other finding", () => {
  const finding = { kind: 'breach', subject: 'none@example.com', reasons: [], details: { password: 'none' } };
  expect(eraseFromFinding(person('none'), finding)).toBe(finding);
});

test('a username that is no word is erased from what people wrote', () => {
  const post = { kind: 'post', subject: 'Files of a.user', reasons: [], details: { excerpt: 'Ask A.User' } };
  expect(eraseFromFinding(person('a.user'), post)).toMatchObject({
    subject: 'Files of [erased]',
    details: { excerpt: 'Ask [erased]' },
  });
  expect(person('CORP\\login').redact('Reset the login of corp\\login')).toBe('Reset the login of [erased]');
});

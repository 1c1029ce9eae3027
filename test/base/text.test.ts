import { expect, test } from 'vitest';
import { defang, inert, inertJson } from '../../src/base/text/inert-text.ts';
import { createRedactor } from '../../src/base/text/redact.ts';
import { findIgnoreRule } from '../../src/findings/ignore.ts';

test('inert text is one line with no escapes, overrides or half characters', () => {
  expect(inert('a\r\nb\x1b[2J\x9b1m\u202eevil\u2028c')).toBe('a b[2J1mevil c');
  expect(inert('ab😀cd', 4)).toBe('ab…');
});

test.each([
  ['a.user@example.com', 'a.user@example[.]com'],
  ['https://evil.example/a.exe', 'https[:]//evil[.]example/a[.]exe'],
  ['www.evil.example@ click', 'www[.]evil[.]example@ click'],
  ['https://evil.example@x.example/y', 'https[:]//evil[.]example@x[.]example/y'],
  ['evil。example', 'evil[.]example'],
  ['It ends. Then 203.0.113.7', 'It ends. Then 203[.]0[.]113[.]7'],
])('%s is defanged, once', (text, defanged) => {
  expect(defang(text)).toBe(defanged);
  expect(defang(defanged)).toBe(defanged);
});

test('inert JSON has the same value, in characters that a terminal only prints', () => {
  const value = { text: 'a\x9b\u202e\u{e0041}\n' };
  expect(inertJson(value)).toMatch(/^[ -~]+$/);
  expect(JSON.parse(inertJson(value))).toEqual(value);
});

test('a secret is hidden as typed, in a URL and in JSON', () => {
  const secret = 'p@ss"word';
  const text = [secret, encodeURIComponent(secret), JSON.stringify(secret)].join(' ');
  expect(createRedactor([secret])(text)).toBe('[secret] [secret] "[secret]"');
});

test.each([
  ['*.example.net', 'shop.example.net', true],
  ['*.example.net', 'example.net', false],
  ['*.example.net', 'shop.exampleXnet', false],
  ['SVC-*@*.com', 'svc-backup@example.com', true],
  ['ab*ba', 'aba', false],
  ['a.user@example.com', 'xa.user@example.com', false],
])('the ignore pattern %s matching %s is %s', (pattern, subject, matches) => {
  expect(findIgnoreRule([{ subject: pattern }], { kind: 'breach', subject }, 0) !== undefined).toBe(matches);
});

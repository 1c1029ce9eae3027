import type { TaggedFinding } from '../../../src/findings/finding.ts';
import type { Kind } from '../../../src/findings/kinds/kinds.ts';
import { KINDS } from '../../../src/findings/kinds/kinds.ts';
import { SOURCE_NAMES } from '../../../src/vendor/sources/registry.ts';
import { alert, baseline, busyDigest, finding, group, health, NOW, times } from './notices.ts';

export const HOSTILE = [
  '<!channel> <@U123> <at>Everyone</at> {{DATE(2027-01-05T00:00:00Z)}}',
  '[a](https://evil.example/x) www.evil.example <https://evil.example|b>',
  '<img src=x onerror=alert(1)> "><script>alert(1)</script>',
  'one\r\nBcc: x@evil.example\r\n\r\n.\r\nFORGED LINE\u2028FORGED LINE',
  '\x1b[2J\x1b]8;;x\x07 \x9b31m \u202eexe.txt\u2066 \0 \ud800',
];
// Each grows the most under one kind of escaping: entities, JSON, UTF-8 or defanging.
export const OUTSIZED = [
  '&'.repeat(100_000),
  ...['"', '漢', '😀', 'a.', ':a: '].map((unit) => unit.repeat(2100)),
];
export const UNSAFE_CHARACTERS = /(?!\n)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Cs}]/u;

/** A finding with `text` in every field that the vendor fills. */
function hostileFinding(kind: Kind, text: string): TaggedFinding {
  const words = [
    'url',
    'site',
    'hostname',
    'ip',
    'antivirus',
    'malwarePath',
    'country',
    'osUser',
    'breach',
    'description',
    'dataFields',
    'unicode',
    'registrar',
    'category',
    'network',
    'victim',
    'actors',
    'excerpt',
    'publisher',
    'supplier',
  ];
  const lists = ['companyHosts', 'addresses', 'nameservers'];
  const details = Object.fromEntries([
    ...words.map((key) => [key, text]),
    [
      'companyAccounts',
      times(30, (index) => ({ username: `${index} ${text}`, hosts: times(3, (host) => `${host} ${text}`) })),
    ],
    ...lists.map((key) => [key, times(8, (index) => `${index} ${text}`)]),
  ]);
  return finding(kind, { subject: text, reasons: [text, text] }, details);
}

/** Every notice that `audience` gets, filled with `text`. */
export function noticesWith(text, audience, groupsOfAKind = 1) {
  const findings = KINDS.map((kind) => hostileFinding(kind, text));
  const lone = findings.map((one) => group([one]));
  const full = findings.map((one) => {
    // A card shows each account once, so repeating them on every finding would only take time.
    const another = { ...one, details: { ...one.details, companyAccounts: [] } };
    return group([one, ...times(9, () => another)], { count: 500, subjects: 400, newSubjects: 7 });
  });
  const groups = times(groupsOfAKind, () => [...full, ...lone])
    .flat()
    .map((one, index) => ({ ...one, case: { ...one.case, id: index + 1 } }));
  const problem = health('started', { detail: text });
  if (audience === 'pager') return [...[...full, ...lone].map((one) => alert([one])), problem];
  if (audience === 'machines') return [{ type: 'findings', findings }, baseline({ worst: lone }), problem];

  const domains = times(500, (index) => `${'long-name.'.repeat(20)}${index}.example`);
  const gaps = times(4, () =>
    SOURCE_NAMES.map((source) => ({ source, domains, reason: 'the key was refused', checkedAt: NOW })),
  ).flat();
  const coverage = { domains, checkedAt: NOW, gaps, off: ['news'] };
  return [
    alert(groups),
    alert(lone),
    baseline({ domains, worst: groups.slice(0, 10), unread: gaps }),
    busyDigest({ coverage, groups, needAction: { total: 90, groups } }),
    { type: 'health-summary', changes: times(40, () => health('started', { detail: text, domains })) },
    problem,
  ];
}

import { expect, test } from 'vitest';
import { allDomains, organisations } from '../../src/config/organisations.ts';
import { companyLoginReason } from '../../src/targets/company-login.ts';
import { classOf } from '../../src/targets/login-class.ts';
import { onlySources, startRig } from '../support/rig.ts';

const ANN = 'ann@example.com';
const [acme] = allDomains({
  domains: [],
  organisations: organisations.parse({
    acme: { domains: ['example.com'], workApps: ['crm.example.net', 'wiki.example.com'] },
    birch: { domains: ['example.org'], loginHosts: ['birch.zendesk.com'] },
  }),
});

test.each([
  ['login.microsoftonline.com', ANN, 'company'],
  ['vpn.example.com', 'CORP\\ann', 'company'],
  ['login.xero.com', ANN, 'work'],
  ['eu.crm.example.net', ANN, 'work'],
  ['wiki.example.com', ANN, 'work'],
  ['us-east-1.signin.aws.amazon.com', 'deploy', 'work'],
  ['login.xero.com', 'ann@mail.example', 'private'],
  ['github.com', 'ann', 'private'],
  ['github.com', 'bob@example.org', 'private'],
  ['birch.zendesk.com', ANN, 'private'],
  ['notxero.com', ANN, 'private'],
  ['xero.com.evil.example', ANN, 'private'],
  ['www.facebook.com', ANN, 'private'],
])('a login at %s as %s is %s', (site, username, expected) => {
  const companyLogin = companyLoginReason(site, acme) !== null;
  expect(classOf({ site, username, companyLogin }, acme)).toBe(expected);
});

test("an infection's alert names the work logins on its machine, and no private one", async () => {
  const rig = await startRig({ sources: onlySources('stealer') });
  await rig.sweep();
  const extraCredentials = [
    { url: 'https://app.hubspot.com/login', username: ANN },
    { url: 'https://github.com/login', username: 'ann-at-home' },
    { url: 'https://dating.example/login', username: ANN },
  ];
  const infection = { logins: 1, url: 'https://login.xero.com/', username: ANN, extraCredentials };
  rig.vendor.data.addInfection('example.com', infection);
  await rig.sweep();

  const sent = JSON.stringify(rig.attempts.filter(({ channel }) => channel === 'chat').at(-1).notice);
  expect(sent).toContain('"hosts":["app.hubspot.com","login.xero.com"]');
  expect(sent).not.toContain('github');
});

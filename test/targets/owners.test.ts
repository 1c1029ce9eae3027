import { describe, expect, test } from 'vitest';
import { allDomains, organisations } from '../../src/config/organisations.ts';
import { visibilityOf } from '../../src/targets/company-login.ts';

const [acme, beta] = allDomains({
  domains: [],
  organisations: organisations.parse({
    acme: {
      domains: ['example.com'],
      loginHosts: ['acme.okta.com', 'sso.example.net', 'okta.com', 'login.microsoftonline.com'],
    },
    beta: {
      domains: ['b.example.com'],
      loginHosts: ['sso.example.net', 'beta-sso.example.com'],
      directory: { type: 'okta', url: 'https://beta.okta.com', token: 'unused' },
    },
  }),
});

describe('a login on a machine that two organisations share', () => {
  test.each([
    ['jdoe', 'acme.okta.com', 'named', 'other'],
    ['jdoe', 'beta.okta.com', 'other', 'named'],
    ['jdoe', 'third.okta.com', 'counted', 'counted'],
    ['', 'third.okta.com', 'counted', 'counted'],
    ['jdoe', 'vpn.example.com', 'named', 'other'],
    ['jdoe', 'vpn.b.example.com', 'other', 'named'],
    ['jdoe', 'sso.example.net', 'named', 'named'],
    ['jdoe', 'beta-sso.example.com', 'counted', 'named'],
    ['ann@example.com', 'beta-sso.example.com', 'named', 'counted'],
    ['ann@example.com', 'third.okta.com', 'named', 'other'],
    ['ann@example.com', 'beta.okta.com', 'other', 'counted'],
    ['bob@b.example.com', 'vpn.example.com', 'counted', 'other'],
    ['bob@b.example.com', 'login.microsoftonline.com', 'counted', 'named'],
    ['guest@mailbox.example', 'vpn.example.com', 'named', 'other'],
  ])('%j at %s is %s to the outer one and %s to the nested one', (username, site, ...standings) => {
    expect([acme, beta].map((domain) => visibilityOf(site, username, domain))).toEqual(standings);
  });
});

import { DAY, isoSeconds, utcDay } from '../../base/time.ts';
import type { Simulator } from '../../simulator/simulator.ts';

const PRIVATE_ADDRESS = 'cfo.home@example.net';

export const DEMO_DOMAINS = ['example.com', 'example.org'];

export const DEMO_GROUP = {
  name: 'Example Group',
  domains: [{ name: 'example.com', keywords: ['Example Group'] }],
  staffHosts: ['vpn.example.com'],
  addresses: [{ address: PRIVATE_ADDRESS, label: 'CFO' }],
  suppliers: [{ domain: 'supplier.example', keywords: ['Supplier Logistics'] }],
};

export const DEMO_ACCOUNTS = [
  { login: 'a.user@example.com', mfa: true, passwordChangedAt: Date.parse('2025-03-25T08:00:00Z') },
  { login: 'b.user@example.com', mfa: true },
  { login: 'd.user@example.com', mfa: false },
];

/** @param directory the settings of a stand-in that has `DEMO_ACCOUNTS` */
export function demoSettings(directory: object) {
  return {
    organisations: {
      'example-group': { ...DEMO_GROUP, directory, contain: { auto: true, except: ['svc-*'] } },
      client: { name: 'Example Client', domains: ['example.org'] },
    },
    sources: { news: true },
    deadlines: { critical: '1h', high: '1d' },
  };
}

/** Only two groups, so that the summary fits on a screen. */
export function plantHistory({ data }: Simulator, now: number): void {
  const indexedAt = now - 290 * DAY;
  const oldInfection = { username: 'b.user@example.com', log_date: utcDay(indexedAt), indexedAt };
  data.addInfection('example.com', { ...oldInfection, logins: 6, repeats: 2, malware_path: null });
  data.addHistory('example.com', { combolist: 240 });
}

/** Something of each kind. Answers how many findings that should make. */
export function plantNews({ data }: Simulator, now: number): number {
  const infection = data.addInfection('example.com', {
    logins: 13,
    username: 'a.user@example.com',
    hostname: 'FIN-LAPTOP-07',
    ip: '203.0.113.7',
    anti_virus: 'Defender',
    log_date: utcDay(now - 3 * DAY),
    os_username: 'a.user',
    privateLogins: 22,
    extraCredentials: [
      { url: 'https://vpn.example.com/login', username: 'auser' },
      { url: 'TERMSRV/rdp.example.com', username: 'CORP\\svc-backup' },
    ],
  });
  const [first] = infection;
  const others = [
    data.addStealer('example.com', { ...first, url: 'https://login.microsoftonline.com/' }),
    // Dated years ago and listed only now: a date watermark would never see it.
    data.addCombolist('example.com', {
      username: 'b.user@example.com',
      url: 'https://mail.example.com/',
      log_date: utcDay(now - 900 * DAY),
    }),
    data.addBreachAccount('example.org', {
      email: 'c.user@example.org',
      database_name: 'Example Forum',
      breach_date: utcDay(now - 60 * DAY),
    }),
    data.addLookalike('example.com', {
      detected_domain: 'examp1e-login.example',
      detected_domain_ip: '198.51.100.23',
      creation_date_iso: isoSeconds(now - 2 * DAY),
    }),
    data.addPost({
      victim_domain: 'example.com',
      victim_organization: 'Example Group',
      threat_actor_names_cached: 'Sample Locker',
      title: 'Example Group files for sale',
    }),
    data.addNews({ title: 'Example Group looks into a data leak' }),
  ];
  return infection.length + others.length;
}

/** What names no address at a watched domain. Answers its findings. */
export function plantBeyondDomains({ data }: Simulator): number {
  return [
    data.addConsumer('example.com', {
      url: 'https://vpn.example.com/login',
      username: 'euser',
      hostname: 'HOME-PC',
    }),
    data.addCombolist('example.net', { url: 'https://shop.example/', username: PRIVATE_ADDRESS }),
    data.addPost({
      victim_domain: null,
      victim_organization: 'SUPPLIER-LOGISTICS',
      title: 'Customer contracts published',
    }),
  ].length;
}

/** Leaves the list as long as it was, so that no count of it shows the infection. Answers its findings. */
export function plantHiddenInfection({ data }: Simulator, now: number): number {
  const logins = 2;
  const rows = data.addInfection('example.com', {
    logins,
    repeats: 1,
    username: 'd.user@example.com',
    hostname: 'ENG-LAPTOP-12',
    log_date: utcDay(now - 120 * DAY),
  });
  data.removeOldest('example.com', 'stealer', rows.length);
  return logins;
}

import { domainToASCII } from 'node:url';
import { getDomain, parse } from 'tldts';

/** Suffixes that give each customer a mail domain, and that the public suffix list lacks. */
const TENANT = /[^.]+\.(?:mail\.)?(?:onmicrosoft\.(?:com|us|de)|partner\.onmschina\.cn)$/;
const UNREGISTERED =
  /\.(?:corp|example|home|internal|intra|intranet|invalid|lan|local|localdomain|private|test)$/;

/** Lower-case punycode with no trailing dot. Text that is no host name is only put in lower case. */
export function asciiHost(host: string): string {
  // Nearly every host is so already, and a baseline asks this several times of every row.
  if (/^[a-z\d.-]*[a-z\d]$/.test(host)) return host;
  const lowered = host.trim().normalize('NFC').toLowerCase().replace(/\.$/, '');
  return /^[ -~]*$/.test(lowered) ? lowered : domainToASCII(lowered) || lowered;
}

/** Whether it ends in a public suffix, or in one that networks use inside. */
export function isHost(name: string): boolean {
  const host = name.toLowerCase();
  if (!/^[^.]+\..*[^.]$/.test(host)) return false;
  return UNREGISTERED.test(host) || parse(host, { extractHostname: false }).isIcann === true;
}

/** Matches at label boundaries: `vpn.example.com` is within `example.com`, `notexample.com` is not. */
export function isWithin(host: string, domain: string): boolean {
  return host.endsWith(domain) && (host.at(-domain.length - 1) ?? '.') === '.';
}

/** The domain that one owner has, so `example.uk.com` and not `uk.com`. A name that is itself a suffix stays as it is. */
export function registrableDomain(name: string): string {
  return TENANT.exec(name)?.[0] ?? getDomain(name, { allowPrivateDomains: true }) ?? name;
}

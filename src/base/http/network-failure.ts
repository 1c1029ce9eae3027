import type { PeerCertificate } from 'node:tls';
import { listSome } from '../text/wording.ts';

const PROXY_REFUSAL = /^Proxy (?:response \((\d{3})\)|Authentication Required \((407)\))/;
const MOST_NAMES = 5;

/** By error code or name; the first match wins. */
type Failures = [RegExp, string][];

const CERTIFICATE_FAILURES: Failures = [
  [/^CERT_(HAS_EXPIRED|NOT_YET_VALID)$/, "the server's certificate is out of date; check it and this clock"],
  [
    /^ERR_TLS_CERT_ALTNAME/,
    "the server's certificate is for another name; put that name in the URL, or give the server a certificate for this one",
  ],
  // Trust is checked first, so the name may be wrong as well.
  [
    /CERT|^UNABLE_TO_(VERIFY|GET_ISSUER)|^INVALID_CA$/,
    "the server's certificate is not trusted; set NODE_EXTRA_CA_CERTS to the PEM file of its CA (or of itself, if self-signed), and call the server by a name that is in it",
  ],
];

const FAILURES: Failures = [
  [/^ERR_SSL|^EPROTO$|^UND_ERR_PRX_TLS$/, 'the TLS handshake failed; check the scheme and the port'],
  [/^ENOTFOUND$|^EAI_/, 'the host name did not resolve; check the address, DNS and HTTPS_PROXY'],
  [/^ECONNREFUSED$/, 'the connection was refused; check the address, the port and HTTPS_PROXY'],
  [/^E(HOST|NET)UNREACH$/, 'there is no route to the host; check the network and HTTPS_PROXY'],
  [/TIMEOUT|^ETIMEDOUT$|^TimeoutError$/, 'no answer came in time; check the firewall and HTTPS_PROXY'],
  [/^ECONNRESET$|^EPIPE$|^UND_ERR_(SOCKET|RES_CONTENT_LENGTH)/, 'the connection was cut off'],
  [/^HPE_|^HTTPParserError$/, 'the answer was not HTTP; check the scheme and the port'],
  [/^Z_|^ERR__ERROR_/, 'the compressed answer was damaged'],
  [/^ERR_INVALID_URL$/, 'the address is not a valid URL'],
];

/** A 403 to plain http that was sent through a proxy. */
export class ForwardingRefused extends Error {}

/** For any protocol: what is wrong with a certificate, and the fix. Undefined for a failure of another kind. */
export function describeCertificateFailure(error: Error, code = codeOf(error)): string | undefined {
  const advice = CERTIFICATE_FAILURES.find(([pattern]) => pattern.test(code))?.[1];
  const names = namesInCertificate(error);
  return advice && names.length > 0 ? `${advice}; it is for ${listSome(names, MOST_NAMES)}` : advice;
}

/** Node's own message leaves the names out for a server that is called by its IP address. */
function namesInCertificate({ cert }: Error & { cert?: Partial<PeerCertificate> }): string[] {
  const entries = cert?.subjectaltname?.split(', ') ?? [`DNS:${cert?.subject?.CN ?? ''}`];
  // The server chose this text, so only what can be a host is repeated.
  return entries.flatMap((entry) => /^(?:DNS|IP Address):([\w*.:-]{1,253})$/.exec(entry)?.[1] ?? []);
}

function codeOf(error: Error): string {
  return 'code' in error && typeof error.code === 'string' && /^\w+$/.test(error.code) ? error.code : '';
}

/** Why a request failed, and the fix, as a clause. Messages are never quoted: they can hold a secret URL. */
export function describeNetworkFailure(error: unknown): string {
  const causes = causesOf(error);
  if (causes.some((cause) => cause instanceof ForwardingRefused)) {
    return "the proxy refused the request (HTTP 403), or the server behind it did; allow the host at the proxy or list it in NO_PROXY, and check the server's rules";
  }
  for (const { message } of causes) {
    const refusal = PROXY_REFUSAL.exec(message);
    if (refusal) return describeProxyRefusal(Number(refusal[1] ?? refusal[2]));
    if (message === 'bad port') return 'the port is one that HTTP clients refuse to use; choose another';
  }
  const certificate = causes.map((cause) => describeCertificateFailure(cause)).find(Boolean);
  if (certificate) return certificate;
  const codes = causes.map(codeOf).filter(Boolean);
  const labels = [...codes, ...causes.map(({ name }) => name)];
  const known = FAILURES.find(([pattern]) => labels.some((label) => pattern.test(label)));
  return known?.[1] ?? `the request failed${codes.length > 0 ? ` (${codes.at(-1)})` : ''}`;
}

/** Whether a request failed before there was a connection to carry it. */
export function isFailureToConnect(error: unknown): boolean {
  return causesOf(error).some(
    (cause) =>
      ('syscall' in cause && (cause.syscall === 'connect' || cause.syscall === 'getaddrinfo')) ||
      codeOf(cause) === 'UND_ERR_CONNECT_TIMEOUT' ||
      PROXY_REFUSAL.test(cause.message) ||
      describeCertificateFailure(cause) !== undefined,
  );
}

function describeProxyRefusal(status: number): string {
  return status === 407
    ? 'the proxy wants a login (HTTP 407); put the right one in its URL, in HTTPS_PROXY or HTTP_PROXY'
    : `the proxy refused the connection (HTTP ${status}); allow the host there, or list it in NO_PROXY`;
}

function causesOf(error: unknown, depth = 0): Error[] {
  if (!(error instanceof Error) || depth > 5) return [];
  const inner: unknown[] = error instanceof AggregateError ? error.errors : [error.cause];
  return [error, ...inner.flatMap((cause) => causesOf(cause, depth + 1))];
}

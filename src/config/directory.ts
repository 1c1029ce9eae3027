import { z } from 'zod';
import { oauthSettings } from '../alerts/channels/email/oauth-settings.ts';
import { isLoopback } from '../base/http/connection-url.ts';
import type { DirectorySettings } from '../directories/clients/registry.ts';
import { readServiceAccount, readSigningKey } from '../directories/clients/signing-key.ts';
import type { ContainPolicy } from '../targets/domain.ts';
import { type Draft, isMapping } from './draft.ts';
import { mustBeOneOf } from './schema-mistakes.ts';
import { baseUrl, COMMAS, flag, list, positiveInteger, switchable, text, webUrl } from './values.ts';

const DEFAULT_PER_HOUR = 5;
const KEYS = ['directory', 'contain', 'tell'];

const word = text.regex(/^[!-~]*$/, 'must be one value, with no spaces or line breaks');

const entra = oauthSettings.extend({
  type: z.literal('entra').describe('Microsoft Entra ID.'),
  url: baseUrl('on loopback').optional().describe('Microsoft Graph; by default https://graph.microsoft.com.'),
});

const okta = z
  .strictObject({
    type: z.literal('okta').describe('Okta.'),
    url: baseUrl('on loopback').describe("The organisation's address at Okta."),
    token: word.optional().describe('An API token.'),
    clientId: word.optional().describe("A service application's client ID, in place of a token."),
    privateKey: text
      .refine(
        (key) => readSigningKey(key) !== null,
        'must be the private key itself, as PEM or a JSON Web Key: RSA of 2048 bits or more, or EC, with no passphrase',
      )
      .optional()
      .describe("The service application's private key, as PEM or a JSON Web Key."),
    keyId: word.optional().describe("That key's id, which Okta needs once the application has two."),
  })
  .transform(({ token, clientId, privateKey, keyId, ...rest }, context) => {
    if (token && !clientId && !privateKey && !keyId) return { ...rest, token };
    if (!token && clientId && privateKey) return { ...rest, clientId, privateKey, keyId };
    context.addIssue('needs either a token, or a clientId and a privateKey');
    return z.NEVER;
  });

const google = z.strictObject({
  type: z.literal('google').describe('Google Workspace.'),
  credentials: text
    .refine(
      (json) => readServiceAccount(json) !== null,
      "must be the JSON of a service account's key itself, with its client_email and private_key",
    )
    .describe("The JSON of a service account's key."),
  admin: text
    .regex(/^[^\s@]+@[^\s@]+$/, 'must be one whole address, as in admin@example.com')
    .describe('The admin in whose name the service account acts.'),
  url: baseUrl('on loopback').optional().describe('The Admin SDK; by default https://admin.googleapis.com.'),
  tokenUrl: webUrl('on loopback').optional().describe('By default https://oauth2.googleapis.com/token.'),
});

const activeDirectory = z.strictObject({
  type: z.literal('active-directory').describe('Active Directory.'),
  url: text
    .refine((url) => /^ldaps?:\/\/[^\s/@?#]+\/?$/i.test(url) && URL.canParse(url), {
      error: 'must be a host and at most a port, as in ldaps://dc.example.com',
      abort: true,
    })
    .refine(
      (url) => /^ldaps:/i.test(url) || isLoopback(new URL(url).hostname),
      'must use ldaps: plain ldap would expose the password, and is allowed only on loopback',
    )
    .describe('A domain controller, by the name in its certificate.'),
  user: text.describe("The sign-in name of leakbell's own account, as in leakbell@corp.example.com."),
  password: text.regex(/\S/, 'must not be blank').describe('Its password.'),
  baseDn: text
    .regex(/^\w+=.+/, 'must be a distinguished name, as in OU=Staff,DC=corp,DC=example,DC=com')
    .optional()
    .describe('Where to look for accounts; by default, the whole domain.'),
});

export const directory: z.ZodType<DirectorySettings> = z.preprocess(
  (entry) =>
    isMapping(entry) && typeof entry.type === 'string' ? { ...entry, type: entry.type.toLowerCase() } : entry,
  z.discriminatedUnion('type', [entra, okta, google, activeDirectory], {
    error: ({ input }) =>
      isMapping(input)
        ? mustBeOneOf(input.type ?? '', ['entra', 'okta', 'google', 'active-directory'])
        : undefined,
  }),
);

export const contain = switchable(
  '{ auto: true }',
  z.strictObject({
    auto: flag
      .optional()
      .describe(
        "Ends the sessions of a new critical infection's accounts, if it is dated within 90 days; false by default.",
      ),
    except: list(text, COMMAS)
      .optional()
      .describe('Accounts that are never touched; * stands for any characters.'),
    perHour: positiveInteger
      .optional()
      .describe('The most accounts that auto acts on in an hour, 5 by default.'),
  }),
).transform((written): ContainPolicy | undefined => {
  if (written === false) return undefined;
  const { auto = false, except = [], perHour = DEFAULT_PER_HOUR } = written === true ? {} : written;
  return { auto, except, perHour };
});

/** As if no organisation had a directory or `tell`, for a command that can do without their secrets and channels. */
export function withoutDirectories(draft: Draft): Draft {
  const { organisations } = draft.settings;
  if (!isMapping(organisations)) return draft;
  const entries = Object.entries(organisations).map(([key, entry]) => [
    key,
    isMapping(entry)
      ? Object.fromEntries(Object.entries(entry).filter(([name]) => !KEYS.includes(name)))
      : entry,
  ]);
  return {
    ...draft,
    settings: { ...draft.settings, organisations: Object.fromEntries(entries) },
    mistakes: draft.mistakes.filter(
      ({ path }) => path[0] !== 'organisations' || !KEYS.includes(String(path[2])),
    ),
  };
}

import type { Directory, DirectoryIo } from '../directory.ts';
import type { ActiveDirectorySettings } from './active-directory.ts';
import type { EntraSettings } from './entra.ts';
import type { GoogleSettings } from './google.ts';
import type { OktaSettings } from './okta.ts';
import { secretsOfKey } from './signing-key.ts';

export type DirectorySettings = EntraSettings | OktaSettings | GoogleSettings | ActiveDirectorySettings;

/** A product's client, and its library, are loaded only for those who use it. */
export async function createDirectory(settings: DirectorySettings, io: DirectoryIo): Promise<Directory> {
  switch (settings.type) {
    case 'entra':
      return (await import('./entra.ts')).createEntra(settings, io);
    case 'okta':
      return (await import('./okta.ts')).createOkta(settings, io);
    case 'google':
      return (await import('./google.ts')).createGoogle(settings, io);
    case 'active-directory':
      return (await import('./active-directory.ts')).createActiveDirectory(settings, io);
  }
}

export function directorySecrets(settings: DirectorySettings): string[] {
  switch (settings.type) {
    case 'entra':
      return [settings.clientSecret];
    case 'okta':
      return 'token' in settings ? [settings.token] : secretsOfKey(settings.privateKey);
    case 'google':
      return secretsOfKey(settings.credentials);
    case 'active-directory':
      return [settings.password];
  }
}

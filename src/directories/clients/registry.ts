import type { Directory, DirectoryIo } from '../directory.ts';
import type { EntraSettings } from './entra.ts';
import type { OktaSettings } from './okta.ts';

export type DirectorySettings = EntraSettings | OktaSettings;

/** A product's client is loaded only for those who use it. */
export async function createDirectory(settings: DirectorySettings, io: DirectoryIo): Promise<Directory> {
  switch (settings.type) {
    case 'entra':
      return (await import('./entra.ts')).createEntra(settings, io);
    case 'okta':
      return (await import('./okta.ts')).createOkta(settings, io);
  }
}

export function directorySecrets(settings: DirectorySettings): string[] {
  if (settings.type === 'entra') return [settings.clientSecret];
  if ('token' in settings) return [settings.token];
  // With each line of a PEM, and each number of a JSON Web Key.
  return [
    settings.privateKey,
    ...(settings.privateKey.replaceAll('\\n', '\n').match(/[\w+/=-]{40,}/g) ?? []),
  ];
}

import { createPrivateKey, type KeyObject } from 'node:crypto';
import { z } from 'zod';
import { parseJson } from '../../base/http/json.ts';

const SHORTEST_RSA_BITS = 2048;
const BY_CURVE: Record<string, string> = { prime256v1: 'ES256', secp384r1: 'ES384', secp521r1: 'ES512' };
const jwk = z.looseObject({ kid: z.string().optional() });

interface SigningKey {
  key: KeyObject;
  alg: string;
  kid?: string;
}

/** From PEM or a JSON Web Key, as Okta's console gives both. Null for anything else. */
export function readSigningKey(text: string): SigningKey | null {
  try {
    const json = text.startsWith('{') ? jwk.parse(JSON.parse(text)) : null;
    // In a variable, a PEM's line breaks are often written \n.
    const key = createPrivateKey(json ? { key: json, format: 'jwk' } : text.replaceAll('\\n', '\n'));
    const { modulusLength = 0, namedCurve = '' } = key.asymmetricKeyDetails ?? {};
    const isRsa = key.asymmetricKeyType === 'rsa' && modulusLength >= SHORTEST_RSA_BITS;
    const alg = isRsa ? 'RS256' : BY_CURVE[namedCurve];
    return alg ? { key, alg, kid: json?.kid } : null;
  } catch {
    return null;
  }
}

const googleKey = z.object({
  client_email: z.string().min(1),
  private_key: z.string(),
  private_key_id: z.string().optional(),
});

/** From the JSON file that Google gives for a service account. Null for anything else. */
export function readServiceAccount(text: string): (SigningKey & { email: string }) | null {
  const { data } = googleKey.safeParse(parseJson(Buffer.from(text)));
  const signing = data && readSigningKey(data.private_key);
  return data && signing?.alg === 'RS256'
    ? { ...signing, kid: data.private_key_id, email: data.client_email }
    : null;
}

/** A key as it was written, with each line of a PEM and each number of a JSON Web Key. */
export function secretsOfKey(text: string): string[] {
  return [text, ...(text.replaceAll('\\n', '\n').match(/[\w+/=-]{40,}/g) ?? [])];
}

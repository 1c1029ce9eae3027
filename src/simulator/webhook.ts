import { createHmac } from 'node:crypto';

/** What a call of the vendor's webhook tells of. */
export interface WatchlistMatch {
  type?: 'corporate' | 'consumer' | 'email' | 'ip' | 'hostname';
  /** The watchlist's entry. */
  value: string;
  usernames?: string[];
}

/** A call as the vendor would make it at that time, for `fetch`. Only its time is signed. */
export function webhookCall(secret: string, time: number, match: WatchlistMatch) {
  const { type = 'corporate', value, usernames = [] } = match;
  const timestamp = new Date(time).toISOString().replace(/\.\d+/, '');
  const namesUsers = type !== 'ip' && type !== 'hostname';
  return {
    method: 'POST',
    headers: {
      'content-type': 'application/json',
      'x-timestamp': timestamp,
      'x-signature': createHmac('sha256', secret).update(timestamp).digest('base64'),
      'x-signature-version': 'v1',
    },
    body: JSON.stringify({
      type,
      value,
      count: Math.max(usernames.length, 1),
      event_date: timestamp,
      description: 'A watchlist entry was found in a stealer log.',
      source: 'stealer',
      ...(namesUsers && { usernames: usernames.map((username) => ({ username, count: 1 })) }),
    }),
  };
}

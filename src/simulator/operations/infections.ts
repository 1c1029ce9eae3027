import { dateTime, timeOf } from '../dates.ts';
import { isInteger, readFlag } from '../parameters.ts';
import { invalid } from '../refusal.ts';
import { showPassword, showUrl } from '../shapes.ts';
import { dailyBilling, needsThreatIntelligence, type Operation, type Vendor } from './operation.ts';

function readId(query: unknown): number {
  const id = typeof query === 'string' && /^-?\d+$/.test(query) ? Number(query) : query;
  if (!isInteger(id)) throw invalid('Invalid query format. Expected an integer or an array of integers.');
  if (id < 1) throw invalid('Query must be an integer greater than or equal to 1.');
  return id;
}

function readIds(query: unknown[]): number[] {
  if (query.length < 1 || query.length > 5) throw invalid('You may request between 1 and 5 IDs per request.');
  if (!query.every(isInteger)) throw invalid('Query array must contain only integer values.');
  if (query.some((id) => id < 1)) throw invalid('Each ID in query array must be greater than or equal to 1.');
  return query;
}

function infectionRecord(id: number, masked: boolean, { store, quirks }: Vendor) {
  const infection = store.leaks.infections.get(id);
  if (!infection || infection.rows.length + infection.unlisted.length === 0) return undefined;
  const [device] = infection.rows;
  return {
    compromised_device_information: device
      ? {
          hostname: device.hostname,
          username: infection.os_username,
          ip: device.ip,
          malware_path: device.malware_path,
          anti_virus: device.anti_virus,
          country: infection.country,
          log_date: dateTime(timeOf(device.log_date)),
        }
      : null,
    compromised_credentials: [...infection.rows, ...infection.unlisted].map(
      ({ url, username, password }) => ({
        url: showUrl(url, quirks),
        username,
        password: showPassword(password, masked, quirks),
      }),
    ),
  };
}

export const leaksById: Operation = {
  queryType: 'leaksby_id',
  billing: dailyBilling(200),
  outsidePlan: needsThreatIntelligence,
  malformedJson: () => invalid('Invalid JSON payload.'),
  answer(body, vendor) {
    const masked = readFlag(body, 'mask_password');
    if (!Array.isArray(body.query)) {
      return { body: { success: true, results: infectionRecord(readId(body.query), masked, vendor) ?? [] } };
    }
    const found = readIds(body.query)
      .map((id) => [id, infectionRecord(id, masked, vendor)] as const)
      .filter(([, record]) => record);
    const results = found.length === 0 && vendor.quirks.variedShapes ? [] : Object.fromEntries(found);
    return { body: { success: true, results } };
  },
};

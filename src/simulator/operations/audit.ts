import { dateTime } from '../dates.ts';
import { readPage } from '../parameters.ts';
import type { Call, Operation } from './operation.ts';

const PAGE_SIZE = 100;
const CALLS_KEPT = 1000;

/** Old calls are dropped, so that a long run does not grow. */
export function recordCall(calls: Call[], call: Call): void {
  if (calls.push(call) > CALLS_KEPT) calls.shift();
}

export const auditLogs: Operation = {
  queryType: 'audit_logs',
  answer(body, { calls }) {
    const page = readPage(body);
    const logs = calls
      .toReversed()
      .slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE)
      .map(({ time, queryType }) => ({
        ip: '127.0.0.1',
        call_date: dateTime(time),
        http_method: 'POST',
        query_type: queryType,
      }));
    return { body: { success: true, page, count: logs.length, logs } };
  },
};

import { MINUTE, SECOND } from '../../base/time.ts';
import type { Sighting } from '../../findings/finding.ts';
import type { Filed } from '../../findings/seen-set.ts';
import { domainsBeside } from '../../targets/domain.ts';
import { watchedAt } from '../../targets/watched.ts';
import { slotMs } from '../../vendor/gate.ts';
import type { PollingContext } from '../context.ts';
import { type ListKey, listId } from '../tracker/list.ts';
import { checkIfFree } from '../wake.ts';
import { baselineKeyOf, listKeyFor, watchedBy } from '../watched.ts';

const SOURCES_ASKED = ['stealer', 'host-stealer'];
/** More lists than this cannot be asked in the time that an alert may wait. */
const MOST_LISTS = 4;
/** A check, a read and the infection's context. */
const REQUESTS_PER_LIST = 3;
/** Added to a wait, to leave time for the poll job's next tick. */
const MARGIN = 2 * SECOND;
const LONGEST_WAIT = MINUTE;

/**
 * A machine often has logins at several domains and hosts of one organisation. So a new infection has the others
 * checked at once, where that is free. Answers how long each such case should wait for them, to be one alert.
 */
export function askOtherDomains(
  context: PollingContext,
  news: Filed<Sighting>[],
  foundIn: ListKey,
): Map<number, number> {
  const { settings } = context;
  const waits = new Map<number, number>();
  for (const { sighting, caseId, opens } of news) {
    const watched = opens && sighting.kind === 'stealer' && settings.domains.get(sighting.domain);
    if (!watched) continue;
    const others = new Map(
      domainsBeside(watched)
        .flatMap((name) => settings.domains.get(name) ?? [])
        .flatMap(watchedAt)
        .flatMap((one) =>
          SOURCES_ASKED.filter((source) => watchedBy(settings, baselineKeyOf(source, one))).map((source) =>
            listKeyFor(settings, source, one.target),
          ),
        )
        .map((key) => [listId(key), key]),
    );
    others.delete(listId(foundIn));
    if (others.size > MOST_LISTS) continue;
    const asked = [...others.values()].filter((key) => checkIfFree(context, key));
    if (asked.length > 0)
      waits.set(
        caseId,
        Math.min(LONGEST_WAIT, Math.ceil(asked.length * REQUESTS_PER_LIST * slotMs(context)) + MARGIN),
      );
  }
  return waits;
}

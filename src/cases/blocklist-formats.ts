import { SECOND } from '../base/time.ts';
import type { Blocked } from './blocklist.ts';
import { caseName } from './case.ts';
import type { CaseContext } from './context.ts';
import { lastEventSeq } from './history.ts';

// Only valid host names get here, so nothing needs escaping.

export const BLOCKLIST_FORMATS = ['text', 'rpz', 'defender'] as const;
export type BlocklistFormat = (typeof BLOCKLIST_FORMATS)[number];

export const ROWS_PER_DEFENDER_IMPORT = 500;

const DEFENDER_COLUMNS =
  'IndicatorType,IndicatorValue,ExpirationTime,Action,Severity,Title,Description,RecommendedActions,RbacGroups,' +
  'Category,MitreTechniques,GenerateAlert';

const LINES: Record<BlocklistFormat, (blocked: Blocked[], context: CaseContext) => string[]> = {
  text: (blocked) => blocked.map(({ name }) => name),

  rpz: (blocked, context) => [
    '$TTL 300',
    `@ SOA localhost. hostmaster.localhost. ${serialOf(context)} 3600 600 2592000 300`,
    '@ NS localhost.',
    ...blocked.flatMap(({ name }) => [`${name} CNAME .`, `*.${name} CNAME .`]),
  ],

  defender: (blocked) => [
    DEFENDER_COLUMNS,
    ...blocked.map(
      ({ name, domain, caseId }) =>
        `DomainName,${name},,Block,Medium,Lookalike of ${domain},leakbell case ${caseName(caseId)},,,,,TRUE`,
    ),
  ],
};

export function formatBlocklist(context: CaseContext, blocked: Blocked[], format: BlocklistFormat): string {
  return LINES[format](blocked, context)
    .map((line) => `${line}\n`)
    .join('');
}

/** The config and the date change the list too, so it rises with the time, and with each event within one second. */
function serialOf({ db, clock }: CaseContext): number {
  return (Math.floor(clock.now() / SECOND) + lastEventSeq(db)) % 2 ** 32;
}

import { z } from 'zod';
import type { TellPolicy } from '../targets/domain.ts';
import { flag, positiveInteger, text } from './values.ts';

const DEFAULT_PER_DAY = 50;
const LONGEST_CONTACT = 200;

export const tell = z
  .strictObject({
    via: text.describe('The name of the email channel whose server and sender are used.'),
    contact: text
      .max(LONGEST_CONTACT, `must be at most ${LONGEST_CONTACT} characters`)
      .refine(
        (contact) => !/:\/\/|\bwww\./i.test(contact),
        'must not be a link, since a notice says that it has none',
      )
      .optional()
      .describe('Whom a person should ask, such as an address; by default "your IT team".'),
    auto: flag
      .optional()
      .describe(
        'Tells people who are known to be active of new combolist and breach logins; false by default.',
      ),
    perDay: positiveInteger.optional().describe('The most that auto tells in 24 hours, 50 by default.'),
  })
  .transform(
    ({ via, contact = null, auto = false, perDay = DEFAULT_PER_DAY }): TellPolicy => ({
      via,
      contact,
      auto,
      perDay,
    }),
  );

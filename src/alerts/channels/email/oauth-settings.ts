import { z } from 'zod';
import { webUrlMistake } from '../../../base/http/connection-url.ts';

const word = z.string().trim().regex(/^\S+$/, 'must be one value, with no spaces');

export const oauthSettings = z.strictObject({
  tenant: z
    .string()
    .trim()
    .regex(
      /^[a-z\d][a-z\d.-]*$/i,
      'must be a directory (tenant) ID, or a domain such as example.onmicrosoft.com',
    )
    .describe('The directory (tenant) ID, or one of its domains.'),
  clientId: word.describe('The application (client) ID.'),
  clientSecret: word.describe("The client secret's value."),
  tokenUrl: z
    .string()
    .trim()
    .superRefine((text, context) => {
      const mistake = webUrlMistake(text, 'on loopback');
      if (mistake) context.addIssue(mistake);
    })
    .optional()
    .describe("Where tokens come from; by default the tenant's address at login.microsoftonline.com."),
});

import { z } from 'zod';
import { type PlainHttp, webUrlMistake } from '../../base/http/connection-url.ts';

const LOGIN_ADVICE = ' (a webhook takes an authorization header under headers)';

export function channelUrl(plainHttp: PlainHttp = 'on loopback') {
  return z
    .string()
    .trim()
    .superRefine((text, context) => {
      const mistake = webUrlMistake(text, plainHttp, LOGIN_ADVICE);
      if (mistake) context.addIssue(mistake);
    });
}

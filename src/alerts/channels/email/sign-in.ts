import type { NodemailerError } from 'nodemailer';
import { type EntraApp, entraTokens, permissionsIn } from '../../../base/http/entra-tokens.ts';
import { createRedactor, HIDDEN } from '../../../base/text/redact.ts';
import type { ChannelIo, Outcome } from '../channel.ts';
import { outcomeOfFailure } from './smtp-outcome.ts';

const SCOPE = 'https://outlook.office365.com/.default';
// A server that repeats a command may cut it short or wrap it, and half of a token is not recognised.
const PIECE_OF_TOKEN = /[\w+/=-]{40,}/g;

export type Login = { user: string; pass: string } | { type: 'OAuth2'; user: string; accessToken: string };

/** Runs one conversation with the mail server, which rejects with nodemailer's error, and explains a failure. */
type SignIn = (converse: (login: Login | undefined) => Promise<Outcome>) => Promise<Outcome>;

export function withPassword(login: Login | undefined): SignIn {
  return (converse) => converse(login).catch(outcomeOfFailure);
}

/** The token is fetched before the server is called, so that a failure of one is never taken for the other's. */
export function withOAuth(user: string, app: EntraApp, io: ChannelIo): SignIn {
  const tokens = entraTokens(app, SCOPE, io);

  return async function signIn(converse, isFirstTry = true): Promise<Outcome> {
    const answer = await tokens.get();
    if ('reason' in answer)
      return {
        result: answer.isFinal ? 'refused' : 'retry',
        reason: `no OAuth token was issued: ${answer.reason}`,
        isUnsent: true,
      };

    const { token } = answer;
    const outcome = await converse({ type: 'OAuth2', user, accessToken: token }).catch(
      (error: NodemailerError) => {
        if (error.code !== 'EAUTH') return outcomeOfFailure(error);
        tokens.discard();
        // Even a new one may have been revoked, or have expired by the server's clock.
        return isFirstTry ? signIn(converse, false) : outcomeOfFailure(error, explainRefusedToken(token));
      },
    );
    return outcome.result === 'delivered'
      ? outcome
      : { ...outcome, reason: withoutToken(outcome.reason, user, token) };
  };
}

/** Exchange refuses in the same words whatever is missing. Only the token shows whether consent was given. */
function explainRefusedToken(token: string): string {
  return permissionsIn(token)?.includes('SMTP.SendAsApp')
    ? 'the mail server refused a token that has SMTP.SendAsApp; register the service principal in Exchange, and give it access to the mailbox'
    : 'a token was issued, but the mail server refused it; grant admin consent for SMTP.SendAsApp, and give the service principal access to the mailbox';
}

function withoutToken(text: string, user: string, token: string): string {
  const onTheWire = Buffer.from(`user=${user}\x01auth=Bearer ${token}\x01\x01`).toString('base64');
  return createRedactor([token, onTheWire])(text).replace(PIECE_OF_TOKEN, HIDDEN);
}

import type { AppChannel } from '../alerts/channels/channel.ts';
import { inert } from '../base/text/inert-text.ts';
import { Refused } from '../cases/refusal.ts';
import { type Actor, asUserEmail, operator, type User } from '../targets/actor.ts';

// Who may press a button. Slack is asked at each press, so somebody who has left loses the right at once.

const LONGEST_HANDLE = 60;

export interface Presser {
  actor: Actor;
  mayContain: boolean;
}

/** The users who can be recognised in Slack. If there are none, the workspace's members are trusted to triage. */
export function usersInSlack(users: User[]): User[] {
  return users.filter(({ email, slack }) => email ?? slack);
}

/** @throws Refused */
export async function presserOf(
  users: User[],
  { app, routing }: AppChannel,
  { id, team_id: team }: { id: string; team_id?: string },
): Promise<Presser> {
  const refused = (why: string) => new Refused('forbidden', why);
  const { user, workspace } = await app.member(id);
  const isOurs = workspace !== undefined && user.team_id === workspace && (team ?? workspace) === workspace;
  if (!isOurs || user.deleted || user.is_bot || user.is_restricted || user.is_ultra_restricted)
    throw refused('Only full members of this workspace may work on cases.');

  const known = usersInSlack(users);
  if (known.length === 0) {
    if (routing.scope !== null) throw refused("In this channel, only leakbell's users may work on cases.");
    // With the id, since anybody can choose a handle that passes for somebody else's.
    return { actor: operator(`${inert(user.name ?? 'Slack', LONGEST_HANDLE)} (${id})`), mayContain: false };
  }
  const email = user.is_email_confirmed === false ? undefined : asUserEmail(user.profile?.email);
  const actor =
    known.find(({ slack }) => slack === id) ?? known.find((one) => !one.slack && one.email === email);
  if (!actor)
    throw refused(
      `You are not among the users of this leakbell. Whoever runs it can add you with "slack: ${id}".`,
    );
  return { actor, mayContain: true };
}

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { eventsOfCase } from '../../src/cases/history.ts';
import { previewNotices, sendNotices } from '../../src/tell/tell.ts';
import { ANALYST, startAccountsRig } from '../accounts/support.ts';
import { startMailbox } from '../support/mailbox.ts';

export const CONTACT = 'helpdesk@example.com';

/** The accounts' rig, with a mail channel that gets nothing but notices, and team channels that hear all. */
export async function startTellRig(type, tell = {}, { acme = {}, ...settings } = {}) {
  const mailbox = await startMailbox();
  onTestFinished(mailbox.close);
  const inbox = { type: 'email', smtp: mailbox.url, from: 'it@example.com', to: 'soc@example.com' };
  const rig = await startAccountsRig(type, {
    acme: { name: 'Acme Ltd', tell: { via: 'inbox', contact: CONTACT, ...tell }, ...acme },
    channels: {
      inbox: { ...inbox, alerts: false, digest: false, health: false },
      chat: { type: 'slack', updates: true },
    },
    ...settings,
  });
  const letters = () => mailbox.mails.filter(({ recipients }) => !recipients.includes(inbox.to));
  const remarks = ({ people }) => Object.fromEntries(people.map(({ account, remark }) => [account, remark]));
  return Object.assign(rig, {
    mailbox,
    letters,
    mailed: () => letters().flatMap(({ recipients }) => recipients),
    preview: async (caseId = 1, accounts?) =>
      remarks(await previewNotices(rig.context, ANALYST, { caseId, accounts })),
    queue: async (caseId = 1, accounts?) =>
      remarks(await sendNotices(rig.context, ANALYST, { caseId, accounts })),
    async tell(caseId = 1, accounts?) {
      const said = await this.queue(caseId, accounts);
      await rig.app.monitor.flush();
      return said;
    },
    /** The events of a case that are about one account. */
    events: (caseId = 1) =>
      eventsOfCase(rig.context.db, caseId)
        .filter(({ account }) => account)
        .map(({ type, account, actor, note }) => [type, account, actor, note]),
    /** All that the team's channels and the log were given. */
    heard: () => [...rig.said(), rig.log()].join('\n'),
    async withPeople(...lines) {
      writeFileSync(join(rig.folder, 'people.csv'), lines.join('\n'));
      await rig.restart({ peopleFile: 'people.csv' });
    },
  });
}

import { parse } from 'csv-parse/sync';
import { expect, it, onTestFinished } from 'vitest';
import { startCaseRig } from '../cases/support.ts';
import { startMailbox } from '../support/mailbox.ts';

it("gives a ticket the accounts that its words leave out, as a CSV that holds no formula and no private login's site", async () => {
  const mailbox = await startMailbox();
  onTestFinished(mailbox.close);
  const mail = { type: 'email', smtp: mailbox.url, from: 'leakbell@example.com', health: false };
  const rig = await startCaseRig({
    channels: {
      tickets: { ...mail, to: 'helpdesk@example.com', bundle: false },
      inbox: { ...mail, to: 'soc@example.com' },
    },
  });
  const names = ['-2+3', ...Array.from({ length: 249 }, (_, index) => `user${index}`)];
  for (const name of names)
    rig.vendor.data.addCombolist('example.com', {
      username: `${name}@example.com`,
      url: 'https://dating.example.net/',
    });
  rig.vendor.data.addInfection('example.com', { logins: 1 });
  await rig.sweep();

  const [ticket, ...others] = mailbox.mails.filter(({ parsed }) => parsed.attachments.length > 0);
  const [, id] = /^\[(C-\d+)\] /.exec(ticket.subject);
  expect([ticket.recipients, others]).toEqual([['helpdesk@example.com'], []]);
  const [{ filename, content }] = ticket.parsed.attachments;
  const rows = parse(content, { columns: true });
  expect(filename).toBe(`${id}-accounts.csv`);
  expect(rows).toHaveLength(250);
  expect(rows).toContainEqual(
    expect.objectContaining({ account: 'user248@example.com', state: 'exposed', cases: id }),
  );
  expect(content.toString()).not.toMatch(/^-|dating/m);
});

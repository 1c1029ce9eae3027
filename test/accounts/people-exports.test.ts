import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { openPeopleFile } from '../../src/accounts/people/file.ts';
import { utcDay } from '../../src/base/time.ts';
import { folderWith } from '../config/workspace.ts';

const read = (content) =>
  openPeopleFile(join(folderWith({ 'people.csv': content }), 'people.csv'), () => Date.parse('2026-12-01'))();

const HERE = 'here, changed 2026-02-17';

function summary({ people }) {
  return Object.fromEntries(
    [...people].map(([address, { hasLeft, passwordChangedAt }]) => [
      address,
      `${hasLeft ? 'left' : 'here'}${passwordChangedAt ? `, changed ${utcDay(passwordChangedAt)}` : ''}`,
    ]),
  );
}

describe('an export is read as it comes', () => {
  it.each([
    [
      'the Microsoft 365 admin centre',
      `\uFEFFBlock credential,City,DirSyncEnabled,Last password change time stamp,Password never expires,Proxy addresses,Soft deletion time stamp,User principal name
False,Leeds,False,2026-02-17 08:30:00Z,True,smtp:sales@example.org+SMTP:a@example.com,,a@example.com
True,,,,False,,,b@example.com
False,,,,False,,2026-05-02 11:00:00Z,c@example.com`,
    ],
    [
      'Graph PowerShell',
      `"UserPrincipalName","Mail","AccountEnabled","LastPasswordChangeDateTime","DeletedDateTime","OtherMails","ProxyAddresses"
"a@example.com","a@example.com","True","17/02/2026 08:30:00","01/01/0001 00:00:00","home@example.net","smtp:sales@example.org"
"b@example.com",,"False",,,"",""
"c@example.com",,"True",,"02/05/2026 11:00:00","",""`,
    ],
    [
      'Okta',
      `user.login,user.email,user.secondEmail,user.status,Last Login,Last Password Change
a@example.com,sales@example.org,home@example.net,Password reset,2026-06-01 09:00:00,2026-02-17T08:30:00.000Z
buser,b@example.com,,Deactivated,,
c@example.com,,,SUSPENDED,,`,
    ],
    [
      'Export-Csv in another region',
      `#TYPE Selected.Microsoft.ActiveDirectory.Management.ADUser
"mail";"Enabled";"PasswordLastSet";"proxyAddresses"
"a@example.com";"True";"17.2.2026 8.30.00";"SMTP:a@example.com;smtp:sales@example.org"
"b@example.com";"False";;""
;"False";;"SMTP:c@example.com"
;"False";"17.2.2026 8.30.00";""`,
    ],
    [
      'csvde -u',
      Buffer.from(
        `\uFEFFDN,userAccountControl,pwdLastSet,whenChanged,proxyAddresses,mail\r
"CN=User\\\\, A,DC=example,DC=com",66048,134157906000000000,20260601090000.0Z,smtp:sales@example.org;X400:c=GB\\;a= \\;p=Example,a@example.com\r
"CN=B,DC=example,DC=com",514,0,20260601090000.0Z,,b@example.com\r
"CN=C,DC=example,DC=com",66050,0,20260601090000.0Z,,c@example.com\r
"CN=PC1,DC=example,DC=com",4096,134157906000000000,20260601090000.0Z,,\r
`,
        'utf16le',
      ),
    ],
  ])('from %s', (_, content) => {
    const reading = read(content);
    expect(summary(reading)).toEqual({
      'a@example.com': HERE,
      'sales@example.org': HERE,
      'b@example.com': 'left',
      'c@example.com': 'left',
    });
    expect(reading.notes.warnings).toEqual([]);
  });

  it('from the Okta report that has only a login', () => {
    const reading = read(
      'User,Login,Status,Last Password Change\nA,a@example.com,LOCKED_OUT,2026-02-17 08:30:00',
    );
    expect(summary(reading)).toEqual({ 'a@example.com': HERE });
  });
});

describe('aliases', () => {
  const withAliases = (list) => read(`mail,aliases\na@example.com,"${list.replaceAll('"', '""')}"`);

  it.each([
    'smtp:b+news@example.com+smtp:c@example.com',
    'b+news@example.com+c@example.com',
    'b+news@example.com, C@example.com',
    'b+news@example.com\nc@example.com',
    '["smtp:b+news@example.com","smtp:c@example.com"]',
    '{smtp:b+news@example.com, SIP:d@example.com, smtp:c@example.com}',
    'X500:/o=Example/ou=First Group/cn=d@example.com+smtp:b+news@example.com;SPO:SPO_1@SPO_2|smtp:c@example.com',
  ])('are found in %j', (list) => {
    const { people, notes } = withAliases(list);
    expect([...people.keys()]).toEqual(['a@example.com', 'b+news@example.com', 'c@example.com']);
    expect(notes.warnings).toEqual([]);
  });

  it.each([
    ['System.String[]', 1, "-join ';'"],
    ['Microsoft.ActiveDirectory.Management.ADPropertyValueCollection', 1, "-join ';'"],
    ['smtp:b.example.com;smtp:c@example.com', 2, 'not one email address'],
    ["X'c3a9';smtp:c@example.com", 2, 'not UTF-8'],
  ])('give a warning for %s', (list, size, cause) => {
    expect(withAliases(list)).toMatchObject({
      people: { size },
      notes: { warnings: [expect.stringContaining(cause)] },
    });
  });

  it("do not lower a leaver's address that somebody else has taken over", () => {
    const reading = read(
      'upn,enabled,proxyAddresses\nb@example.com,False,\na@example.com,True,smtp:b@example.com',
    );
    expect(summary(reading)).toEqual({ 'a@example.com': 'here', 'b@example.com': 'here' });
  });
});

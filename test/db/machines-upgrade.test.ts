import { expect, test } from 'vitest';
import { machineAccounts, machineStateOf } from '../../src/cases/machines.ts';
import { newestFindings } from '../../src/findings/search.ts';
import { SCHEMA_10 } from '../support/released.ts';

test("an upgrade moves each machine's accounts from its findings to its case", async () => {
  const { db } = (await SCHEMA_10.startRig()).context;
  const lists = SCHEMA_10.rows(`
    SELECT DISTINCT case_id AS caseId, details -> 'companyAccounts' AS accounts FROM findings
    WHERE json_array_length(accounts) > 0 AND case_id IN (8, 9, 10, 22, 26)
  `);
  expect(lists.length).toBeGreaterThan(2);
  for (const { caseId, accounts } of lists) {
    expect(machineStateOf(db, caseId)).toBe('read');
    expect(machineAccounts(db, caseId)).toEqual(expect.arrayContaining(JSON.parse(accounts)));
  }
  expect(newestFindings(db, {}, 999).filter(({ details }) => 'companyAccounts' in details)).toEqual([]);
});

test('after an upgrade, an unread machine is read if its case still needs work', async () => {
  const forget = `
    UPDATE findings SET details = json_remove(details, '$.companyAccounts', '$.companyHosts', '$.otherLogins')
    WHERE case_id IN (8, 22)
  `;
  const rig = await SCHEMA_10.startRig({}, (connection) => connection.exec(forget));
  const states = () => [8, 22].map((one) => machineStateOf(rig.context.db, one));
  expect(states()).toEqual(['unavailable', 'waiting']);
  await rig.sweep();
  expect(states()).toEqual(['unavailable', 'read']);
});

test("an upgrade takes another organisation's tenant and its accounts out of a stored machine", async () => {
  const plant = `
    UPDATE findings SET reasons = json_array('In any words: birch.okta.com, vpn.example.com'),
      details = json_set(details, '$.companyHosts', json_array('birch.okta.com', 'vpn.example.com'), '$.companyAccounts',
        json('[{"username":"theirs","hosts":["birch.okta.com"]},{"username":"ours","hosts":["vpn.example.com"]}]'))
    WHERE case_id = 8
  `;
  const { acme, birch } = SCHEMA_10.config.organisations;
  const organisations = {
    acme: { domains: acme.domains },
    birch: { ...birch, loginHosts: ['birch.okta.com'] },
  };
  const rig = await SCHEMA_10.startRig({ organisations }, (connection) => connection.exec(plant));
  const { stdout } = await rig.cli('cases', 'C-8', '--json');
  expect(JSON.parse(stdout).accounts).toContainEqual({ username: 'ours', hosts: ['vpn.example.com'] });
  expect(stdout + (await rig.cli('findings', '--json')).stdout).not.toMatch(/theirs|birch\.okta/);
});

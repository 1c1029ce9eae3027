import { refang } from '../../src/base/text/inert-text.ts';
import { DAY, utcDay } from '../../src/base/time.ts';
import { PAGER } from '../findings/stored.ts';

export const VPN = 'vpn.example.com';
export const HOME = 'cfo.home@example.net';

export const acme = (more = {}) => ({
  domains: [],
  organisations: { acme: { domains: ['example.com'], ...more } },
});

export const daysAgo = ({ clock }, days) => utcDay(clock.now() - days * DAY);

/** Everything that people were sent, with defanging undone. */
export const toldPeople = (rig) => refang([...rig.said('chat'), ...rig.said('pager')].join('\n'));

export const notesOf = (rig) =>
  rig.notices('hook', 'health').flatMap(({ state, problem }) => (state === 'note' ? problem.key : []));

export const CHANNELS = {
  hook: { type: 'webhook' },
  chat: { type: 'slack', digest: true, updates: true },
  pager: PAGER,
};

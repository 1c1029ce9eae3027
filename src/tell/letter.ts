import { type Leak, loginKey } from '../accounts/state.ts';
import { groupBy } from '../base/group-by.ts';
import { date } from '../base/text/dates.ts';
import { inert } from '../base/text/inert-text.ts';
import { shown } from '../base/text/phrases.ts';
import { count, number } from '../base/text/wording.ts';
import { utcDay } from '../base/time.ts';
import { appAt, LOGIN_CLASSES } from '../targets/login-class.ts';

// What a person is told. It names no machine, case or colleague, since an infected machine may be somebody else's.

export type LeakedLogin = Pick<Leak, 'kind' | 'site' | 'class' | 'datedAt'>;

export interface Letter {
  /** The name of the person's account. It is raw vendor text, as are the sites. */
  account: string;
  /** What people call the organisation. */
  sender: string;
  contact: string | null;
  isReminder: boolean;
  /** The account is a watched private address, and so has no work password. */
  isPrivateAddress: boolean;
  logins: LeakedLogin[];
}

const MOST_LISTED = 50;

/** One for each login, with its latest date. Company logins come first, and private ones last. */
export function loginsIn(leaks: Leak[]): LeakedLogin[] {
  const place = (login: LeakedLogin) => LOGIN_CLASSES.indexOf(login.class);
  return [...groupBy(leaks, loginKey).values()]
    .map((own) => own.reduce((latest, leak) => (leak.datedAt > latest.datedAt ? leak : latest)))
    .map((leak) => ({ kind: leak.kind, site: leak.site, class: leak.class, datedAt: leak.datedAt }))
    .sort((a, b) => place(a) - place(b));
}

/** It names no site, since a mail server logs it. */
export function subjectOf({ isReminder }: Letter): string {
  return isReminder ? 'Reminder: please change your work password' : 'Please change a password of yours';
}

/** @param namesPrivateSites false for a reader who is neither the person nor trusted with the whole database */
export function textOf(letter: Letter, namesPrivateSites = true): string {
  const { account, sender, contact, isReminder, logins } = letter;
  const named = logins.filter((login) => namesPrivateSites || login.class !== 'private');
  const unnamed = logins.length - named.length;
  const isInfection = logins.some(({ kind }) => kind === 'stealer');
  const where = isInfection ? 'among passwords that malware copied from a device' : 'in leaked data';
  const paragraphs = [
    ['Hello,'],
    [
      isReminder
        ? 'Your work password has not been changed since we wrote to you a few days ago. It may still be known to others.'
        : `${inert(sender)} watches for leaked logins. Some of yours were found ${where}, so their passwords may be known to others. This is common, and quick to put right.`,
    ],
    [
      `Found for ${shown(account)}:`,
      ...named.slice(0, MOST_LISTED).map((login) => `- ${placeOf(login)}, ${date(utcDay(login.datedAt))}`),
      ...(named.length > MOST_LISTED ? [`- and ${number(named.length - MOST_LISTED)} more`] : []),
      ...(unnamed > 0 ? [`- ${count(unnamed, 'private login')}, not named here`] : []),
    ],
    ['What to do:', ...stepsOf(letter, isInfection).map((step, index) => `${index + 1}. ${step}`)],
    [
      'This message has no link, on purpose: go to each site as you usually do. Nobody will ask you for a password.',
      `If you have a question, or doubt that this is real, ask ${contact ? inert(contact) : 'your IT team'}.`,
    ],
  ];
  return `${paragraphs.map((lines) => lines.join('\n')).join('\n\n')}\n`;
}

function placeOf({ kind, site }: LeakedLogin): string {
  if (!site) return 'A site that the record does not name';
  if (kind === 'breach') return `The breach of ${shown(site)}`;
  const app = appAt(site);
  return app ? `${shown(app)} (${shown(site)})` : shown(site);
}

function stepsOf({ logins, isPrivateAddress }: Letter, isInfection: boolean): string[] {
  const hasCompanyLogin = logins.some((login) => login.class === 'company');
  return [
    isInfection && 'Have the device checked before you use it again, and take the next steps on another one.',
    hasCompanyLogin && 'Change your work password to one that you have never used.',
    logins.some((login) => login.class !== 'company') &&
      `Change your password at each ${hasCompanyLogin ? 'other ' : ''}site above.`,
    isInfection && 'Change every other password that was saved on that device.',
    hasCompanyLogin || isPrivateAddress
      ? 'If you use the same password anywhere else, change it there too.'
      : 'If you use the same password at work or anywhere else, change it there too.',
    'Turn on two-step verification wherever it is offered.',
  ].filter((step) => step !== false);
}

import { matchPost, postText } from '../src/targets/posts/match-post.ts';
import { LONGEST_SEARCHED } from '../src/targets/posts/spellings.ts';
import { postRows } from '../src/vendor/rows/feed.ts';
import { atMost, rounded, show, type Target } from './report.ts';

const NAMES = { domain: 'example.com', keywords: ['Sample Foods', 'Crème Modèle', '京都'] };
const SIZES = [LONGEST_SEARCHED / 10, LONGEST_SEARCHED];

/** Each is repeated to fill a post's title, its victim and its description. */
const TEXTS = {
  'plain words': 'The group claims to hold internal documents. ',
  'combining marks': '\u0301\u0323',
  'marks between invisible ones': '\u0301\u200b\u0323\uff9e',
  'a keyword in longer names': 'Best Sample Foods Ltd Inc Co Market ',
  'the domain in addresses': 'j.doe@mail.example.com ',
  'a keyword within words': '東京都',
  'lost characters': '?',
  entities: '&amp;#038;',
};

/** Reading, cleaning and matching one post, at a tenth of the limit and at the limit. */
export async function benchPosts(): Promise<Target[]> {
  const rows = Object.entries(TEXTS).map(([what, piece]) => ({
    what,
    times: SIZES.map((size) => timeOf(piece.repeat(size / piece.length))),
  }));
  show(
    'One post, in ms, by the characters in each of three fields',
    ['text', ...SIZES.map(String)],
    rows.map(({ what, times }) => [what, ...times.map(rounded)]),
  );
  const growth = Math.max(...rows.map(({ times: [small, large] }) => large / small));
  return [atMost('time for ten times the text', growth, 20, ' times')];
}

function timeOf(text: string): number {
  const before = process.cpuUsage();
  const post = postRows.read({ uuid: 'a', title: text, description: text, victim_organization: text });
  matchPost(postText(post.written()), NAMES);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

import { expect, test } from 'vitest';
import { matchPost, postText } from '../../src/targets/posts/match-post.ts';
import { postRows } from '../../src/vendor/rows/feed.ts';

function matchOf(fields, ...keywords) {
  const post = postRows.read({ uuid: 'a', title: 'New victim', ...fields });
  return matchPost(postText(post.written()), { domain: 'example.com', keywords })?.match ?? null;
}

// biome-ignore format: one case a line
test.each([
  ['Sample & Daughters', 'Sample &amp; Daughters'],
  ['Sample & Daughters', 'Sample &amp;#038; Daughters'],
  ['Sample & Daughters', 'SAMPLE AND DAUGHTERS LLC'],
  ['Sample and Daughters', 'Sample&Daughters'],
  ["Sample's Deli", 'Sample&#8217;s Deli'],
  ['Sample’s Deli', 'Sample`s Deli'],
  ["Sample's Deli", 'Samples Deli'],
  ['Samples Deli', 'Sampleâ€™s Deli'],
  ['Crème Modèle', 'CREME MODELE'],
  ['Creme Modele', 'Cre\u0300me Mode\u0300le'],
  ['Crème Modèle', 'CrÃ¨me ModÃ¨le'],
  ['Crème Modèle', 'CrÃƒÂ¨me Mod&egrave;le'],
  ['Crème Modèle', 'Cr\uFFFDme Mod?le'],
  ['Müster Straße', 'Muester Strasse'],
  ['Lodz Prove', 'Łódź Prøve'],
  ['Örnek Yapı', 'ORNEK YAPI'],
  ['Δείγμα Ένας', 'ΔΕΙΓΜΑ ΕΝΑΣ'],
  ['Образец', 'ООО «ОБРАЗЕЦ»'],
  ['Sample Cargo', 'sample_cargo'],
  ['Sample-Cargo', 'Sample – Cargo'],
  ['Sample Cargo', 'Ｓａｍｐｌｅ\u3000Car\u200bgo'],
  ['Sample Cargo Inc.', 'Sample Cargo, Inc'],
  ['Sample, Inc.', 'Sample Inc'],
  ['Sample S.A.', 'Sample SA'],
  ['Sample SA', 'Sample S.A.'],
  ['Sample', 'Sample™'],
  ['Sample Cargo', 'Sample® Cargo'],
  ['OSample Law', "O'Sample Law"],
  ['Sample & Daughters', 'Sample &amp Daughters'],
  ['ミホン', 'ミホングループ'],
  ['Sample (EU) C++', 'sample (eu) c++'],
  ['見本物産', '株式会社見本物産グループ'],
  ['サンプル工業', '有限会社ｻﾝﾌﾟﾙ工業'],
  ['견본상사', '주식회사견본상사'],
  ['見本', '株式会社見本'],
  ['Apex', 'The Apex Group, L.L.C.'],
  ['Apex', 'Apex GmbH & Co. KG'],
])('the keyword %s is found in the victim %s', (keyword, victim_organization) => {
  expect(matchOf({ victim_organization }, keyword)).toBe('victim-name');
});

test.each([
  ['Apex', 'Apex Dental Group'],
  ['Apex', 'Apex-Dental'],
  ['Apex', 'Dental & Apex Ltd'],
  ['Sample', "Sample's Deli"],
  ['示例科技', '北京示例科技有限公司'],
  ['견본', '(주)견본의 자료'],
  ['Sample', '株式会社Sampleの情報'],
])('the keyword %s is only a part of the name %s', (keyword, name) => {
  expect(matchOf({ victim_organization: name }, keyword)).toBe('victim-name-part');
  expect(matchOf({ title: name }, keyword)).toBe('text');
});

// biome-ignore format: one case a line
test.each([
  ['Sample', 'Samples and Resample'],
  ['Sample Cargo', 'We took a sample. Cargo follows'],
  ['Sample Cargo', 'For a sample, cargo lists suffice'],
  ['Red Line', 'RedLine logs'],
  ['Shell', "She'll pay"],
  ['A+', 'A company'],
  ['京都', '東京都の会社'],
  ['ハンク', 'バンク'],
  ['イオン', 'ライオン'],
  ['.', 'Anything. At all'],
  ['-', 'Anything'],
  ['Other', 'my-example.com, example.com.br, exámple.com and example.community'],
])('the keyword %s and the domain are not found in %s', (keyword, description) => {
  expect(matchOf({ description }, keyword)).toBeNull();
});

test.each([
  [{ title: 'example.com' }, 'victim-domain'],
  [{ title: ' WWW.Example[.]com ' }, 'victim-domain'],
  [{ title: 'https://example.com/' }, 'victim-domain'],
  [{ victim_organization: 'Example Ltd (example.com)' }, 'victim-domain'],
  [{ victim_site: 'other.example.org, https://www.example.com/' }, 'victim-domain'],
  [{ victim_domain: 'other.example.org example[.]com' }, 'victim-domain'],
  [{ title: 'Sample Works | example.com' }, 'victim-domain'],
  [{ title: 'example.com - 200GB LEAKED' }, 'victim-domain'],
  [{ title: '[NEW] Sample Works (https://www.example.com/)' }, 'victim-domain'],
  [{ title: 'Sample Works example.com' }, 'victim-domain'],
  [{ title: 'example.com-200GB' }, 'victim-domain'],
  [{ title: 'example [dot] com' }, 'victim-domain'],
  [{ title: '⚠\ufe0fexample.com' }, 'victim-domain'],
  [{ title: '#example.com' }, 'victim-domain'],
  [{ description: 'We were in example.com.The data is for sale' }, 'text'],
  [{ description: '1\ufe0f\u20e3example.com.sql' }, 'text'],
  [{ title: '⚡\ufe0fSample Cargo' }, 'victim-name'],
  [{ title: 'A supplier | example.com', victim_domain: 'supplier.example' }, 'text'],
  [{ title: 'Access to vpn.example.com' }, 'text'],
  [{ title: 'Sample, Cargo' }, 'victim-name'],
  [{ title: 'Sample Cargo, Inc.' }, 'victim-name'],
  [{ title: 'Sample Cargo S.p.A. - a carrier' }, 'victim-name'],
  [{ title: 'Sample Cargo 1.5TB full leak, part 2' }, 'victim-name'],
  [{ title: 'Sample Car...' }, 'cut-title'],
  [{ title: 'New | www.example.co…' }, 'cut-title'],
  [{ victim_organization: 'Sample Car…' }, 'cut-title'],
  [{ title: 'Sample Car...', victim_domain: 'sample-cars.example' }, null],
  [{ title: 'Sample...' }, null],
  [{ title: 'Sample Car' }, null],
  [{ title: `${'word '.repeat(300)}Sample Cargo` }, 'text'],
  [{ title: 'Sample Cargo and others' }, 'text'],
  [{ title: 'Access to example.com' }, 'text'],
  [{ title: 'a.user@example.com' }, 'text'],
  [{ description: 'example.comのデータ' }, 'text'],
  [{ title: 'other.example/example.com' }, 'text'],
  [{ title: 'example.com-login.example.org and example.com.br-200GB' }, null],
  [{ title: 'example.com.br', victim_site: 'notexample.com' }, null],
])('%j is a match of the kind %s', (fields, match) => {
  expect(matchOf(fields, 'Sample Cargo')).toBe(match);
});

test('a name is found after 400 KB of combining marks', () => {
  expect(matchOf({ description: `a${'\u0301\u0323'.repeat(100_000)} example.com` })).toBe('text');
});

test('a password is cut from a post although entities hid its name, and sound text stays as it is', () => {
  const read = (description) => postRows.read({ uuid: 'a', description }).description;
  expect(read('&quot;password&quot;&#58;&quot;hunter2&quot;')).not.toContain('hunter2');
  expect(read('CAFÉ’S R&D in São Paulo, AT&T')).toBe('CAFÉ’S R&D in São Paulo, AT&T');
});

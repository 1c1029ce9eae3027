// A tone's class only sets --tone, for text, and --mark, for shapes. The part that carries it decides what to paint.
const THEME = `
:root {
  color-scheme: light dark;
  --page: #f5f6f9; --sheet: #fff; --well: #f4f6f9; --rule: #e0e4eb; --edge: #8a94a6;
  --ink: #1b2230; --soft: #5a6476; --link: #1d56c9; --bar: #8d9bb5;
  --critical: #b3182b; --high: #a84406; --medium: #765900; --low: #2a5fa5; --good: #17703f;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1218; --sheet: #191d26; --well: #212631; --rule: #2c3240; --edge: #667085;
    --ink: #e9ecf2; --soft: #a0a9ba; --link: #8db4ff; --bar: #66748f;
    --critical: #ff8f98; --high: #ffac6e; --medium: #ebcb5e; --low: #8fbaf5; --good: #6fd69c;
  }
}
.critical { --tone: var(--critical); --mark: #cf2338 }
.high { --tone: var(--high); --mark: #f08a24 }
.medium { --tone: var(--medium); --mark: #d9c35c }
.low { --tone: var(--low); --mark: #6c9fe0 }
.good { --tone: var(--good); --mark: #2fa565 }
.neutral, .closed .badge { --tone: var(--soft) }
.badge, .notice { background: color-mix(in srgb, var(--tone) 12%, var(--sheet)) }`;

const ELEMENTS = `
* { box-sizing: border-box; margin: 0; min-width: 0 }
body {
  background: var(--page); color: var(--ink); overflow-wrap: anywhere;
  font: 14px/1.45 -apple-system, BlinkMacSystemFont, "Segoe UI", Roboto, Arial, sans-serif;
}
h1 { font-size: 22px; line-height: 1.25; font-weight: 650; letter-spacing: -.01em }
h2 { font-size: 14px; font-weight: 650 }
a { color: var(--link); text-decoration: none }
a:hover, p a { text-decoration: underline }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px }
code { font: .92em ui-monospace, Menlo, Consolas, monospace }
ol { padding: 0; list-style: none }
label { display: grid; gap: 4px; color: var(--soft); font-size: 13px }
input, select, textarea, button, .button {
  min-height: 34px; padding: 6px 10px; border: 1px solid var(--edge); border-radius: 6px;
  background: var(--sheet); color: var(--ink); font: inherit; font-size: 14px;
}
input, select, textarea { width: 100% }
input[type=checkbox] { width: 18px; height: 18px; min-height: 0; accent-color: var(--link) }
textarea { resize: vertical }
button, .button, summary { cursor: pointer }
button, .button { flex: none; white-space: nowrap; text-align: center }
button:hover, .button:hover { background: var(--well); text-decoration: none }
.button { align-content: center }
button:disabled { border-color: var(--rule); background: none; color: var(--edge); cursor: default }
::placeholder { color: var(--soft) }
button.primary, .button.primary { padding-inline: 16px; border-color: var(--link); background: var(--link); color: var(--sheet); font-weight: 600 }
dl { display: grid; grid-template-columns: 120px 1fr; gap: 6px 12px }
dt { color: var(--soft) }
table { width: 100%; border-collapse: collapse }
th, td { padding: 8px 16px; text-align: left; vertical-align: top }
th { color: var(--soft); font-size: 13px; font-weight: 400; overflow-wrap: normal }
td { border-top: 1px solid var(--rule) }
meter { width: 100%; height: 6px; border-radius: 3px; appearance: none; background: var(--rule) }
meter::-webkit-meter-bar { height: 6px; border: 0; background: var(--rule) }
meter::-webkit-meter-optimum-value { background: var(--bar) }
meter::-moz-meter-bar { background: var(--bar) }`;

const FRAME = `
main:focus-visible { outline: 0 }
.skip { position: absolute; z-index: 5; top: -60px; left: 8px; padding: 10px 16px; background: var(--sheet) }
.skip:focus { top: 4px }
header { background: var(--sheet); border-bottom: 1px solid var(--rule) }
.bar, main { max-width: 1240px; margin: auto; padding: 0 24px }
.bar, .bar nav, .who { display: flex; align-items: center; gap: 0 20px; white-space: nowrap }
.bar nav, .brand { flex: none }
.bar a, .tabs a { padding: 14px 0 12px; border-bottom: 2px solid transparent; color: var(--soft) }
.bar a[aria-current=page], .tabs a[aria-current=page] { border-color: var(--link); color: var(--ink) }
.bar a:hover, .tabs a:hover { color: var(--ink); text-decoration: none }
.find { flex: 0 1 240px; margin-left: auto }
.find input { text-overflow: ellipsis }
.who { gap: 4px }
.who span { overflow: hidden; text-overflow: ellipsis }
.who button { border: 0; margin-right: -10px; color: var(--link) }
.brand { display: flex; align-items: center; gap: 6px; font-size: 16px; font-weight: 700 }
main { padding-block: 20px 32px }
main, .stack, .columns { display: grid; gap: 16px; align-content: start }
.columns { grid-template-columns: 1fr 380px; align-items: start }
.file { grid-template-rows: auto 1fr }
.known { grid-area: 1 / 1 / span 2 }
.title { display: grid; gap: 6px }
.inline, .buttons { display: flex; flex-wrap: wrap; align-items: center; gap: 6px 8px }
.inline h1 { margin-right: 4px }
.panel { background: var(--sheet); border: 1px solid var(--rule); border-radius: 8px; overflow: clip }
.head { display: flex; align-items: baseline; justify-content: space-between; gap: 12px; padding: 10px 16px; border-bottom: 1px solid var(--rule) }
.head span { flex: none; font-size: 13px }
.padded { padding: 12px 16px }
.lead, .foot { padding: 8px 16px; font-size: 13px }
.lead { border-bottom: 1px solid var(--rule); background: var(--well) }
.foot { border-top: 1px solid var(--rule) }
.soft { color: var(--soft) }`;

const PARTS = `
.badge { padding: 2px 8px; border-radius: 4px; color: var(--tone); font-size: 12px; font-weight: 600; white-space: nowrap }
.notice { display: grid; gap: 2px; padding: 10px 16px; border-radius: 8px }
.letter { margin: 8px 0; font: inherit; white-space: pre-wrap }
.notice strong, .late { color: var(--tone) }
.outcome { display: flex; align-items: center; justify-content: space-between; gap: 12px; padding-block: 6px; min-height: 46px }
.tabs { display: flex; flex-wrap: wrap; gap: 0 20px; margin-top: -12px; border-bottom: 1px solid var(--rule) }
.tabs a { padding-block: 8px }
.tabs span { padding: 1px 6px; border-radius: 9px; background: var(--rule); color: var(--ink); font-size: 12px }
.chip { padding: 3px 10px; border: 1px solid var(--edge); border-radius: 14px; background: var(--sheet); color: var(--ink); font-size: 13px }
.tiles { display: grid; grid-template-columns: repeat(4, 1fr); gap: 16px }
.tiles a { padding: 10px 16px }
.tiles a:hover { border-color: var(--edge); text-decoration: none }
.tiles strong { display: block; color: var(--tone); font-size: 24px; line-height: 1.25; font-weight: 650 }
.pager { display: flex; gap: 16px; font-size: 14px }
.pager > * { white-space: nowrap }
.pager [rel=next] { margin-left: auto }
.search { display: flex; flex-wrap: wrap; gap: 8px }
.search > input { flex: 1 1 120px; width: auto }
.search summary { width: fit-content }
.search details[open] { flex-basis: 100% }
.search .filters { margin-top: 8px }
.reasons ul { display: grid; gap: 4px; padding-left: 18px }
.reasons details { margin-top: 4px }
.filters { display: flex; flex-wrap: wrap; align-items: end; gap: 10px }
.filters label { flex: 1 1 110px }
.filters .wide { flex: 2 1 200px }
.logins td:first-child { width: 55% }
.logins a { white-space: nowrap }
.logins p { font-size: 13px }
.organisations { table-layout: fixed }
.organisations th:nth-child(2) { width: 160px }
.organisations .number { width: 108px; padding-left: 0 }
.number { text-align: right; font-variant-numeric: tabular-nums }
td.number, .dot { white-space: nowrap }
.dot::before { content: ""; display: inline-block; width: 7px; height: 7px; margin: 0 7px 1px 0; border-radius: 50%; background: var(--mark) }
.gap { color: var(--tone); font-size: 13px }
.trend svg { display: block; width: 100%; height: 96px; fill: var(--bar) }
.trend { display: grid; grid-template-columns: auto 1fr; column-gap: 8px }
.trend svg { border-top: 1px dashed var(--rule) }
.trend rect[class] { fill: var(--mark) }
.trend rect.blind { fill: url(#hatch) }
.trend .partly { opacity: .4 }
.scale { display: flex; flex-direction: column; justify-content: space-between; margin-block: -8px; font-size: 12px; text-align: right }
.legend { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 6px 12px }
.trend figcaption { grid-column: 2; display: flex; justify-content: space-between; margin-top: 6px; font-size: 12px }
.credit { display: grid; grid-template-columns: 1fr auto; gap: 6px; padding: 12px 16px 2px; font-size: 14px }
.credit > :nth-child(2) { color: var(--ink) }
.credit meter, .pace { grid-column: span 2 }
.pace { font-size: 13px }
.steps { display: flex; gap: 4px 16px; padding: 8px 16px; border-left: 3px solid var(--link); background: var(--sheet) }
.steps h2 { flex: none }
.steps ol { display: flex; flex-wrap: wrap; gap: 2px 20px; list-style: decimal inside }
.steps ::marker { color: var(--soft) }
.history, .triage, .sign-in { display: grid; gap: 8px }
.sign-in { gap: 12px }
.moves button, .moves button.primary { width: 128px; padding-inline: 0 }
.triage .moves button, .triage .moves button.primary { flex: 40% }
.lead :is(button, .button) { min-height: 30px; padding-block: 4px; font-size: 13px }
.sign-in { width: min(100%, 360px); margin: 14vh auto 0; padding: 24px }
.sign-in h1 { margin-bottom: 4px; font-size: 20px }`;

const ROWS = `
.rows li {
  position: relative; display: grid; gap: 1px 12px; align-items: baseline; padding: 8px 16px;
  grid-template: "badge title status owner" "badge detail when when" / 66px 1fr auto auto;
}
.rows li + li { border-top: 1px solid var(--rule) }
.rows li:hover { background: var(--well) }
.rows li:has(:checked), .rows li:target { background: color-mix(in srgb, var(--link) 8%, var(--sheet)) }
.rows li, .rows a, .pick input, #accounts { scroll-margin-block: 150px 20px }
.rows .badge { grid-area: badge; align-self: start; padding-inline: 0; text-align: center }
.rows a { grid-area: title; color: var(--ink); font-weight: 600; text-decoration: none }
.rows a::after { content: ""; position: absolute; inset: 0 }
.rows .closed a, .closed .status { color: var(--soft); font-weight: 400 }
.rows .status { grid-area: status; max-width: 220px; font-size: 13px }
.rows .status:has(~ .owner) { width: 118px }
.rows .owner { grid-area: owner; width: 104px; font-size: 13px }
.rows .status:not(:has(~ .owner)) { grid-column-end: owner; text-align: right }
.detail { grid-area: detail; font-size: 13px }
.remark { display: block; color: var(--ink) }
.when { grid-area: when; position: relative; font-size: 13px }
.when { text-align: right }
.owner + .when { display: grid; grid-template-columns: 118px 104px; gap: 12px; text-align: left }
.owner + .when time { grid-column: 2 }
.kind { width: 16px; height: 16px; margin-right: 7px; vertical-align: -3px; fill: none; stroke: var(--soft); stroke-width: 1.4; stroke-linecap: round; stroke-linejoin: round }
.status::before { content: ""; display: inline-block; box-sizing: border-box; width: 12px; height: 12px; margin-right: 6px; border: 2px solid var(--ring); border-radius: 50%; vertical-align: -1px }
.open { --ring: var(--high) }
.acknowledged { --ring: var(--link) }
.resolved { --ring: var(--good) }
.dismissed { --ring: var(--edge) }
.acknowledged::before { background: linear-gradient(90deg, var(--ring) 50%, transparent 50%) }
.resolved::before, .dismissed::before { background: var(--ring) }
.owner { overflow: hidden; font-weight: 600; text-overflow: ellipsis; white-space: nowrap }
.nobody { color: var(--soft); font-weight: 400 }
.standing { column-gap: 20px }`;

// While something is selected, its bar lies over the site's header, so it moves no row and takes no row's place.
// The buttons that are for the whole case are hidden meanwhile.
const SELECTION = `
.selection { counter-reset: selected }
.selection .rows li { padding-left: 48px }
.pick { position: absolute; z-index: 1; inset: 0 auto 0 0; width: 44px; padding: 10px 0 0 16px; cursor: pointer }
.pick :checked { counter-increment: selected }
.selected { flex: none }
.selected strong::before { content: counter(selected) " " }
.selected a { margin-left: 8px }
.together {
  z-index: 4; inset: 0 0 auto; display: flex; flex-wrap: wrap; align-items: center; gap: 6px 12px; min-height: 50px;
  padding: 5px max(12px, 50% - 596px); border-bottom: 2px solid var(--link); background: var(--sheet);
}
.selection:has(.together) .together { position: fixed; visibility: hidden }
.selection:has(:checked, textarea:not(:placeholder-shown)) .together { visibility: visible }
main:has(.pick :checked) .whole :is(button, .button) { visibility: hidden }
.together .note { flex: 1 1 120px }
.together .note span { position: absolute; clip-path: inset(50%) }
.together textarea { height: 34px }`;

// The second click of a double click may land on the page that the first one led to, and on something that nobody has
// read yet. So a new page's buttons ignore the pointer for longer than a double click takes, and after a change, all of it does.
const HOLD = `
@keyframes hold { from, to { pointer-events: none } }
form[method=post] button, button[form], body:has(.outcome) { animation: hold .9s }`;

const NARROW = `
@media (max-width: 900px) {
  .columns { grid-template: none / 1fr }
  .known { grid-area: auto }
  .bar { flex-wrap: wrap; column-gap: 12px }
  .bar nav { order: 1; flex-basis: 100% }
  .bar a { padding-block: 8px }
  .find { flex: 1 1 60px; margin-top: 6px }
  .who { max-width: 40% }
  .together { min-height: 88px }
}
@media (max-width: 560px) {
  .bar, main { padding-inline: 12px }
  .bar nav, .tabs { column-gap: 14px }
  .bar nav, .tabs { flex-wrap: nowrap; overflow-x: auto; white-space: nowrap }
  .tabs a, .bar a { flex: none }
  .tabs [aria-current=page] { position: sticky; right: 0; background: var(--page); box-shadow: -14px 0 var(--page) }
  .who span { display: none }
  main { padding-top: 12px }
  main, .stack, .columns { gap: 10px }
  h1 { font-size: 19px }
  h1.list { position: absolute; clip-path: inset(50%) }
  input, select, textarea, button, .button { min-height: 40px }
  .steps, .steps ol { flex-direction: column }
  input, select, textarea { font-size: 16px }
  dl { grid-template-columns: 96px 1fr }
  th, td { padding-inline: 0 16px }
  tr > :first-child { padding-left: 16px }
  .organisations tr > :nth-child(n + 4) { display: none }
  .organisations th:nth-child(2) { width: 136px }
  .organisations .number { width: 64px }
  .tiles { gap: 6px }
  .tiles a { padding: 6px; font-size: 12px; overflow-wrap: normal }
  .tiles strong { font-size: 20px }
  .rows li { display: flex; flex-wrap: wrap; gap: 2px 10px; padding-right: 12px }
  .rows a, .detail { flex-basis: 100% }
  .rows a { order: -1 }
  .rows .badge { width: 66px }
  .detail { order: 1 }
  .when { margin-left: auto }
  .owner + .when { display: block }
  .owner + .when time { display: none }
  .rows a:has(~ .owner) { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2; overflow: hidden }
  .detail:has(~ .owner) { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
  .selection .rows li { padding-left: 42px }
  .pick { width: 40px; padding-left: 12px }
  .rows .status:has(~ .owner), .rows .owner { width: auto }
  .moves button, .moves button.primary { flex: auto; width: auto; padding-inline: 4px; font-weight: 400 }
  .together .buttons { flex: 1 1 100%; gap: 4px }
  .together button { flex: auto; min-height: 36px; padding-inline: 2px; font-size: 12px }
  .lead :is(button, .button) { flex: auto; min-height: 40px; padding-inline: 4px }
  .filters label { flex-basis: 96px }
  .filters .wide { flex-basis: 100% }
}`;

export const STYLE_SHEET = THEME + ELEMENTS + FRAME + PARTS + ROWS + SELECTION + HOLD + NARROW;

import type { Tone } from '../../cards/model.ts';

// Light colours are inline, because some clients drop style sheets. Each has a class of the same name,
// through which the sheet repaints it in dark mode.

type Pair = [light: string, dark: string];

const TEXT = {
  ink: ['#1b2230', '#e9ecf2'],
  soft: ['#5a6476', '#a0a9ba'],
  link: ['#1d56c9', '#8db4ff'],
  critical: ['#b3182b', '#ff8f98'],
  high: ['#ad4706', '#ffac6e'],
  medium: ['#7f6000', '#ebcb5e'],
  low: ['#2a5fa5', '#8fbaf5'],
  good: ['#17703f', '#6fd69c'],
  neutral: ['#48536a', '#b4bdcf'],
} satisfies Record<string, Pair> & Record<Tone, Pair>;

const FILLS = {
  page: ['#f1f3f7', '#0f1218'],
  sheet: ['#ffffff', '#191d26'],
  well: ['#f4f6f9', '#232834'],
  rule: ['#dfe3ea', '#343b4a'],
  critical: ['#fdebed', '#3f1d23'],
  high: ['#fff0e3', '#3d2817'],
  medium: ['#fcf5d9', '#373015'],
  low: ['#e9f1fc', '#1b2b43'],
  good: ['#e5f6ec', '#153223'],
  neutral: ['#eceff5', '#282e3b'],
} satisfies Record<string, Pair> & Record<Tone, Pair>;

/** Bright enough on both backgrounds. */
export const ACCENTS: Record<Tone, string> = {
  critical: '#dc2f43',
  high: '#ee7a22',
  medium: '#d9ac14',
  low: '#4d8be0',
  good: '#2aa564',
  neutral: '#8d9bb5',
};

export const RULE = `1px solid ${FILLS.rule[0]}`;

export interface Look {
  text?: keyof typeof TEXT;
  fill?: keyof typeof FILLS;
  /** Further classes of `STYLE_SHEET`. */
  also?: 'ruled' | 'sheet' | 'outer';
}

/** The `class` and `style` attributes of an element. */
export function attributes({ text, fill, also }: Look, css: string): string {
  const classes = [text && `t-${text}`, fill && `f-${fill}`, also].filter(Boolean).join(' ');
  const style = [text && `color:${TEXT[text][0]}`, fill && `background:${FILLS[fill][0]}`, css].filter(
    Boolean,
  );
  return `${classes && `class="${classes}" `}style="${style.join(';')}"`;
}

function darkRules(prefix: string, property: string, colors: Record<string, Pair>): string {
  return Object.entries(colors)
    .map(([name, [, dark]]) => `.${prefix}-${name}{${property}:${dark}!important}`)
    .join('');
}

export const STYLE_SHEET = `
@media (max-width:480px){
.outer{padding:0!important}
.sheet{padding:10px 14px!important;border-radius:0!important}
.sheet,.sheet table{font-size:13px!important;line-height:1.3!important}
h1{font-size:18px!important}
p{margin-top:8px!important}
.ruled{margin-top:6px!important;padding-top:6px!important;font-size:14px!important}
.ruled+table{margin-top:0!important}
}
@media (prefers-color-scheme:dark){
${darkRules('t', 'color', TEXT)}
${darkRules('f', 'background', FILLS)}
.ruled{border-color:${FILLS.rule[1]}!important}
}`;

import { scriptText } from '@/text/readable';

/** A stretch of text in one style. */
export interface Run {
  text: string;
  style?: 'sup' | 'sub' | 'struck';
}

/** Raised by custom, and not an exponent. */
const RAISED_ENDING = /^(st|nd|rd|th|er|re|ème|[®™©*†°ºª′]+)$/;

/** Plain text that keeps what the styles mean, so that 10⁹ does not become 109. */
export function joinRuns(runs: Run[]): string {
  const merged: Run[] = [];
  for (const run of runs) {
    const last = merged.at(-1);
    if (last && last.style === run.style) last.text += run.text;
    else if (run.text) merged.push({ ...run });
  }
  return merged.map(styled).join('');
}

function styled({ text, style }: Run): string {
  const core = text.trim();
  if (!style || !core || (style === 'sup' && RAISED_ENDING.test(core))) return text;
  return text.replace(core, () =>
    style === 'struck' ? `~~${core}~~` : scriptText(core.replaceAll('–', '-'), style),
  );
}

function byCode(first: number, characters: string): [number, string][] {
  return [...characters].map((character, index) => [first + index, character]);
}

const SYMBOL = new Map([
  ...byCode(0x41, 'ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ'),
  ...byCode(0x61, 'αβχδεφγηιϕκλμνοπθρστυϖωξψζ'),
  ...byCode(0xa2, '′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…'),
  ...byCode(0xc6, '∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓'),
  ...byCode(0xe5, '∑'),
  ...byCode(0xf2, '∫'),
]);
const WINGDINGS = new Map([...byCode(0xdf, '←→↑↓↖↗↙↘←→↑↓↖↗↙↘⇦⇨⇧⇩⇔⇕'), ...byCode(0xfb, '✗✓☒☑')]);

/** Office stores a character of a symbol font as U+F000 plus its code in that font. */
export const SYMBOL_CODES = /[\uf020-\uf0ff]/g;

/** What a character shows in a symbol font: `m` in Symbol is μ. Other ornaments become a bullet. */
export function symbolIn(font: string, character: string): string {
  const code = character.charCodeAt(0) & 0xff;
  if (code === 0x20) return ' ';
  if (/symbol/i.test(font)) return SYMBOL.get(code) ?? String.fromCharCode(code);
  return (/wingdings(?! ?[23])/i.test(font) && WINGDINGS.get(code)) || '•';
}

/** The text of a run in an Office file, where a symbol font may also apply to plain letters. */
export function textInFont(text: string, font = '', symbolFont = font): string {
  const codes = /^(symbol|wingdings)$/i.test(font) ? /[!-\u00ff\uf020-\uf0ff]/g : SYMBOL_CODES;
  return text
    .replaceAll('\u00ad', '')
    .replace(/\p{Cc}/gu, (control) => (control === '\t' ? control : ' '))
    .replace(codes, (found) => symbolIn(found < '\uf000' ? font : symbolFont, found));
}

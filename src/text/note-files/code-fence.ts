import { splitBefore } from '../split';
import { isCardLine } from './markdown-labels';
import { isBlank, type Line, parseLines } from './markdown-lines';
import type { TextType } from './parsed';

const LANGUAGES: Record<string, TextType | undefined> = {
  ...{ csv: 'csv', tsv: 'csv', json: 'json', jsonl: 'json', markdown: 'markdown', md: 'markdown' },
  ...{ '': undefined, text: undefined, txt: undefined, plaintext: undefined, anki: undefined },
};

/**
 * An assistant's reply may have the file in a code fence, with a few words around it. Returns that file
 * with its line numbers unchanged, or `undefined` if the fence is part of a card.
 */
export function unwrapFence(
  source: string,
): { text: string; type?: TextType; unusedLines: number[] } | undefined {
  const lines = parseLines(source);
  const isFence = ({ block }: Line): boolean => block?.type === 'fence';
  const fences = splitBefore(lines.filter(isFence), (line, [first]) => line.block !== first.block);
  const around = lines.filter((line) => !isFence(line) && !isBlank(line));
  const languages = fences.map(([first]) => first.text.replace(/[`~]/g, '').trim().toLowerCase());
  const [language = ''] = languages;
  if (!Object.hasOwn(LANGUAGES, language) || new Set(languages).size !== 1) return undefined;

  const type = LANGUAGES[language];
  const headings = around.filter(({ heading }) => heading);
  const isCard = ({ kind, text, heading }: Line): boolean =>
    kind === 'table' ||
    isCardLine(text) ||
    /\t|[,;]"|^"/.test(text) ||
    !!heading?.title.endsWith('?');
  if (around.some(isCard) || headings.length > (type ? 1 : 0)) return undefined;
  if (type === 'json' && fences.length > 1) return undefined;

  const inside = new Set(
    fences.flatMap((fence) =>
      fence.slice(1, /^\s*(```|~~~)[`~]*\s*$/.test(fence.at(-1)?.text ?? '') ? -1 : undefined),
    ),
  );
  return {
    text: lines.map((line) => (inside.has(line) ? line.text : '')).join('\n'),
    type,
    unusedLines: around.map(({ number }) => number),
  };
}

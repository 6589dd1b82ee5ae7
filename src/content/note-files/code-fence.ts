import { isCardLine } from './markdown-labels';
import { isBlank, type Line, linesOf, splitBefore } from './markdown-lines';

type Type = 'csv' | 'json' | 'markdown' | undefined;

const LANGUAGES: Record<string, Type> = {
  ...{ csv: 'csv', tsv: 'csv', json: 'json', jsonl: 'json', markdown: 'markdown', md: 'markdown' },
  ...{ '': undefined, text: undefined, txt: undefined, plaintext: undefined, anki: undefined },
};

/**
 * An assistant hands over a file inside a code fence, with a few words around it. This gives the file,
 * with its lines where they were. Nothing if the fence is a part of a card.
 */
export function unwrapFence(
  source: string,
): { text: string; type: Type; unusedLines: number[] } | undefined {
  const lines = linesOf(source);
  const isFence = ({ block }: Line): boolean => block?.type === 'fence';
  const fences = splitBefore(lines.filter(isFence), (line, [first]) => line.block !== first?.block);
  const around = lines.filter((line) => !isFence(line) && !isBlank(line));
  const languages = fences.map(([first]) => first?.text.replace(/[`~]/g, '').trim().toLowerCase());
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

import type { Conversion } from './context';
import { MARKS } from './placeholders';

const TAB = '    ';
const { openTag, closeTag, lineBreak, typedBlock, madeBlock } = MARKS;
const BLOCK_MARKS: (string | undefined)[] = [typedBlock, madeBlock];
const WHITE_SPACE = new RegExp(
  `(?:[ \\t\\n]|[${openTag}${closeTag}]\\d+[${openTag}${closeTag}])+`,
  'g',
);

/** HTML collapses white space. This turns line ends into `<br>`, and keeps indentation and columns. */
export function keepLines(text: string, converted: Set<Conversion>): string {
  const hasLines = text.includes('\n');
  return text.replace(WHITE_SPACE, (space, start: number) => {
    const [before, after] = [text[start - 1], text[start + space.length]];
    if (space === ' ') return space;
    const lines = space.split('\n');
    if (lines.length > 1 && (before === madeBlock || after === madeBlock)) {
      const last = lines.pop() ?? '';
      const indent = after === madeBlock ? withoutSpaces(last) : nonBreaking(last);
      return withoutSpaces(lines.join('')) + indent;
    }
    if (BLOCK_MARKS.includes(before) || BLOCK_MARKS.includes(after)) return space;

    // One line end beside a `<br>` is the same break, written twice.
    const doubled = before === lineBreak ? 1 : after === lineBreak ? lines.length - 1 : 0;
    const html = lines.map((line, index) => {
      const isLast = index === lines.length - 1;
      const isWide = /\t| {2}/.test(line);
      const startsLine = index > 0 || (isWide && (before === undefined || before === lineBreak));
      const isKept = isLast && after !== undefined && after !== lineBreak;
      const end = index === 0 ? '' : index === doubled ? '\n' : '<br>';
      return end + (isKept && (startsLine || (isWide && hasLines)) ? nonBreaking(line) : line);
    });
    if (html.join('') !== space) converted.add('line breaks');
    return html.join('');
  });
}

function nonBreaking(space: string): string {
  return space.replaceAll('\t', TAB).replaceAll(' ', '&nbsp;');
}

function withoutSpaces(space: string): string {
  return space.replace(/[ \t]/g, '');
}

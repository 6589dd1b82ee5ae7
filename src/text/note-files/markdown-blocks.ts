import { hasCloze } from '../cloze';
import { splitBefore } from '../split';
import { describeColumns, toRow } from './columns';
import { isHeader } from './header';
import type { Cards } from './markdown-cards';
import { addCloze, containsCloze, listItems, needsLeadIn, readClozes } from './markdown-clozes';
import { endsInQuestionMark, parsePair } from './markdown-labels';
import { cardText, escapeStart, isBlank, joinLines, withoutBullet } from './markdown-lines';
import type { Line, Lines } from './markdown-lines';
import type { ParseOptions } from './parsed';
import { columnRoles } from './table';

/** Obsidian's card has its question above this line, and its answer below. Two signs reverse it. */
const DIVIDER = /^\s*\?\??\s*$/;
const CALLOUT = /^\s*>\s*\[!(?:question|faq|(?:flash)?card)\][+-]?\s*(\S.*)/i;

/** Reads the cards that have no labels: tables, clozes, `front :: back` and Obsidian's and Notion's forms. */
export class BlockReader {
  constructor(
    private readonly cards: Cards,
    private readonly hints: ParseOptions,
    /** Whether `front::back` is a card without its spaces too. */
    private readonly isTight: boolean,
  ) {}

  /** Whether this line is a card, or shows that its block is one. */
  marksCard(line: Line): boolean {
    const { kind, text } = line;
    if (kind === 'table' || containsCloze([line])) return true;
    return !kind && (DIVIDER.test(text) || CALLOUT.test(text) || !!parsePair(text, this.isTight));
  }

  read(lines: Line[]): void {
    const shown = lines.filter((line) => line.kind !== 'comment' && (line.block || !isBlank(line)));
    // An answer can begin with a list or with code, which Markdown takes for another block.
    const blocks = splitBefore(shown, (line, part) => {
      const above = part.at(-1) as Line;
      const isAdjacent = line.number === above.number + 1 && !isBlank(above) && !line.heading;
      if (isAdjacent && part.slice(0, 50).some(({ text }) => DIVIDER.test(text))) return false;
      return line.block !== above.block || (line.kind === 'table') !== (above.kind === 'table');
    }).filter((block) => !block.every(isBlank));

    for (let at = 0; at < blocks.length; at++) {
      const [block, next] = [blocks[at] as Lines, blocks[at + 1]];
      const lead = block.at(-1) as Line;
      const isProse = lead.heading || (lead.block?.type === 'paragraph' && !lead.kind);
      if (next && isProse && next[0].kind !== 'table' && needsLeadIn(lead, next)) {
        if (block.length > 1) this.readBlock(block.slice(0, -1) as Lines);
        addCloze([lead, ...next], this.cards);
        at++;
      } else {
        this.readBlock(block);
      }
    }
  }

  private readBlock(block: Lines): void {
    const [first, ...more] = block;
    const divider = block.findIndex(({ kind, text }) => !kind && DIVIDER.test(text));
    const hasPair = ({ kind, text }: Line): boolean => !kind && !!parsePair(text, this.isTight);
    const [, callout] = CALLOUT.exec(first.text) ?? [];
    if (first.kind === 'table') {
      this.readTable(block);
    } else if (divider > 0) {
      const isReversed = block[divider]?.text.includes('??');
      const front = block.slice(0, divider).filter(({ text }) => !/^#flashcards\S*$/.test(text));
      const back = block.slice(divider + 1);
      this.cards.addWithBack(first.number, joinLines(front), back, { isReversed });
    } else if (callout) {
      const back = more.map((line) => ({ ...line, text: line.text.replace(/^\s*> ?/, '') }));
      this.cards.addWithBack(first.number, callout, back);
    } else if (containsCloze(block) && !block.some(hasPair)) {
      readClozes(block, this.cards, (lines) => this.readItem(lines));
    } else {
      for (const item of listItems(block)) this.readItem(item);
    }
  }

  private readItem(item: Lines): void {
    if (isToggle(item) && !item.some((line) => this.marksCard(line))) {
      const [{ number, text }, ...answer] = item;
      return this.cards.addWithBack(number, withoutBullet(text), answer);
    }
    for (const line of item) {
      const text = cardText(line);
      const pair = line.kind ? undefined : parsePair(text, this.isTight);
      if (pair)
        this.cards.add(line.number, pair.sides.map(escapeStart), { isReversed: pair.isReversed });
      else if (!line.kind && containsCloze([line])) addCloze([{ ...line, text }], this.cards);
      else this.cards.markUnused([line]);
    }
  }

  private readTable(lines: Line[]): void {
    const records = lines.flatMap(({ number, cells, text }) =>
      cells ? [{ line: number, cells, text }] : [],
    );
    // The rest of a table, after a card that ended in it.
    if (!records[0] || lines[1]?.cells) return this.cards.markUnused(lines);
    const { cells: names, line: top } = records[0];
    const hasHeader = this.hints.header ?? !containsCloze(lines.slice(0, 1));
    const data = records.slice(Number(hasHeader)).filter(({ cells }) => cells.some(Boolean));
    const header = hasHeader && names.some(Boolean) ? names.map(withoutEmphasis) : undefined;
    const roles = columnRoles(header, data, this.hints);
    // Markdown makes any first row a header, also where the writer meant a card.
    const isUnknown = header && !this.hints.header && !isHeader(header, this.hints);
    if (isUnknown) this.cards.unusedLines.push(top);

    for (const { line, cells, text } of data) {
      // Markdown drops the cells beyond the header's.
      const typed = text.replace(/^\s*\||[|\s]+$/g, '').split(/(?<!\\)\|/);
      if (typed.length > names.length) {
        const columns = describeColumns({ cells: typed.map((cell) => cell.trim()), names });
        const reason = `It has more cells than the header. ${columns} Write \\| for a bar.`;
        this.cards.problems.push({ line, reason });
      } else if (!text.includes('|')) {
        this.cards.unusedLines.push(line);
      } else {
        const row = toRow(line, cells, roles, header);
        for (const field of row.fields) field.text = escapeStart(field.text);
        if (isUnknown && !this.hints.columns && !hasCloze(text)) row.isUnmarked = true;
        this.cards.rows.push(row);
      }
    }
  }
}

/** A list item that asks a question, with the answer under it, as Notion exports a toggle. */
export function isToggle([first, ...answer]: Lines): boolean {
  return !!first.startsItem && endsInQuestionMark(first.text) && joinLines(answer) !== '';
}

function withoutEmphasis(name: string): string {
  return name.replace(/^(\*\*?|__?)(.+)\1$/, '$2');
}

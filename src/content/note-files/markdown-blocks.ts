import { describeColumns, rowOf } from './columns';
import { isHeader } from './header';
import type { Cards } from './markdown-cards';
import { addCloze, holdsCloze, itemsOf, needsLeadIn, readClozes } from './markdown-clozes';
import { endsInQuestionMark, pairOf } from './markdown-labels';
import {
  asInline,
  cardText,
  isBlank,
  type Line,
  splitBefore,
  textOf,
  withoutBullet,
} from './markdown-lines';
import type { Hints } from './parsed';
import { rolesOf } from './table';

/** Obsidian's card has its question above this line, and its answer below. Two signs reverse it. */
const DIVIDER = /^\s*\?\??\s*$/;
const CALLOUT = /^\s*>\s*\[!(?:question|faq|(?:flash)?card)\][+-]?\s*(\S.*)/i;

/** Reads the cards that have no labels: tables, clozes, `front :: back` and Obsidian's and Notion's forms. */
export class BlockReader {
  constructor(
    private readonly cards: Cards,
    private readonly hints: Hints,
    /** Whether `front::back` is a card without its spaces too. */
    private readonly tight: boolean,
  ) {}

  /** Whether this line is a card, or shows that its block is one. */
  marksCard(line: Line): boolean {
    const { kind, text } = line;
    if (kind === 'table' || holdsCloze([line])) return true;
    return !kind && (DIVIDER.test(text) || CALLOUT.test(text) || !!this.pairOf(text));
  }

  read(lines: Line[]): void {
    const shown = lines.filter((line) => line.kind !== 'comment' && (line.block || !isBlank(line)));
    // An answer can begin with a list or with code, which Markdown takes for another block.
    const blocks = splitBefore(shown, (line, part) => {
      const above = part.at(-1) as Line;
      const touches = line.number === above.number + 1 && !isBlank(above) && !line.heading;
      if (touches && part.slice(0, 50).some(({ text }) => DIVIDER.test(text))) return false;
      return line.block !== above.block || (line.kind === 'table') !== (above.kind === 'table');
    }).filter((block) => !block.every(isBlank));

    for (let at = 0; at < blocks.length; at++) {
      const [block, next] = [blocks[at] as Line[], blocks[at + 1]];
      const lead = block.at(-1) as Line;
      const isProse = lead.heading || (lead.block?.type === 'paragraph' && !lead.kind);
      if (next && isProse && next[0]?.kind !== 'table' && needsLeadIn(lead, next)) {
        if (block.length > 1) this.readBlock(block.slice(0, -1));
        addCloze([lead, ...next], this.cards);
        at++;
      } else {
        this.readBlock(block);
      }
    }
  }

  private readBlock(block: Line[]): void {
    const [first, ...more] = block as [Line, ...Line[]];
    const divider = block.findIndex(({ kind, text }) => !kind && DIVIDER.test(text));
    const [, callout] = CALLOUT.exec(first.text) ?? [];
    if (first.kind === 'table') {
      this.readTable(block);
    } else if (divider > 0) {
      const isReversed = block[divider]?.text.includes('??');
      const front = block.slice(0, divider).filter(({ text }) => !/^#flashcards\S*$/.test(text));
      this.cards.addWithBack(first.number, textOf(front), block.slice(divider + 1), { isReversed });
    } else if (callout) {
      const back = more.map((line) => ({ ...line, text: line.text.replace(/^\s*> ?/, '') }));
      this.cards.addWithBack(first.number, callout, back);
    } else if (holdsCloze(block) && !block.some(({ kind, text }) => !kind && this.pairOf(text))) {
      readClozes(block, this.cards, (lines) => this.readItem(lines));
    } else {
      for (const item of itemsOf(block)) this.readItem(item);
    }
  }

  private readItem(item: Line[]): void {
    if (isToggle(item) && !item.some((line) => this.marksCard(line))) {
      const [{ number, text }, ...answer] = item as [Line, ...Line[]];
      return this.cards.addWithBack(number, withoutBullet(text), answer);
    }
    for (const line of item) {
      const text = cardText(line);
      const pair = line.kind ? undefined : this.pairOf(text);
      if (pair)
        this.cards.add(line.number, pair.sides.map(asInline), { isReversed: pair.isReversed });
      else if (!line.kind && holdsCloze([line])) addCloze([{ ...line, text }], this.cards);
      else this.cards.pass([line]);
    }
  }

  private readTable(lines: Line[]): void {
    const records = lines.flatMap(({ number, cells, text }) =>
      cells ? [{ line: number, cells, text }] : [],
    );
    // The rest of a table, after a card that ended in it.
    if (!records[0] || lines[1]?.cells) return this.cards.pass(lines);
    const { cells: names, line: top } = records[0];
    const hasHeader = this.hints.header ?? !holdsCloze(lines.slice(0, 1));
    const data = records.slice(Number(hasHeader)).filter(({ cells }) => cells.some(Boolean));
    const header = hasHeader && names.some(Boolean) ? names.map(withoutEmphasis) : undefined;
    const roles = rolesOf(header, data, this.hints);
    // Markdown makes any first row a header, also where the writer meant a card.
    if (header && !this.hints.header && !isHeader(header, this.hints))
      this.cards.unusedLines.push(top);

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
        const row = rowOf(line, cells, roles, header);
        for (const field of row.fields) field.text = asInline(field.text);
        this.cards.rows.push(row);
      }
    }
  }

  private pairOf(text: string): ReturnType<typeof pairOf> {
    return pairOf(text, { tight: this.tight });
  }
}

/** A list item that asks a question, with the answer under it, as Notion exports a toggle. */
export function isToggle([first, ...answer]: Line[]): boolean {
  return !!first?.startsItem && endsInQuestionMark(first.text) && textOf(answer) !== '';
}

function withoutEmphasis(name: string): string {
  return name.replace(/^(\*\*?|__?)(.+)\1$/, '$2');
}

import { splitTags, toRow } from './columns';
import { escapeStart, isBlank, joinLines, type Line } from './markdown-lines';
import type { Problem, Row } from './parsed';

/** Collects the rows, problems and unused lines of a Markdown file. */
export class Cards {
  readonly rows: Row[] = [];
  readonly problems: Problem[] = [];
  readonly unusedLines: number[] = [];

  add(line: number, sides: string[], more: Partial<Row> = {}): void {
    this.rows.push({ ...toRow(line, sides), ...more });
  }

  /** A line `Tags: a, b` in the back gives the note's tags. */
  addWithBack(line: number, front: string, back: Line[], more: Partial<Row> = {}): void {
    const isTags = ({ label }: Line): boolean => !!label?.hasColon && label.word === 'tags';
    const tags = back
      .filter(isTags)
      .flatMap(({ label }) => splitTags(label?.rest.replace(/^[*_]+|[*_]+$|`/g, '') ?? ''));
    const text = joinLines(back.filter((one) => !isTags(one) && one.kind !== 'rule'));
    this.add(line, [escapeStart(front), text], { tags, ...more });
  }

  /** Lists lines that are in no card. Headings and rules are the file's structure, and comments are listed apart. */
  markUnused(lines: Line[]): void {
    for (const line of lines) {
      const isText = !line.kind || line.kind === 'code' || line.kind === 'table';
      if (isText && !isBlank(line)) this.unusedLines.push(line.number);
    }
  }
}

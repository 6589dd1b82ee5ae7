import { sideOf } from './column-names';
import { endsInQuestionMark, isCardLine, standardSide } from './markdown-labels';
import type { Line } from './markdown-lines';

export const BOLD_LINE = /^\s*(\*\*|__)(?:(?!\1).)+\1:?\s*$/;

/**
 * Gives each label its side. `Q:` and `A:` and their long forms always count. Other words, such as
 * `Frage:` or `Term:`, and labels with no colon, such as `# Front`, count if the file has both sides.
 */
export function markSides(lines: Line[]): void {
  const labelled = lines.flatMap((line) => (line.label ? [{ line, label: line.label }] : []));
  const usual = labelled.filter(({ label }) => label.hasColon && standardSide(label) !== undefined);
  for (const { line, label } of usual) line.side = standardSide(label);
  if (usual.some(({ line }) => line.side === 0)) {
    const answers = labelled.filter(({ label }) => sideOf(label.word) === 1 && label.word !== 'a');
    if (!usual.some(({ line }) => line.side === 1))
      for (const { line, label } of answers)
        if (label.word === answers[0]?.label.word) line.side = 1;
    return;
  }

  const others = labelled.filter(
    ({ line, label }) => label.hasColon || (label.word.length > 1 && /^\s*[#*_]/.test(line.text)),
  );
  const first = others.findIndex(({ label }) => sideOf(label.word) === 0);
  const back = others.slice(first + 1).find(({ label }) => sideOf(label.word) === 1);
  if (first < 0 || !back) return;
  for (const { line, label } of others) {
    if (label.word === others[first]?.label.word) line.side = 0;
    if (label.word === back.label.word) line.side = 1;
  }
}

/** Marks the question above an answer's label, where it has none itself. */
export function markUnlabelledQuestions(lines: Line[]): Set<Line> {
  const questions = new Set<Line>();
  if (lines.some(({ side }) => side === 0)) return questions;
  lines.forEach(({ side, label }, at) => {
    if (side !== 1 || !label?.hasColon) return;
    const above = lines.slice(Math.max(at - 12, 0), at);
    const since = above.slice(above.findLastIndex((line) => line.side === 1) + 1);
    const question = since.findLast(
      ({ kind, text }) => kind !== 'code' && endsInQuestionMark(text),
    );
    if (question) questions.add(question);
  });
  return questions;
}

/** In a file that marks its cards in no other way, a question in bold is a heading of the lowest level. */
export function markBoldQuestions(lines: Line[]): void {
  const marksCard = ({ side, heading, text }: Line): boolean =>
    side !== undefined || endsInQuestionMark(heading?.title ?? '') || isCardLine(text);
  if (lines.some(marksCard)) return;
  for (const line of lines) {
    if (line.kind || !BOLD_LINE.test(line.text) || !endsInQuestionMark(line.text)) continue;
    line.kind = 'heading';
    line.heading = { level: 7, title: line.text.trim().slice(2, -2) };
  }
}

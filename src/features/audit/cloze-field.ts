import { MAX_CARDS } from '@/anki/ports/audit';
import { clozeParts } from '@/text/cloze';

type Part = ReturnType<typeof clozeParts>[number];

const GAP = '[...]';
const STRAY_SIGN = /[{}｛]|::/;

/** A field with clozes, parsed once for all its cards and checks. */
export class ClozeField {
  /** Without a cloze that is never closed, which Anki drops with the rest of the field. */
  private readonly parts: Part[];
  readonly ords = new Set<number>();
  readonly isOcclusion: boolean;
  /** Each cloze is closed and hides some text, and there is no other brace. */
  readonly isPlainlySound: boolean;

  constructor(field: string) {
    const all = clozeParts(field);
    const last = all.findLastIndex(({ kind, depth }) => depth === Number(kind === 'close'));
    this.parts = all.slice(0, last + 1);
    for (const { numbers } of this.parts)
      for (const number of numbers) this.ords.add(Math.min(number, MAX_CARDS) - 1);
    this.isOcclusion = all.some(({ kind }) => kind === 'mask');
    this.isPlainlySound =
      last === all.length - 1 &&
      all.every(({ kind, text, numbers }, at) => {
        if (kind !== 'open') return kind !== 'text' || !STRAY_SIGN.test(text);
        return numbers.length > 0 && /^[\p{L}\d]/u.test(all[at + 1]?.text ?? '');
      });
  }

  /** The field as this card asks it, and what each of its gaps hides. */
  card(ord: number): { front: string; answers: string[] } {
    const answers: string[] = [];
    let [front, answer, gap, gapDepth] = ['', '', GAP, 0];
    for (const { kind, text, numbers, depth } of this.parts) {
      if (!numbers.includes(ord + 1)) {
        if (kind === 'text') front += text;
      } else if (kind === 'open') gapDepth ||= depth;
      else if (kind === 'text') answer += text;
      else if (kind === 'hint' && depth === gapDepth) gap = `[${text.slice(2)}]`;
      else if (kind === 'close' && depth === gapDepth) {
        answers.push(answer);
        [front, answer, gap, gapDepth] = [front + gap, '', GAP, 0];
      }
    }
    return { front, answers };
  }

  /** The text around all clozes, with `gap` in place of this card's. */
  around(ord: number, gap: string): string {
    return this.parts
      .map(({ kind, text, depth, numbers }) => {
        if (depth === 0) return text;
        return kind === 'open' && numbers.includes(ord + 1) ? gap : ' ';
      })
      .join('');
  }
}

const TOKEN = /\{\{c([\d,]*\d[\d,]*)::|\}\}/g;

interface Deletion {
  numbers: number[];
  start: number;
  end: number;
}

/** `closed` includes nested deletions, inner before outer. */
function parse(field: string): { closed: Deletion[]; isWhole: boolean } {
  const open: Omit<Deletion, 'end'>[] = [];
  const closed: Deletion[] = [];
  for (const { 1: numbers, index } of field.matchAll(TOKEN)) {
    if (numbers) {
      open.push({ numbers: numbers.split(',').map(Number).filter(Boolean), start: index });
    } else {
      const deletion = open.pop();
      if (deletion) closed.push({ ...deletion, end: index + 2 });
    }
  }
  return { closed, isWhole: open.length === 0 };
}

const deletionsIn = (field: string): Deletion[] => parse(field).closed;

/** Anki's cards show nothing of a field from such a deletion on. */
export function hasUnclosedDeletion(field: string): boolean {
  return !parse(field).isWhole;
}

/** The card numbers that a field's deletions ask for. */
export function clozeNumbers(field: string): Set<number> {
  return new Set(deletionsIn(field).flatMap(({ numbers }) => numbers));
}

/** The field without what the card of this number hides. */
export function withoutDeletion(field: string, number: number): string {
  const hidden = deletionsIn(field).filter(({ numbers }) => numbers.includes(number));
  let kept = '';
  let at = 0;
  for (const { start, end } of hidden.sort((a, b) => a.start - b.start)) {
    kept += field.slice(at, Math.max(at, start));
    at = Math.max(at, end);
  }
  return kept + field.slice(at);
}

/** What the card of this number hides, without hints. */
export function deletedTexts(field: string, number: number): string[] {
  return deletionsIn(field)
    .filter(({ numbers }) => numbers.includes(number))
    .map(({ start, end }) => field.slice(start, end).replace(/\{\{c[\d,]+::|(::[^{}]*)?\}\}/g, ''));
}

import { createHash } from 'node:crypto';
import { MAX_CARDS } from '@/anki/ports/audit';
import { clozeNumbers, withoutClozeSigns } from '@/text/cloze';
import { decodeEntities, filesIn } from '@/text/media-names';
import { withGaps } from '@/text/render-template';
import { anyOf, WITH_MEDIA } from '@/text/search';

const NOT_A_FILE = /^(?:https?:\/\/|data:|$)/i;
const LATEX_OPENER = /\[(?:latex|\$\$?)\]/gi;
const LATEX_HERE = /\[(latex|\$\$?)\]([^]+?)\[\/\1\]/iy;

/** A search for the notes that may name a file. */
export const MAY_NAME_FILES = anyOf([WITH_MEDIA, '"re:\\[/(latex|\\$)"']);

/** The files that a note needs, as Anki's media check finds them. */
export function filesNeededBy(fields: readonly string[], isLatexSvg: boolean): string[] {
  const names: string[] = [];
  for (const field of fields) {
    for (const name of filesIn(field)) if (!NOT_A_FILE.test(name)) names.push(name);
    for (const latex of field.includes('[/') ? latexIn(field) : [])
      names.push(
        `latex-${createHash('sha1').update(latex).digest('hex')}.${isLatexSvg ? 'svg' : 'png'}`,
      );
  }
  return names;
}

/** Anki draws a picture for each side of each cloze, and names it after its source. */
function latexIn(field: string): string[] {
  const fronts = [...clozeNumbers(field)].slice(0, MAX_CARDS).map((n) => withGaps(field, n));
  const sides = fronts.length > 0 ? [...fronts, withoutClozeSigns(field)] : [field];
  return sides.flatMap((side) => [...sourcesIn(side)]);
}

function* sourcesIn(side: string): Generator<string> {
  // An opener that is never closed costs a scan to the end, so each kind is tried only until then.
  const unclosed = new Set<string>();
  let end = 0;
  for (const { 0: opener, index } of side.matchAll(LATEX_OPENER)) {
    if (index < end || unclosed.has(opener)) continue;
    LATEX_HERE.lastIndex = index;
    const [whole, sign = '', body = ''] = LATEX_HERE.exec(side) ?? [];
    if (!whole) {
      unclosed.add(opener);
      continue;
    }
    end = index + whole.length;
    const source =
      { $: `$${body}$`, $$: `\\begin{displaymath}${body}\\end{displaymath}` }[sign] ?? body;
    yield decodeEntities(
      source.replace(/<br\/?>|<div>/gi, '\n').replace(/<[^>]*>|(<[^>]*$)/g, '$1'),
    );
  }
}

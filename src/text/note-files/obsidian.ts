import { invalid } from '@/core/failure';
import { kindOfName } from '../media-type';

/** Code and maths come first, so that brackets inside them stay. */
const WIKI_LINK =
  /(`+)[^]*?\1|\$[^$\n]+\$|(?:(!)|(?<![\w\]]))\[\[([^\s[\]|][^[\]|\n]*?)(?:\\?\|([^[\]\n]*))?\]\]/g;

/** An `![[embedded]]` file, with its `src` in the text if it is a picture. */
interface Embed {
  name: string;
  source?: string;
}

/** Obsidian's links and embeds as plain Markdown. A sound leaves the text, to be attached to its field. */
export function withoutWikiLinks(markdown: string): { text: string; embeds: Embed[] } {
  const embeds: Embed[] = [];
  if (!markdown.includes('[[')) return { text: markdown, embeds };
  const text = markdown.replace(
    WIKI_LINK,
    (whole: string, _, isEmbed?: string, name?: string, alias?: string) => {
      if (name === undefined) return whole;
      // `[[1, 2]]` is a matrix.
      if (!isEmbed)
        return /^\p{L}|^\d{4}-/u.test(name) && !name.includes(',') ? (alias ?? name) : whole;
      const kind = kindOfName(name.trim());
      if (!kind) {
        throw invalid(
          `${whole} embeds a note or a document, which a card cannot show.`,
          'Put its text in its place.',
        );
      }
      const source = encodeURI(name.trim()).replaceAll('(', '%28').replaceAll(')', '%29');
      embeds.push({ name: name.trim(), source: kind === 'picture' ? source : undefined });
      return kind === 'picture' ? `![](${source})` : '';
    },
  );
  return { text, embeds };
}

// Cuts a run of a script without spaces into words.
import { looksInflected, PARTICLE } from './japanese';
import type { Language } from './language';
import type { Lexicon } from './lexicon';

const LONGEST_WORD = 14;
const SEGMENTER = new Intl.Segmenter('und', { granularity: 'word' });
/** The segmenter joins these Chinese words to a neighbour, as in 我的 and 很好. */
const CHINESE_CLITIC = /^[我你他她很不这那]|[的了吗呢吧是]$/;

/** Takes the longest word that a note has, unless the segmenter sees a longer one: 日本 is not 日 and 本. */
export function segment(run: string, language: Language, lexicon: Lexicon): string[] {
  const words: string[] = [];
  for (let at = 0; at < run.length; at += words.at(-1)?.length ?? 1) {
    // The segmenter's time grows with the square of its input, so it gets only what lies ahead.
    const ahead = run.slice(at, at + LONGEST_WORD);
    const followsNoun = language.code === 'ja' && /[^ぁ-ん]$/.test(words.at(-1) ?? '');
    const particle = followsNoun ? PARTICLE.exec(ahead)?.[0] : undefined;
    words.push(particle ?? firstWord(ahead, language, lexicon));
  }
  return words;
}

function firstWord(ahead: string, language: Language, lexicon: Lexicon): string {
  const spans = Array.from({ length: ahead.length }, (_, cut) =>
    ahead.slice(0, ahead.length - cut),
  );
  const known = spans.find((span) => lexicon.find(language.fold(span))) ?? '';
  const segmented = SEGMENTER.segment(ahead).containing(0)?.segment ?? ahead;
  if (known.length >= Math.max(segmented.length, 2)) return known;

  if (language.code === 'ja') {
    const particle = PARTICLE.exec(ahead)?.[0] ?? '';
    // The segmenter cuts 食べました into four.
    const inflected = spans.find(
      (span) => span.length >= segmented.length && looksInflected(span, language.bases(span)),
    );
    return particle.length > 1 ? particle : (inflected ?? segmented);
  }
  const clitic = language.code === 'zh' && segmented.length > 1 && CHINESE_CLITIC.exec(segmented);
  if (!clitic) return segmented;
  const cut = clitic.index || 1;
  const [head, tail] = [segmented.slice(0, cut), segmented.slice(cut)];
  const other = clitic.index ? head : tail;
  return lexicon.find(other) || (other.length === 1 && CHINESE_CLITIC.test(other))
    ? head
    : segmented;
}

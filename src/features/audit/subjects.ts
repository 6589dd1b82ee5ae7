import { groupBy } from '@/core/lists';
import { memoize } from '@/core/memoize';
import type { Question } from './audited-note';
import { languageIn } from './languages';
import { countWords, roughText } from './plain-text';

/** A question of this many words makes sense without its deck's name. */
export const SENTENCE_WORDS = 4;

/**
 * Splits like questions into those that a learner could mix up. A deck's name is part of a question:
 * "dog" has one answer in French and another in Spanish, and "France" one in Capitals and another in Flags.
 */
export function subjectSplitter(
  deckOf: (cardId: number) => string,
): (questions: Question[]) => Question[][] {
  const broad = memoize((deck) => `${deck.split('::')[0]} ${languageIn(deck)}`);
  // Lesson 1 and Lesson 2 are one subject.
  const narrow = memoize((deck) => deck.replace(/\d+/g, ''));
  return (questions) => {
    const isSentence = countWords(roughText(questions[0]?.front ?? '')) >= SENTENCE_WORDS;
    const subjectOf = isSentence ? broad : narrow;
    return [...groupBy(questions, ({ cardId }) => subjectOf(deckOf(cardId))).values()];
  };
}

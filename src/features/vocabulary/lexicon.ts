import type { Entry } from './entries';
import { applyRules } from './grammar';
import type { Language } from './language';

/** A word or phrase that notes have. */
export interface Headword {
  words: string[];
  /** Every note gives it an article. */
  isNoun: boolean;
  noteIds: number[];
}

function append<T>(map: Map<string, T[]>, key: string, item: T): void {
  const items = map.get(key);
  if (items) items.push(item);
  else map.set(key, [item]);
}

/** How many first letters they have in common. Reisen is nearer to Reise than to Reis. */
function sharedStart(word: string, { words: [base = ''] }: Headword): number {
  let length = 0;
  while (length < word.length && word[length] === base[length]) length++;
  return length;
}

/** The words of the user's notes, to be found by any of their forms. All words are folded. */
export class Lexicon {
  private readonly headwords = new Map<string, Headword>();
  private readonly byStem = new Map<string, Headword[]>();
  /** By the stem of the first word. */
  private readonly phrases = new Map<string, Headword[]>();

  constructor(private readonly language: Language) {}

  add({ words, isNoun }: Pick<Entry, 'words' | 'isNoun'>, noteId: number): void {
    const key = words.join(' ');
    const headword = this.headwords.get(key) ?? { words, isNoun, noteIds: [] };
    if (!this.headwords.has(key)) {
      this.headwords.set(key, headword);
      const [first = ''] = words;
      const { reflexive } = this.language.grammar;
      const [plain = first] = applyRules(reflexive && [reflexive], first);
      append(words.length > 1 ? this.phrases : this.byStem, this.stemOf(plain), headword);
    }
    headword.isNoun &&= isNoun;
    if (headword.noteIds.at(-1) !== noteId) headword.noteIds.push(noteId);
  }

  /** The word itself if a note has it, or else the headword that it is a form of. */
  find(word: string): Headword | undefined {
    const { grammar, bases } = this.language;
    const exact = this.headwords.get(word);
    if (exact || grammar.invariable?.has(word)) return exact;
    const among = (forms: string[]): Headword[] =>
      forms.flatMap((form) => this.headwords.get(form) ?? []);
    return (
      among([...bases(word), ...applyRules(grammar.rules, word)])[0] ??
      this.byStem
        .get(this.stemOf(word))
        ?.filter(({ words: [base = ''], isNoun }) => grammar.isFormOf?.(word, base, isNoun) ?? true)
        .sort((a, b) => sharedStart(word, b) - sharedStart(word, a))[0] ??
      among(applyRules(grammar.rulesExceptNouns, word)).find(({ isNoun }) => !isNoun)
    );
  }

  /** The longest phrase that begins at this place in a sentence. */
  findPhrase(sentence: string[], start: number): Headword | undefined {
    const matches = (word: string, index: number): boolean =>
      this.stemOf(word) === this.stemOf(sentence[start + index] ?? '');
    return this.phrases
      .get(this.stemOf(sentence[start] ?? ''))
      ?.filter(({ words }) => words.every(matches))
      .sort((a, b) => b.words.length - a.words.length)[0];
  }

  private stemOf(word: string): string {
    return this.language.stem?.(word) ?? word;
  }
}

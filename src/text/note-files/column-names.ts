import { foldCase } from '../names';

// The words that people put above a column, or before a side of a card.

const wordsIn = (...lists: string[]): Set<string> =>
  new Set(lists.flatMap((list) => list.split(', ').map(foldCase)));

const FRONTS = wordsIn(
  'front, question, questions, q, term, terms, word, words, prompt, text, cloze, expression, phrase',
  'front side, side 1, vocab, vocabulary, frage, vorderseite, begriff, wort, vokabel',
  'recto, mot, terme, pregunta, anverso, frente, palabra, término, pergunta, palavra, termo',
  'domanda, fronte, parola, termine, vraag, voorkant, woord, fråga, framsida, spørsmål, spørgsmål',
  'kysymys, pytanie, przód, słowo, otázka, slovo, kérdés, întrebare, soru, kelime, pertanyaan',
  'câu hỏi, ερώτηση, вопрос, слово, термин, питання, سؤال, السؤال, שאלה, प्रश्न, คำถาม',
  '質問, 問題, 表面, 単語, 问题, 正面, 单词, 질문, 앞면, 단어',
);
const BACKS = wordsIn(
  'back, answer, answers, a, definition, definitions, meaning, translation, response, extra',
  'correct answer, back extra, back side, side 2, antwort, rückseite, bedeutung, übersetzung',
  'verso, réponse, définition, traduction, respuesta, reverso, definición, significado, traducción',
  'resposta, definição, tradução, risposta, retro, definizione, significato, traduzione',
  'antwoord, achterkant, betekenis, vertaling, svar, baksida, vastaus, odpowiedź, tył, tłumaczenie',
  'znaczenie, odpověď, překlad, válasz, răspuns, cevap, anlam, jawaban, câu trả lời, απάντηση',
  'ответ, перевод, значение, определение, відповідь, جواب, الجواب, תשובה, उत्तर, คำตอบ',
  '答え, 回答, 解答, 裏面, 意味, 答案, 背面, 释义, 意思, 翻译, 답, 답변, 정답, 뒷면, 뜻, 의미',
);
/** These often head a column, but say nothing of its side. */
const SUBJECTS = wordsIn(
  'name, title, concept, description, explanation, example, sentence, notes, hint, topic, category',
  'country, capital, state, date, year, event, author, element, symbol, formula, abbreviation',
  'acronym, drug, mechanism, disease, symptoms, muscle, structure, function, command, verb',
  'infinitive, kanji, kana, romaji, hanzi, pinyin, character, reading, pronunciation',
  'nerve, innervation, bone, location, origin, insertion, action, artery, organ, hormone, enzyme',
  'effect, cause, treatment, diagnosis, indication, dose, class, type, pathogen, condition, finding',
  'case, holding, rule, statute, section, principle, facts, theorem, statement, equation, problem',
  'solution, unit, quantity, compound, ion, charge, reaction, reagent, product, derivative, code',
  'output, syntax, shortcut, method, purpose, usage, port, protocol, noun, plural, gender, tense',
  'idiom, synonym, antonym, prefix, suffix, root, person, role, artist, work, quote, item, details',
  'land, hauptstadt, beispiel, erklärung, thema, pays, capitale, exemple, país, ejemplo, paese',
  'kraj, stolica, страна, столица, пример, original, source, target, native, foreign, key, value',
);

const LANGUAGE_CODES = (
  'en de fr es pt it nl pl cs sv da no fi hu ro tr ru uk el ar he hi ja zh ko vi th id ' +
  'la fa ca sk hr sr bg ga cy is eo sw yue'
).split(' ');
/** Language names are recognised in each of these languages. */
const COMMON_LANGUAGES = 'en de fr es pt it nl pl ru tr ja zh ko'.split(' ');
let languagesByName: Map<string, string> | undefined;

/** A name without its letter case or a colon at its end, and with `_` or `-` as a space. */
export function normalizeName(name: string): string {
  return foldCase(name.replace(/(?<=.)[:：]$/, '')).replace(/(?<=.)[\s_-]+/g, ' ');
}

/** 0 for a common name of a card's front, and 1 for one of its back. */
export function sideOf(name: string): 0 | 1 | undefined {
  const plain = normalizeName(name);
  return FRONTS.has(plain) ? 0 : BACKS.has(plain) ? 1 : undefined;
}

export function isCommonSubject(name: string): boolean {
  return SUBJECTS.has(normalizeName(name));
}

/** The code of the language that has this name, in itself or in a common language. */
export function languageCode(name: string): string | undefined {
  if (!/^[\p{L}\p{M} ]{2,20}$/u.test(name)) return undefined;
  languagesByName ??= new Map([
    ['mandarin', 'zh'],
    ...LANGUAGE_CODES.flatMap((locale) => {
      const names = new Intl.DisplayNames(locale, { type: 'language' });
      const codes = COMMON_LANGUAGES.includes(locale) ? LANGUAGE_CODES : [locale, 'en'];
      return codes.map((code) => [foldCase(names.of(code) ?? code), code] as const);
    }),
  ]);
  return languagesByName.get(foldCase(name));
}

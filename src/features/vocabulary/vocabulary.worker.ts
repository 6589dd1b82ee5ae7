import { invalid } from '@/core/failure';
import { serve } from '@/core/worker-side';
import { countWords, type FieldOfNote, lexiconOf } from './counting';
import { chooseFields, detectLanguage, type Sample } from './field-choice';
import { Language, parseLanguage } from './language';

const methods = {
  language(given: string | undefined, text: string, samples: Sample[]) {
    const found = given === undefined ? detectLanguage(text, samples) : parseLanguage(given);
    if (!found) throw invalid("The text's language cannot be told.", 'Pass language.');
    const { code, name, handlesInflection } = new Language(found);
    return { code, name, handlesInflection };
  },
  chooseFields(code: string, text: string, samples: Sample[]) {
    return chooseFields(samples, text, new Language(code));
  },
  count(code: string, text: string, fields: FieldOfNote[], withSentences: boolean) {
    const language = new Language(code);
    return countWords(text, language, lexiconOf(fields, language, withSentences));
  },
};

export type VocabularyMethods = typeof methods;
serve(methods);

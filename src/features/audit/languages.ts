const LANGUAGES =
  'ar cs da de el en es fa fi fr he hi hu id it ja ko la nl no pl pt ro ru sv th tr uk vi zh';
/** Each language is known by its names in these, and by its own. */
const NAMED_IN = ['en', 'de', 'es', 'fr', 'it', 'pt'];

let codes: Map<string | undefined, string> | undefined;

/** The code of the first language that a text names. */
export function languageIn(text: string): string | undefined {
  const known = (codes ??= codesByName());
  const words = text.toLowerCase().split(/[^\p{L}\p{M}]+/u);
  return words.map((word) => known.get(word)).find(Boolean);
}

function codesByName(): Map<string | undefined, string> {
  const nameOf = (code: string, locale: string): string | undefined =>
    new Intl.DisplayNames(locale, { type: 'language' }).of(code)?.toLowerCase();
  return new Map(
    LANGUAGES.split(' ').flatMap((code) =>
      [code, ...NAMED_IN].map((locale) => [nameOf(code, locale), code] as const),
    ),
  );
}

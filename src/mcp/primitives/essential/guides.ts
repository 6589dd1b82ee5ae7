export const GUIDE_TOPICS = ['search', 'cloze', 'templates', 'formats'] as const;

export const GUIDES: Record<(typeof GUIDE_TOPICS)[number], string> = {
  search: String.raw`# Anki searches
Terms side by side must all match. Use "or", a leading - for not, and (brackets). Quote a whole term that has spaces: "deck:My Deck".
- Text: dog (anywhere, any case), w:dog (whole word), nc:uber (ignores accents), re:^dog (regex), front:dog (the whole field), front:*dog*, back: (empty field)
- Wildcards: * is any text and _ any one character. Write \* \_ \: \" for the characters themselves
- Place: deck:A::B (with subdecks), tag:x (with child tags), tag:none, note:Cloze, card:2
- State: is:due, is:new, is:learn, is:review, is:suspended, is:buried, flag:1
- Numbers: prop:ivl>=21, prop:lapses>3, prop:ease<2, prop:reps<5, prop:due=1 (tomorrow)
- Last N days: added:7, edited:7, rated:7, rated:7:1 (answered Again), introduced:7
- Ids: nid:1,2 and cid:1,2
There is no sort: term; use the tool's sort argument. is:due ignores daily limits.`,

  cloze: String.raw`# Cloze deletions
They work only in the cloze field of a cloze note type (stock: Cloze, field Text; remarks go in Back Extra).
- {{c1::Paris}} is the capital of {{c2::France}} makes two cards, one for each number
- The same number twice hides both places on one card
- {{c1::Paris::city}} shows the hint [city]
- Put an answer that holds :: in backticks, as in {{c1::${'`a::b`'}::hint}}. Inside code, :: never starts a hint
- Braces in an answer are fine. With format html, write } as &#125; (in maths: } }) and : as &#58;
- Taking a number out later leaves an empty card, which Tools > Empty Cards in Anki removes`,

  templates: String.raw`# Card templates
A note type has fields, one template (Front and Back, in HTML) for each card, and CSS for all of them.
- {{Field}} shows a field; the name is case-sensitive. {{FrontSide}} repeats the question on the back
- <hr id=answer> marks where the answer begins
- {{#Field}}…{{/Field}} shows only if the field is filled, and {{^Field}}…{{/Field}} only if it is empty
- A card exists only if its front shows a filled field
- Filters: {{cloze:Text}}, {{type:Back}}, {{hint:Extra}}, {{text:Field}}, {{furigana:Field}}, {{tts en_US:Field}}
- Also there: {{Tags}}, {{Deck}}, {{Subdeck}}, {{Card}}, {{Type}}
- In CSS, .card is the whole card and .nightMode marks the dark theme
Listening cards need no files: addCardTemplate with front {{tts es_ES:Front}}, back {{FrontSide}}<hr id=answer>{{Front}}<br>{{Back}}, and onlyFor "deck:Spanish" if other decks share the note type. The device needs a voice for that language, and desktop Linux has none built in. A cloze type has one template: put {{tts en_US:cloze:Text}} in it instead.
Adding, removing or moving a field or a template forces a one-way sync.`,

  formats: String.raw`# Field text
Anki stores HTML. format says what you send:
- auto (the default): keeps HTML, converts Markdown, $x$ and $$x$$, and keeps lines and indentation. What could be plain text (2*3, $5, List<T>, "+ charge") shows as typed. An edit converts only what it adds to the field
- html: stored as it is. Maths is \(x\) or \[x\], a picture <img src="a.png">, a sound [sound:a.mp3]
- markdown: as auto, with backslash escapes and any > quotation; an edit converts the whole field. text: shown exactly as typed
# Files for importNotes
- CSV, TSV or .xlsx: columns are the fields in order, or are named in a header or in columns (also tags, deck, notetype, guid, skip)
- Markdown: "Q:" and "A:" lines, "front :: back" lines, lines with clozes, tables, or else headings with their text
- JSON: a list of {fields, tags, deck, noteType}, of {Front, Back}, or of lists
onDuplicate is skip by default. update finds a row's note by guid, or else by deck, note type and first field`,
};

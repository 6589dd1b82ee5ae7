import fc from 'fast-check';
import { clozeNumbers, hasUnclosedDeletion, withoutClozeSigns } from '@/text/cloze';
import { withGaps } from '@/text/render-template';
import { uniqueName } from '../support/anki';
import { onEachBackend } from '../support/backends';
import { linesSeen } from '../support/reader';

const r = String.raw;
const cloze = { deckName: 'Default', modelName: 'Cloze' };
const seed = Number(process.env.ANKI_TEST_SEED ?? 7);
const some = <T>(item: fc.Arbitrary<T>, minLength: number, maxLength: number) =>
  fc.array(item, { minLength, maxLength, size: 'max' });
const filled = (form: string, text: string) => form.replace('@', () => text);
const textOf = (html: string) => linesSeen(html).join('\n').trimEnd();
const withoutSpaces = (text: string) => text.replace(/\s/g, '');

onEachBackend((t) => {
  /** The first card of each note, as Anki renders it. */
  async function rendered(noteIds: number[]): Promise<{ front: string; back: string }[]> {
    const notes = await t.anki.do('notesInfo', { notes: noteIds });
    const cards = await t.anki.do('cardsInfo', { cards: notes.map((note) => note.cards[0]) });
    return cards.map(({ question, answer }) => ({ front: textOf(question), back: textOf(answer) }));
  }

  async function added(texts: string[], format?: string) {
    const notes = texts.map((Text) => ({ fields: { Text } }));
    const result = await t.client.call('addNotes', {
      ...cloze,
      notes,
      format,
      allowDuplicate: true,
    });
    expect(result.results.filter(({ error }) => error)).toEqual([]);
    return rendered(result.noteIds ?? result.results.map(({ noteId }) => noteId));
  }

  it.each([
    ['```rust\nlet m = {{c1::HashMap::new()}};\n```', 'let m = [...];', 'let m = HashMap::new();'],
    ['{{c1::{1, 3}}}', '[...]', '{1, 3}'],
    ['{{c1::std::sort}} sorts', '[...] sorts', 'std::sort sorts'],
    ['{{c1::a[::-1]::slice}}', '[slice]', 'a[::-1]'],
    ['{{c1::{{ name }}}} in Jinja', '[...] in Jinja', '{{ name }} in Jinja'],
    ['{{c1::`a::b`::path}}', '[path]', 'a::b'],
    ['`{{c1::if (a) {}} b }`', '[...] b }', 'if (a) { b }'],
    ['`f({ a: {{c1::{"b": {}}}} })`', 'f({ a: [...] })', 'f({ a: {"b": {}} })'],
    [r`$y = {{c1::e^{x^{2}}}}$`, r`\(y = [...]\)`, r`\(y = e^{x^{2} } \)`],
    ['{{c1::String::valueOf}}', '[...]', 'String::valueOf'],
    ['{{c1::System.out::println}}', '[...]', 'System.out::println'],
    ['{{c1::id :: a -> a}}', '[...]', 'id :: a -> a'],
    ['{{c1::fe80::1}}, {{c1::2001:db8::/32::prefix}}', '[...], [prefix]', 'fe80::1, 2001:db8::/32'],
    ['{{c1::<br>}} ends a line', '[...] ends a line', '<br> ends a line'],
    ['{{c1::<b>}}bold{{c1::</b>::end}}', '[...]bold[end]', '<b>bold</b>'],
    ['{{c1::Paris::city}}', '[city]', 'Paris'],
  ])('%j asks %j and answers %j', async (Text, front, back) => {
    const { noteId } = await t.anki.add('Default', { Text: '{{c1::old}}' }, 'Cloze');
    await t.client.call('updateNotes', { notes: [{ id: noteId, fields: { Text } }] });

    expect(await added([Text])).toEqual([{ front, back }]);
    expect(await rendered([noteId])).toEqual([{ front, back }]);
  });

  describe('no generated cloze leaks in Anki', () => {
    const { braced } = fc.letrec<{ braced: string }>((tie) => ({
      braced: some(
        fc.oneof(
          { maxDepth: 3 },
          fc.constantFrom('x', '1', 'x, y', 'k: v'),
          tie('braced').map((inner) => `{${inner}}`),
        ),
        1,
        2,
      ).map((parts) => parts.join('')),
    }));
    const path = fc.constantFrom('Vec::new()', 'std::cout', 'a[::2]', 'x::y::z', '::after');
    const code = fc.oneof(
      some(
        fc.oneof(braced, path, fc.constantFrom('a::b', ' :: ', '<T>', '*', '$', ' && ')),
        1,
        3,
      ).map((parts) => `f ${parts.join('')}`),
      braced,
    );
    const maths = braced.map((inner) => `\\sqrt{${inner}}`);
    /** The answer and what is around the cloze, as typed and as seen. */
    const form = (answers: fc.Arbitrary<string>, inner: string[], outer: string[]) =>
      fc.record({ answer: answers, inner: fc.constant(inner), outer: fc.constant(outer) });
    const [bare, inMaths] = [
      ['@', '@'],
      ['$@$', r`\(@\)`],
    ];
    const plain = [form(fc.oneof(braced, path), bare, bare), form(braced, bare, ['{@}', '{@}'])];
    const marked = [
      ...['`@`', '```\n@\n```'].flatMap((signs) => [
        form(code, [signs, '@'], bare),
        form(code, bare, [signs, '@']),
      ]),
      form(maths, inMaths, bare),
      form(maths, bare, [r`$\log @$`, r`\(\log @\)`]),
      form(braced, ['**a @**', 'a @'], ['* one\n* @', '• one • @']),
      form(braced, ['a\n  @', 'a @'], bare),
    ];

    it.each([
      ['auto', [...plain, ...marked]],
      ['markdown', [...plain, ...marked]],
      ['text', plain],
    ])('with format %s', async (format, forms) => {
      const samples = fc.sample(fc.oneof(...forms), { seed, numRuns: 150 });
      const whole = (text: string) => `before\n${text}\nafter`;
      const typed = samples.map(({ answer, inner, outer }) =>
        whole(filled(outer[0]!, `{{c1::${filled(inner[0]!, answer)}}}`)),
      );

      const cards = await added(typed, format);

      samples.forEach(({ answer, inner, outer }, at) => {
        const meant = ['[...]', filled(inner[1]!, answer)].map((gap) =>
          whole(filled(outer[1]!, gap)),
        );
        const seen = [cards[at]!.front, cards[at]!.back];
        expect([typed[at], ...seen.map(withoutSpaces)]).toEqual([
          typed[at],
          ...meant.map(withoutSpaces),
        ]);
      });
    });
  });

  it('the cloze parser reads any field as Anki does', async () => {
    const signs = ['{{c1::', '{{c2::', '{{c', '}}', '}}', '}', '{', '::', ':', 'a', 'b'];
    const fields = fc
      .sample(some(fc.constantFrom(...signs), 0, 10), { seed, numRuns: 200 })
      .map((parts) => `{{c1::z}}${parts.join('')}`)
      // Anki 24.11 nests no deeper.
      .filter((field) => field.split(/\{\{c\d::/).length <= 5 && !hasUnclosedDeletion(field));
    const notes = await t.anki.addAll(
      'Default',
      fields.map((Text) => ({ Text })),
      'Cloze',
    );

    const cards = await rendered(notes.map(({ noteId }) => noteId));

    const seen = cards.map(({ front, back }, at) => ({
      cards: notes[at]!.cards.length,
      front: front.replace(/\[[^\]]*\]/g, ''),
      back,
    }));
    expect(seen).toEqual(
      fields.map((field) => ({
        cards: clozeNumbers(field).size,
        front: withGaps(field, 1).replace(/\[[^\]]*\]/g, ''),
        back: withoutClozeSigns(field),
      })),
    );
  });

  it.each([
    '{{c2:1453}}',
    '{{C2::1453}}',
    '{{ c2::1453}}',
    '{{c2 ::1453}}',
    '{{c2;;1453}}',
    '{{c2：：1453}}',
    '{{с2::1453}}',
    '{{c::1453}}',
    '{{2::1453}}',
    '{{c0::1453}}',
    '{{c1,c2::1453}}',
    '{{<b>c2</b>::1453}}',
    '{{c2 1453}}',
    '{c2::1453}}',
    'c2::1453}}',
    '[[c2::1453]]',
  ])('%j beside a sound cloze is refused, in a new note and in an edit', async (slip) => {
    const sound = '{{c1::Constantinople}} fell in';
    const { noteId: id } = await t.anki.add('Default', { Text: sound }, 'Cloze');
    const fields = { Text: `${sound} ${slip}` };

    const adding = await t.refuses('addNote', { ...cloze, fields });
    const editing = await t.refuses('updateNoteFields', { note: { id, fields } });

    expect(adding.error).toContain('is not a cloze that Anki reads');
    expect(editing.error).toBe(adding.error);
  });

  it('an import that updates a note stores a newer cloze only if Anki reads it', async () => {
    const modelName = uniqueName('Keyed');
    const cardTemplates = [{ Front: '{{cloze:Text}}', Back: '{{cloze:Text}}' }];
    await t.anki.do('createModel', {
      modelName,
      inOrderFields: ['Key', 'Text'],
      cardTemplates,
      isCloze: true,
    });
    const [old, Text] = ['{{c1::x}}', '{{c1,2::x}} {{c3::y}}'];
    const [note, sample] = await t.anki.addAll(
      'Default',
      [
        { Key: 'a', Text: old },
        { Key: 'b', Text },
      ],
      modelName,
    );
    const content = JSON.stringify([{ Key: 'a', Text }]);

    const { data } = await t.client.raw('importNotes', {
      ...cloze,
      modelName,
      content,
      onDuplicate: 'update',
    });

    const isRead = sample!.cards.length === 3;
    expect((await t.anki.note(note!.noteId)).fields.Text).toBe(isRead ? Text : old);
    expect(JSON.stringify(data).includes('several numbers')).toBe(!isRead);
  });

  it('a note that has a slip already stays editable', async () => {
    const { noteId: id } = await t.anki.add('Default', { Text: '{{c1::a}} {{c2:b}} c' }, 'Cloze');

    await t.client.call('updateNoteFields', {
      note: { id, fields: { Text: '{{c1::a}} {{c2:b}} d' } },
    });

    expect((await t.anki.note(id)).fields.Text).toBe('{{c1::a}} {{c2:b}} d');
  });

  it.each([
    ['{{c1,2::x}} {{c3::y}}', 3, 'several numbers'],
    ['{{c1::a {{c2::b {{c3::c {{c4::d}}}}}}}}', 4, 'nested 4 deep'],
  ])(
    '%j makes its %d cards, or is refused by an Anki that is too old',
    async (Text, count, cause) => {
      const isRead = (await t.anki.add('Default', { Text }, 'Cloze')).cards.length === count;
      const [edited, replaced] = await t.anki.addAll(
        'Default',
        [{ Text: '{{c1::e}}' }, { Text: '{{c1::r}}' }],
        'Cloze',
      );
      const calls = [
        ['addNote', { ...cloze, fields: { Text }, allowDuplicate: true, format: 'html' }],
        ['updateNoteFields', { note: { id: edited!.noteId, fields: { Text } } }],
        [
          'replaceInNotes',
          { notes: [replaced!.noteId], find: '{{c1::r}}', replace: Text, inHtml: true },
        ],
      ] as const;

      for (const [tool, input] of calls) {
        if (isRead) await t.client.call(tool, input);
        else expect((await t.refuses(tool, input)).error).toContain(cause);
      }

      if (isRead) expect(await t.anki.cardIds('deck:*')).toHaveLength(4 * count);
    },
  );
});

import { onEachBackend } from '../support/backends';

const basic = { deckName: 'Spanish', modelName: 'Basic' };
const fronts = (...texts: string[]) => texts.map((Front) => ({ fields: { Front, Back: 'x' } }));
const statuses = (result) => result.results.map(({ status }) => status);

onEachBackend((t) => {
  beforeEach(() => t.anki.do('createDeck', { deck: 'Spanish' }));

  describe('addNote', () => {
    it('puts the note in the named deck, whatever the letter case of the names', async () => {
      const result = await t.client.call('addNote', {
        deckName: 'spanish',
        modelName: 'basic (AND reversed card)',
        fields: { front: 'el río', BACK: 'the <b>river</b> 🌊' },
        tags: ['nouns'],
      });

      expect(result).toMatchObject({ deckName: 'Spanish', modelName: 'Basic (and reversed card)' });
      expect(await t.anki.note(result.noteId)).toMatchObject({
        fields: { Front: 'el río', Back: 'the <b>river</b> 🌊' },
        tags: ['nouns'],
        cards: result.cardIds,
      });
      expect(await t.anki.do('getDecks', { cards: result.cardIds })).toEqual({
        Spanish: result.cardIds,
      });
    });

    it.each([
      ['a misspelt field', 'Basic', { Front: 'a', Bakc: 'b' }, /no field "Bakc".*Front, Back/],
      [
        'Back on a Cloze note',
        'Cloze',
        { Text: '{{c1::a}}', Back: 'b' },
        /no field "Back".*Text, Back Extra/,
      ],
      ['a Cloze note with no deletion', 'Cloze', { Text: 'plain' }, /needs a cloze deletion/],
      ['an unclosed deletion', 'Cloze', { Text: '{{c1::a' }, /never closed/],
      ['an unclosed second deletion', 'Cloze', { Text: '{{c1::a}} {{c2::b} c' }, /never closed/],
      [
        'a deletion in the wrong field',
        'Cloze',
        { Text: 'a', 'Back Extra': '{{c1::b}}' },
        /Put it in: Text/,
      ],
      ['a deletion in a Basic note', 'Basic', { Front: '{{c1::a}}' }, /Use a cloze note type/],
      [
        'an empty first field',
        'Basic',
        { Front: '<div>&nbsp;<br></div>', Back: 'b' },
        /"Front", is empty/,
      ],
      ['one field twice', 'Basic', { Front: 'a', front: 'b' }, /given twice/],
      ['LaTeX that JSON has mangled', 'Basic', { Front: '\frac{1}{2}' }, /double the backslash/],
    ])('refuses %s with the real reason', async (_, modelName, fields, reason) => {
      const { code, error, hint } = await t.refuses('addNote', { ...basic, modelName, fields });

      expect(code).toBe('invalidInput');
      expect(`${error} ${hint}`).toMatch(reason);
    });

    it('refuses a note whose every card would be blank', async () => {
      const modelName = await t.anki.addNoteType(['Id', 'Word'], '{{Word}}', '{{Id}}');

      const { hint } = await t.refuses('addNote', { ...basic, modelName, fields: { Id: '1' } });

      expect(hint).toContain('Word');
    });

    it.each(['Chemistry', 'Spanish::Lecture 4', 'Spanish::Nouns'])(
      'makes the new deck %s, and says so',
      async (deckName) => {
        await t.anki.do('createDeck', { deck: 'Spanish::Lecture 3' });
        const batch = { ...basic, deckName, notes: [{ fields: { Front: 'a' } }] };
        await t.refuses('addNotes', { ...batch, createDeck: false });

        const { warnings } = await t.doesAndUndoes('addNotes', batch);

        expect(warnings).toEqual([`This makes 1 new deck: ${deckName}.`]);
        expect(await t.anki.noteIds(`"deck:${deckName}"`)).toHaveLength(1);
      },
    );

    it.each(['Verbs', 'Verbs::Past', 'Spanish/Verbs', 'Spanish::Verb', 'Spansh::Nouns', 'Spánish'])(
      'takes the deck %s for a slip',
      async (deckName) => {
        await t.anki.do('createDeck', { deck: 'Spanish::Verbs' });

        const { hint } = await t.refuses('addNote', { ...basic, deckName, fields: { Front: 'a' } });

        expect(hint).toMatch(/Spanish.*createDeck/);
      },
    );

    it('makes a deck that looks like a slip only when asked, and only for a note that is added', async () => {
      const note = { ...basic, deckName: 'Spansih', fields: { Front: 'a' } };

      expect(await t.refuses('addNote', note)).toMatchObject({
        code: 'notFound',
        hint: expect.stringContaining('"Spanish"'),
      });
      await t.refuses('addNote', { ...note, createDeck: true, fields: { Nope: 'a' } });
      const { cardIds } = await t.client.call('addNote', {
        ...note,
        createDeck: true,
      });

      expect((await t.anki.card(cardIds[0])).deckName).toBe('Spansih');
    });

    it.each([
      'hola',
      'say "hi" \\ (now) a:b *_',
      '<img src="a b.png">',
      'cafe\u0301',
      'a\nb\tc',
      '日\u3000本',
      'R&D\nx',
      'a &lt;\nb',
      'x\\',
      '-or',
    ])('names the note that %j repeats', async (Front) => {
      const { noteId } = await t.anki.add('Other', Front);

      const failure = await t.refuses('addNote', {
        ...basic,
        fields: { Front: `<b>${Front}</b>` },
        format: 'html',
      });
      await t.refuses('addNote', { ...basic, fields: { Front }, format: 'html' });

      expect(failure).toMatchObject({
        code: 'duplicate',
        error: expect.stringContaining(`${noteId}`),
      });
    });

    it.each([
      [{ allowDuplicate: true }, true],
      [{ duplicateScope: 'deck' }, true],
      [{ duplicateScope: 'deck', duplicateScopeOptions: { checkChildren: true } }, false],
      [{ duplicateScope: 'deck', duplicateScopeOptions: { deckName: 'spanish::sub' } }, false],
      [{ modelName: 'Basic (and reversed card)' }, true],
      [
        { modelName: 'Basic (and reversed card)', duplicateScopeOptions: { checkAllModels: true } },
        false,
      ],
    ])('with %j, adds a twin of a note in a subdeck: %s', async (options, added) => {
      await t.anki.add('Spanish::Sub', 'twin');

      const { data } = await t.client.raw('addNote', {
        ...basic,
        fields: { Front: 'twin' },
        ...options,
      });

      expect(data.code).toBe(added ? undefined : 'duplicate');
      expect(await t.anki.noteIds()).toHaveLength(added ? 2 : 1);
    });

    it('knows a duplicate that holds a no-break space', async () => {
      await t.anki.add('Other', 'où\u00a0?');

      await t.refuses('addNote', { ...basic, fields: { Front: 'où\u00a0?' } });
    });

    it('adds a note once when it is sent twice at once', async () => {
      const note = { ...basic, fields: { Front: 'once' } };

      const results = await Promise.all([
        t.client.raw('addNote', note),
        t.client.raw('addNote', note),
      ]);

      expect(results.map(({ data }) => data.code).sort()).toEqual(['duplicate', undefined]);
      expect(await t.anki.noteIds()).toHaveLength(1);
    });
  });

  describe('addNotes', () => {
    it('adds two of three, and names the note that the other repeats', async () => {
      const existing = await t.anki.add('Spanish', 'dos');
      const notes = [...fronts('uno', 'dos'), { fields: { Front: 'tres', Back: '' } }];

      const result = await t.client.call('addNotes', { ...basic, notes });

      expect(result).toMatchObject({
        success: true,
        totalRequested: 3,
        created: 2,
        skipped: 1,
        failed: 0,
      });
      expect(result.results[1]).toEqual({
        index: 1,
        status: 'skipped',
        reason: 'duplicate',
        duplicateOf: existing.noteId,
      });
      expect((await t.anki.note(result.results[2].noteId)).fields).toEqual({
        Front: 'tres',
        Back: '',
      });
      expect(await t.anki.noteIds('deck:Spanish')).toHaveLength(3);
    });

    it('sees a duplicate within the batch', async () => {
      const { results } = await t.client.call('addNotes', {
        ...basic,
        notes: fronts('a & b', '<i>a &amp; b</i>'),
      });

      expect(results[1]).toMatchObject({ status: 'skipped', duplicateOf: results[0].noteId });
      expect(await t.anki.noteIds()).toEqual([results[0].noteId]);
    });

    it('lets a bad note fail alone, and takes a deck and type for each', async () => {
      await t.anki.do('createDeck', { deck: 'Science' });
      const notes = [
        { fields: { Front: 'a', Bakc: 'b' } },
        {
          fields: { Text: '{{c1::a}} {{c2::b}}' },
          modelName: 'Cloze',
          deckName: 'Science',
          tags: ['own'],
        },
        { fields: { Front: 'c' }, deckName: 'Sceince' },
        { fields: { Front: 'd' }, modelName: 'Nothing' },
      ];

      const result = await t.client.call('addNotes', { ...basic, tags: ['shared'], notes });

      expect(result).toMatchObject({ success: true, created: 1, failed: 3 });
      expect(statuses(result)).toEqual(['failed', 'created', 'failed', 'failed']);
      expect(result.results[0].error).toContain('Front, Back');
      expect(await t.anki.noteIds()).toEqual(
        await t.anki.noteIds('deck:Science tag:own tag:shared'),
      );
    });

    it('lists only the exceptions of a large batch', async () => {
      const notes = fronts(...Array.from({ length: 150 }, (_, i) => `word ${i}`), 'word 7');

      const result = await t.client.call('addNotes', { ...basic, notes });

      expect(result.results).toMatchObject([{ index: 150, status: 'skipped' }]);
      expect(result.noteIds.toSorted()).toEqual(await t.anki.noteIds('deck:Spanish'));
      expect(result.created).toBe(150);
    });

    it('stays within the size of a result when a thousand notes fail', async () => {
      const notes = Array.from({ length: 1000 }, () => ({ fields: { Nope: 'a' } }));

      expect(await t.client.call('addNotes', { ...basic, notes })).toMatchObject({
        failed: 1000,
        hasMore: true,
      });
      expect(
        (await t.refuses('addNotes', { ...basic, notes: [...notes, notes[0]] })).error,
      ).toContain('1000');
    });

    it('names a failure that comes after more duplicates than a result holds', async () => {
      const notes = [...fronts(...Array(600).fill('a')), { fields: { Nope: 'a' } }];

      const { results } = await t.client.call('addNotes', { ...basic, notes });

      expect(results[0]).toMatchObject({ index: 600, error: expect.stringContaining('Nope') });
    });

    it('refuses a cloze number that Anki cannot ask', async () => {
      const note = { ...basic, modelName: 'Cloze', fields: { Text: '{{c600::x}}' } };

      expect((await t.refuses('addNote', note)).error).toContain('500');
    });

    it('changes nothing in a dry run', async () => {
      const before = await t.anki.snapshot();
      const request = { ...basic, deckName: 'New', createDeck: true, dryRun: true };

      const many = await t.client.call('addNotes', { ...request, notes: fronts('a', 'a', '') });
      const one = await t.client.call('addNote', { ...request, fields: { Front: 'a' } });

      expect(statuses(many)).toEqual(['created', 'skipped', 'failed']);
      expect(one).toMatchObject({ dryRun: true, noteId: null });
      expect(await t.anki.snapshot()).toEqual(before);
    });
  });

  describe('tags', () => {
    it.each([
      ['addNote', { fields: { Front: 'a' }, tags: ['organic chemistry'] }],
      ['addNotes', { notes: fronts('a'), tags: ['organic chemistry'] }],
      ['addNotes', { notes: [{ fields: { Front: 'a' }, tags: ['organic\u3000chemistry'] }] }],
    ])('%s joins a tag that has a space, and says so', async (tool, args) => {
      const { warnings } = await t.client.call(tool, { ...basic, ...args });

      const [noteId] = await t.anki.noteIds();
      expect((await t.anki.note(noteId!)).tags).toEqual(['organic_chemistry']);
      expect(warnings).toEqual([expect.stringContaining('organic_chemistry')]);
    });

    it('splits one string at its spaces', async () => {
      const { noteId, warnings } = await t.client.call('addNote', {
        ...basic,
        fields: { Front: 'a' },
        tags: 'xy z',
      });

      expect((await t.anki.note(noteId)).tags).toEqual(['xy', 'z']);
      expect(warnings).toBeUndefined();
    });
  });
});

import { uniqueName } from '../support/anki';
import { onEachBackend } from '../support/backends';

const BLANK = /front of this card is blank|No cloze .* found/i;

onEachBackend((t) => {
  const addType = async (fronts: string[], back = '{{FrontSide}}<hr id=answer>{{Meaning}}') => {
    const modelName = uniqueName('Vocab');
    await t.anki.do('createModel', {
      modelName,
      inOrderFields: ['Word', 'Meaning', 'Audio'],
      cardTemplates: fronts.map((Front, at) => ({ Name: `Card ${at + 1}`, Front, Back: back })),
      isCloze: fronts[0]!.includes('cloze:'),
    });
    return modelName;
  };
  const addWords = (modelName: string) =>
    t.anki.addAll(
      'Deck',
      [
        { Word: 'uno', Meaning: 'one', Audio: '<br>' },
        { Word: 'dos', Meaning: 'two' },
        { Word: 'tres', Meaning: 'three', Audio: 'tress' },
      ],
      modelName,
    );
  /** As Anki itself renders them. */
  const inAnki = async () => {
    const cards = await t.anki.do('cardsInfo', { cards: await t.anki.cardIds('deck:*') });
    return {
      all: cards.length,
      blank: cards.filter(({ question }) => BLANK.test(question)).length,
    };
  };

  describe('a template edit', () => {
    it.each([
      ['Say {{Audio}}', 2],
      ['{{#Audio}}{{Word}}{{/Audio}}', 2],
      ['{{^Audio}}{{Word}}{{/Audio}}', 1],
    ])('to %s is refused until it is confirmed', async (Front, cardsEmptied) => {
      const modelName = await addType(['{{Word}}']);
      await addWords(modelName);
      const request = { modelName, templates: { 'Card 1': { Front } } };

      expect(await t.refuses('updateModelTemplates', request)).toMatchObject({
        code: 'confirmationRequired',
        error: expect.stringContaining(`${cardsEmptied} card`),
      });
      expect(
        await t.client.call('updateModelTemplates', { ...request, dryRun: true }),
      ).toMatchObject({
        cardsEmptied,
        warnings: [expect.stringContaining('will be refused')],
      });
      await t.previewsAndDoes('updateModelTemplates', { ...request, confirmEmptyCards: true });
      expect(await inAnki()).toEqual({ all: 3, blank: cardsEmptied });
    });

    it('that takes the answer off the back is refused too', async () => {
      const modelName = await addType(['{{Word}}']);
      await addWords(modelName);

      const { error } = await t.refuses('updateModelTemplates', {
        modelName,
        find: 'Meaning',
        replace: 'Audio',
      });

      expect(error).toContain('2 cards with no answer');
    });

    it('that points a cloze type at another field is refused', async () => {
      const modelName = await addType(['{{cloze:Word}}'], '{{cloze:Word}}');
      await t.anki.add('Deck', { Word: '{{c1::a}} {{c2::b}}', Meaning: 'text' }, modelName);

      const { error } = await t.refuses('updateModelTemplates', {
        modelName,
        find: 'Word',
        replace: 'Meaning',
      });

      expect(error).toContain('2 cards with a blank front');
    });

    it('that makes cards counts and shows them in its dry run', async () => {
      const modelName = await addType(['{{Word}}', '{{Audio}}']);
      await addWords(modelName);
      const templates = { 'Card 2': { Front: 'Say <b>{{Meaning}}</b>', Back: '{{Word}}' } };

      const result = await t.previewsAndDoes('updateModelTemplates', { modelName, templates });

      expect(result).toMatchObject({ cardsAdded: 2, cardsEmptied: 0 });
      expect(result.samples[0]).toEqual({ front: 'Say one', back: 'uno' });
      expect(await inAnki()).toEqual({ all: 6, blank: 0 });
    });
  });

  describe('removeModelField', () => {
    it.each([
      [['{{Word}} {{Audio}}'], 'Word', { cardsEmptied: 2, cardsAdded: 0 }, 3],
      [['{{Word}}'], 'Meaning', { answersEmptied: 3, cardsEmptied: 0 }, 3],
      [
        ['{{Word}}', '{{#Audio}}{{Meaning}}{{/Audio}}'],
        'Audio',
        { cardsAdded: 2, cardsEmptied: 0 },
        6,
      ],
      [['{{Word}}', 'Hear {{Audio}}'], 'Audio', { cardsAdded: 2, cardsEmptied: 0 }, 6],
    ])('with the fronts %j counts what losing %s does', async (fronts, fieldName, effects, all) => {
      const modelName = await addType(fronts);
      await addWords(modelName);

      expect(
        await t.previewsAndDoes('removeModelField', {
          modelName,
          fieldName,
          confirmDeletion: true,
        }),
      ).toMatchObject(effects);
      expect(await inAnki()).toEqual({ all, blank: effects.cardsEmptied });
    });

    it('names the blank cards when it asks', async () => {
      const modelName = await addType(['{{Word}} {{Audio}}']);
      await addWords(modelName);

      const { error } = await t.refuses('removeModelField', { modelName, fieldName: 'Word' });

      expect(error).toContain('2 cards with a blank front');
    });

    it('fails in a dry run where Anki would refuse', async () => {
      const modelName = await addType(['{{Word}}', '{{Meaning}}']);

      const { error } = await t.refuses('removeModelField', {
        modelName,
        fieldName: 'Meaning',
        dryRun: true,
      });

      expect(error).toContain('"Card 2"');
      await expect(
        t.anki.do('modelFieldRemove', { modelName, fieldName: 'Meaning' }),
      ).rejects.toThrow();
    });
  });

  describe('an edit that blanks a card of a studied note', () => {
    const Text = '{{c1::Rome}} is in Italy';
    it.each([
      ['updateNoteFields', (id) => ({ note: { id, fields: { Text } } })],
      [
        'replaceInNotes',
        (id) => ({ notes: [id], find: '{{c2::Italy}}', replace: 'Italy', inHtml: true }),
      ],
    ])('is refused by %s until it is confirmed', async (tool, requestFor) => {
      const { noteId, cards } = await t.anki.add(
        'Deck',
        { Text: '{{c1::Rome}} is in {{c2::Italy}}' },
        'Cloze',
      );
      await t.anki.rate(cards[1]!, 4);

      expect(await t.refuses(tool, requestFor(noteId))).toMatchObject({
        code: 'confirmationRequired',
        error: expect.stringContaining('c2'),
      });
      await t.client.call(tool, { ...requestFor(noteId), confirmEmptyCards: true });
      expect((await t.anki.note(noteId)).fields.Text).toBe(Text);
    });

    it('fails alone in a batch, also where a condition hides the front', async () => {
      const [uno, dos] = await addWords(
        await addType(['{{Word}}', '{{^Audio}}{{Meaning}}{{/Audio}}']),
      );
      await t.anki.rate(uno!.cards[1]!, 4);
      const notes = [
        { id: uno!.noteId, fields: { Audio: 'oono' } },
        { id: dos!.noteId, fields: { Meaning: '2' } },
      ];

      expect(await t.previewsAndDoes('updateNotes', { notes })).toMatchObject({
        updated: 1,
        results: [{ index: 0, error: expect.stringContaining('"Card 2" blank') }],
      });
      expect((await inAnki()).blank).toBe(0);
    });
  });

  it.each([
    ['Basic (and reversed card)', { Front: 'H<sub>2</sub>O', Back: '**water**' }],
    ['Basic (optional reversed card)', { Front: 'a', Back: 'b' }],
    ['Basic (type in the answer)', { Front: 'a', Back: 'b' }],
    ['Cloze', { Text: '{{c1::a::hint}} and {{c2::b {{c3::c}}}}', 'Back Extra': 'more' }],
  ])(
    'a dry run of adding a %s note shows the fronts that Anki then gives',
    async (modelName, fields) => {
      const request = { deckName: 'Default', modelName, notes: [{ fields }] };

      const { samples, cardsAdded } = await t.client.call('addNotes', { ...request, dryRun: true });
      const result = await t.client.call('addNotes', request);

      const { cards } = await t.client.call('findCards', { deck: 'Default' });
      expect([cardsAdded, result.cardsAdded]).toEqual([cards.length, cards.length]);
      expect(samples.map(({ front }) => front.replaceAll('\n', ' / ')).sort()).toEqual(
        cards.map(({ front }) => front).sort(),
      );
    },
  );

  it.each([
    ['updateNoteFields', (id: number, Text: string) => ({ note: { id, fields: { Text } } })],
    ['updateNotes', (id: number, Text: string) => ({ notes: [{ id, fields: { Text } }] })],
    [
      'replaceInNotes',
      (id: number, replace: string) => ({
        notes: [id],
        find: '{{c1::a}} b',
        replace,
        inHtml: true,
      }),
    ],
  ])(
    '%s counts the cards that an edit makes, but not a blank one that it fills',
    async (tool, requestFor) => {
      const { noteId } = await t.anki.add('Deck', { Text: '{{c1::a}} {{c2::b}}' }, 'Cloze');
      await t.anki.do('updateNoteFields', {
        note: { id: noteId, fields: { Text: '{{c1::a}} b' } },
      });

      const result = await t.previewsAndDoes(
        tool,
        requestFor(noteId, '{{c1::a}} {{c2::b}} {{c3::c}}'),
      );

      expect([result.cardsAdded, (await t.anki.cardIds('deck:Deck')).length]).toEqual([1, 3]);
    },
  );

  it('refuses a note whose only front a condition hides', async () => {
    const modelName = await addType(['{{^Audio}}{{Word}}{{/Audio}}']);

    const { error } = await t.refuses('addNote', {
      deckName: 'Default',
      modelName,
      fields: { Word: 'a', Audio: 'b' },
    });

    expect(error).toContain('blank front');
  });

  it.each([
    ['repositionModelField', { fieldName: 'Audio', index: 0 }, '1 note.'],
    ['addModelField', { fieldName: 'Id', index: 0 }, '3 notes.'],
  ])('%s counts the notes that it leaves with no first field', async (tool, args, count) => {
    const modelName = await addType(['{{Word}}']);
    await addWords(modelName);

    const { warnings } = await t.previewsAndDoes(tool, { modelName, ...args });

    expect(warnings).toEqual([expect.stringContaining(count)]);
  });

  it('a dry run of createModel shows each card', async () => {
    const { samples } = await t.client.call('createModel', {
      modelName: uniqueName('Pair'),
      inOrderFields: ['A', 'B'],
      cardTemplates: [
        { Name: 'One', Front: '{{A}}?', Back: '{{FrontSide}}<hr id=answer>{{B}}' },
        { Name: 'Two', Front: '{{B}}', Back: '{{A}}' },
      ],
      dryRun: true,
    });

    expect(samples).toEqual([
      { front: '(A)?', back: '(B)' },
      { front: '(B)', back: '(A)' },
    ]);
  });
});

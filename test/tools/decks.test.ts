import { onEachBackend } from '../support/backends';

onEachBackend((t) => {
  describe('createDeck', () => {
    it('creates every level of a deep deck', async () => {
      const result = await t.client.call('createDeck', { deckName: 'A::B::C::D' });

      const ids = await t.anki.do('deckNamesAndIds');
      expect(result).toEqual({
        success: true,
        deckId: ids['A::B::C::D'],
        deckName: 'A::B::C::D',
        created: true,
      });
      expect(await t.anki.deckNames()).toEqual(['A', 'A::B', 'A::B::C', 'A::B::C::D', 'Default']);
    });

    it.each(['Café::Große', 'CAFÉ::GROSSE', 'cafe\u0301 :: große'])(
      'says that %s exists',
      async (deckName) => {
        const deckId = await t.anki.do('createDeck', { deck: 'Café::Große' });

        expect(await t.client.call('createDeck', { deckName })).toEqual({
          success: true,
          deckId,
          deckName: 'Café::Große',
          created: false,
          exists: true,
        });
        expect(await t.anki.deckNames()).toHaveLength(3);
      },
    );

    it('keeps Turkish ı and i apart, as Anki does', async () => {
      await t.anki.add('Sınır', 'border');

      expect(await t.client.call('createDeck', { deckName: 'Sinir' })).toMatchObject({
        created: true,
      });
      expect((await t.client.call('findCards', { deck: 'SINIR' })).count).toBe(0);
      expect((await t.client.call('findCards', { deck: 'sınır' })).count).toBe(1);
    });

    it("gives the name that Anki stored, with the parent's own spelling", async () => {
      await t.anki.do('createDeck', { deck: 'Spanish' });

      const { deckName } = await t.client.call('createDeck', { deckName: 'SPANISH:: Verbs ' });

      expect(deckName).toBe('Spanish::Verbs');
      expect(await t.anki.deckNames()).toContain(deckName);
    });

    it.each(['Foo:::', 'Foo::', '::Foo', 'A::::B', 'A:::B', 'A:: ::B', ' ', 'A\u001fB'])(
      'refuses %j',
      async (deckName) => {
        expect((await t.refuses('createDeck', { deckName })).code).toBe('invalidInput');
      },
    );
  });

  describe('listDecks', () => {
    it('lists each deck before its subdecks, in pages', async () => {
      for (const deck of ['b', 'A::z', 'A b', '10']) await t.anki.do('createDeck', { deck });

      const all = await t.client.call('listDecks');
      const page = await t.client.call('listDecks', { limit: 2, offset: 1 });

      expect(all.decks.map(({ name }) => name)).toEqual(['10', 'A', 'A::z', 'A b', 'b', 'Default']);
      expect(page).toEqual({
        success: true,
        decks: [{ name: 'A' }, { name: 'A::z' }],
        total: 6,
        hasMore: true,
        nextOffset: 3,
      });
    });

    it('counts each card once, with subdecks and under the daily limit', async () => {
      await t.anki.addAll(
        'Top::Sub',
        Array.from({ length: 25 }, (_, i) => `sub ${i}`),
      );
      const { cardId } = await t.anki.add('Top', 'due');
      await t.anki.do('setDueDate', { cards: [cardId], days: '0' });

      const { decks, summary } = await t.client.call('listDecks', { includeStats: true });

      expect(decks.map(({ stats }) => stats)).toMatchObject([
        { name: 'Default', total_cards: 0 },
        { name: 'Top', new_count: 20, review_count: 1, total_new: 25, total_cards: 26 },
        { name: 'Top::Sub', new_count: 20, review_count: 0, total_new: 25, total_cards: 25 },
      ]);
      expect(summary).toEqual({
        total_cards: 26,
        total_new: 25,
        total_reviews_due: 1,
        new_cards: 20,
        learning_cards: 0,
        review_cards: 1,
      });
    });
  });

  describe('note types', () => {
    it('lists them with their fields, and names the common ones', async () => {
      const result = await t.client.call('modelNames');

      expect(result.total).toBe((await t.anki.do('modelNames')).length);
      expect(result.fields.Cloze).toEqual(['Text', 'Back Extra']);
      expect(result.commonTypes).toEqual({
        basic: 'Basic',
        basicReversed: 'Basic (and reversed card)',
        cloze: 'Cloze',
      });
    });

    it('finds one in any letter case, and suggests one for a typo', async () => {
      expect(await t.client.call('modelFieldNames', { modelName: 'bAsIc' })).toEqual({
        success: true,
        modelName: 'Basic',
        fieldNames: ['Front', 'Back'],
        total: 2,
      });
      expect(await t.refuses('modelFieldNames', { modelName: 'Basik' })).toMatchObject({
        code: 'notFound',
        hint: expect.stringContaining('Did you mean "Basic"'),
      });
    });
  });
});

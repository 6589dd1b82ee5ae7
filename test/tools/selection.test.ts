import { onEachBackend } from '../support/backends';

const THREE_CARDS = (word: string) => ({ Text: `${word} {{c1::a}} {{c2::b}} {{c3::c}}` });

onEachBackend((t) => {
  /** A note whose id is also that of one of its cards. Anki takes both from the clock. */
  const noteThatIsACard = async () => {
    for (;;) {
      const note = await t.anki.add('Deck', THREE_CARDS('wanted'), 'Cloze');
      if (note.cards.includes(note.noteId)) return note;
      await t.anki.do('deleteNotes', { notes: [note.noteId] });
    }
  };

  it.each([
    ['suspend', {}, 'is:suspended'],
    ['buryCards', {}, 'is:buried'],
    ['flagCards', { flag: 'red' }, 'flag:1'],
    ['changeDeck', { deck: 'Default' }, 'deck:Default'],
    ['setDueDate', { days: '4' }, 'prop:due=4'],
    ['repositionCards', { start: 900_000 }, 'prop:pos=900000'],
  ])('%s takes notes for all their cards', async (tool, args, changed) => {
    const [wanted] = await t.anki.addAll('Deck', ['wanted', 'other'].map(THREE_CARDS), 'Cloze');

    await t.client.call(tool, { ...args, noteIds: [wanted!.noteId] });

    expect(await t.anki.cardIds(changed)).toEqual(wanted!.cards.toSorted());
  });

  it('unsuspends the notes that findNotes gave, and refuses the same ids as cards', async () => {
    const { cards } = await noteThatIsACard();
    await t.anki.do('suspend', { cards });
    const { noteIds } = await t.client.call('findNotes', { query: 'wanted' });

    expect((await t.refuses('unsuspend', { cards: noteIds })).hint).toContain('as notes');
    expect(await t.client.call('areSuspended', { notes: noteIds })).toMatchObject({
      suspendedCount: 3,
    });
    expect(await t.client.call('unsuspend', { notes: noteIds })).toMatchObject({ cardsChanged: 3 });
    expect(await t.anki.cardIds('is:suspended')).toEqual([]);
  });

  it.each([true, false])(
    'takes such an id as one card once findCards gave it (withText: %s)',
    async (withText) => {
      const { noteId } = await noteThatIsACard();
      await t.client.call('findNotes', { query: 'wanted' });
      await t.client.call('findCards', { query: 'wanted', withText });

      await t.client.call('suspend', { cards: [noteId] });

      expect(await t.anki.cardIds('is:suspended')).toEqual([noteId]);
    },
  );

  it('deletes nothing for a list of card ids, although one of them is a note too', async () => {
    const { cards } = await noteThatIsACard();

    const { hint } = await t.refuses('deleteNotes', { notes: cards, confirmDeletion: true });

    expect(hint).toContain('card id');
  });

  it('edits no note for card ids that findCards gave, although one of them is a note too', async () => {
    await noteThatIsACard();
    const { cards } = await t.client.call('findCards', { query: 'wanted' });

    const { error } = await t.refuses('updateNotes', {
      notes: cards.map(({ cardId }) => ({ id: cardId, addTags: ['a'] })),
    });

    expect(error).toContain('These are card ids');
  });

  it('refuses an unknown note, and two kinds of selection at once', async () => {
    const { noteId, cards } = await t.anki.add('Deck', 'a');

    expect((await t.refuses('suspend', { notes: [noteId, 123] })).code).toBe('notFound');
    expect((await t.refuses('suspend', { notes: [noteId], cards })).code).toBe('invalidInput');
  });
});

import { onEachBackend } from '../support/backends';

const many = <T>(length: number, make: (index: number) => T) =>
  Array.from({ length }, (_, index) => make(index));

onEachBackend((t) => {
  /** Follows nextOffset to the end, and gives the pages. */
  const pagesOf = async (tool: string, args: object) => {
    const pages = [await t.client.call(tool, args)];
    while (pages.at(-1).hasMore) {
      const offset = pages.at(-1).nextOffset;
      expect(offset).toBeGreaterThan(pages.at(-2)?.nextOffset ?? 0);
      pages.push(await t.client.call(tool, { ...args, offset }));
    }
    return pages;
  };

  it('skips no note or card when a page is cut to fit', async () => {
    const added = await t.anki.addAll(
      'Deck',
      many(498, (i) => `${i} ${'long '.repeat(20)}`),
    );

    const notes = await pagesOf('findNotes', { query: 'long', limit: 1000, fields: ['Front'] });
    const cards = await pagesOf('findCards', { query: 'long', limit: 1000 });

    expect(notes.flatMap((page) => page.notes.map(({ noteId }) => noteId))).toEqual(
      added.map(({ noteId }) => noteId),
    );
    expect(cards.flatMap((page) => page.cards.map(({ cardId }) => cardId))).toEqual(
      added.map(({ cardId }) => cardId),
    );
  });

  it('gives the next offset when the limit ends a page', async () => {
    await t.anki.add('Deck', 'a', 'Basic', ['a', 'b', 'c', 'd', 'e']);

    const pages = await pagesOf('getTags', { limit: 2 });

    expect(pages.map(({ tags }) => tags.join(''))).toEqual(['ab', 'cd', 'e']);
    expect(pages.at(-1).nextOffset).toBeUndefined();
  });

  it('says hasMore when a list within an item is cut', async () => {
    const tags = many(2000, (i) => `subject::topic${i}`);
    const { noteId } = await t.anki.add('Deck', 'a', 'Basic', tags);

    expect((await t.client.call('notesInfo', { notes: [noteId] })).hasMore).toBe(true);
  });

  it('lists every failure of a batch, or says that there are more', async () => {
    const edits = (count: number) => ({ notes: many(count, (i) => ({ id: i + 1, addTags: 'a' })) });

    expect((await t.client.call('updateNotes', edits(150))).results).toHaveLength(150);
    expect(await t.client.call('updateNotes', edits(900))).toMatchObject({
      failed: 900,
      hasMore: true,
    });
  });
});

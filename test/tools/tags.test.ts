import { onEachBackend } from '../support/backends';

onEachBackend((t) => {
  const tagged = async (...tags: string[]) => (await t.anki.add('Deck', 'a', 'Basic', tags)).noteId;
  const tagsOf = async (noteId: number) => (await t.anki.note(noteId)).tags.sort();

  it('lists tags by pattern, by deck and in pages', async () => {
    await tagged('bio::cell', 'Zoo', 'chem_1');
    await t.anki.add('Other::Child', 'b', 'Basic', ['chem-1', 'bio::gene']);
    const list = (args = {}) => t.client.call('getTags', args);

    expect(await list({ limit: 2, offset: 1 })).toEqual({
      success: true,
      tags: ['bio::gene', 'chem_1'],
      total: 5,
      hasMore: true,
      nextOffset: 3,
    });
    expect(await list({ pattern: 'M_' })).toMatchObject({ tags: ['chem_1'], filtered: true });
    expect((await list({ pattern: '*e' })).tags).toEqual(['bio::gene']);
    expect((await list({ deck: 'other' })).tags).toEqual(['bio::gene', 'chem-1']);
    expect((await t.refuses('getTags', { deck: 'Othre' })).hint).toContain('Other');
  });

  it('gives a tree in which a parent counts each note once', async () => {
    await tagged('Bio::ch10', 'Bio::ch2::cell', 'bio::CH2::gene', 'Bio-lab');
    await tagged('Bio', 'none::a_b');
    await t.anki.add('Other', 'b', 'Basic', ['Bio::ch2::cell']);
    await t.anki.do('deleteNotes', { notes: [await tagged('Bio::old')] });
    const list = async (args: object) => (await t.client.call('getTags', args)).tags;

    expect(await list({ withCounts: true, depth: 1 })).toEqual([
      { tag: 'Bio', notes: 3, children: 3 },
      { tag: 'Bio-lab', notes: 1 },
      { tag: 'none', notes: 1, children: 1 },
    ]);
    expect(await list({ withCounts: true, under: 'bio', depth: 1 })).toEqual([
      { tag: 'Bio', notes: 3, children: 3 },
      { tag: 'Bio::ch2', notes: 2, children: 2 },
      { tag: 'Bio::ch10', notes: 1 },
      { tag: 'Bio::old', notes: 0 },
    ]);
    for (const { tag, notes } of await list({ withCounts: true, under: 'Bio' }))
      expect([tag, notes]).toEqual([tag, (await t.anki.noteIds(`tag:${tag}`)).length]);
    expect(await list({ withCounts: true, under: 'none' })).toMatchObject([
      { notes: 1 },
      { notes: 1 },
    ]);
    expect(await list({ withCounts: true, under: 'none::a_b' })).toMatchObject([{ notes: 1 }]);
    expect(await list({ deck: 'Other', depth: 2 })).toEqual(['Bio', 'Bio::ch2']);
    expect(await list({ under: 'Bio', limit: 2, offset: 2 })).toEqual([
      'Bio::ch2::cell',
      expect.stringMatching(/^Bio::ch2::gene$/i),
    ]);
    expect((await t.refuses('getTags', { under: 'Boi' })).hint).toContain('Bio');
  });

  it('counts the notes that gained a tag, and keeps the spelling that Anki has', async () => {
    const [had, lacked] = [await tagged('Exam', 'new_one'), await tagged('kept')];

    const result = await t.previewsAndDoes('addTags', {
      query: 'deck:Deck',
      tags: ['exam', 'new one'],
    });

    expect(result).toMatchObject({
      notesAffected: 1,
      tagsAdded: ['Exam', 'new_one'],
      warnings: [expect.stringContaining('new_one')],
    });
    expect(await tagsOf(had)).toEqual(['Exam', 'new_one']);
    expect(await tagsOf(lacked)).toEqual(['Exam', 'kept', 'new_one']);
  });

  it('removes a tag with its children, and takes it literally', async () => {
    const notes = [await tagged('a_b', 'A_B::child', 'a-b', 'a_bc'), await tagged('other')];

    const result = await t.previewsAndDoes('removeTags', { notes, tags: 'A_b' });

    expect(result).toMatchObject({
      notesAffected: 1,
      tagsRemoved: [expect.stringMatching(/^a_b$/i), expect.stringMatching(/child/)],
    });
    expect(await tagsOf(notes[0]!)).toEqual(['a-b', 'a_bc']);
  });

  it('renames a tag on the 123 of 328 notes that have it', async () => {
    const texts = (count: number) => Array.from({ length: count }, (_, i) => `${i}`);
    await t.anki.addAll('Deck', texts(123), 'Basic', ['old']);
    await t.anki.addAll('Deck', texts(205), 'Basic', ['older']);

    const result = await t.client.call('replaceTags', {
      query: 'deck:Deck',
      tagToReplace: 'old',
      replaceWithTag: 'fresh',
    });

    expect(result).toEqual({
      success: true,
      notesAffected: 123,
      tagToReplace: 'old',
      replaceWithTag: 'fresh',
    });
    expect(await t.anki.noteIds('tag:fresh -tag:old')).toHaveLength(123);
    expect(await t.anki.noteIds('tag:older -tag:fresh')).toHaveLength(205);
  });

  it.each([
    [
      ['bio', 'bio::cell', 'biology'],
      'bio',
      'sci::life',
      ['biology', 'sci::life', 'sci::life::cell'],
    ],
    [['a', 'a::x'], 'a', 'a::b', ['a::b', 'a::b::x']],
    [['a', 'a::b'], 'a', 'a::b', ['a::b', 'a::b::b']],
    [['a::b', 'a::b::c', 'a::d'], 'a::b', 'a', ['a', 'a::c', 'a::d']],
    [['a', 'b'], 'a', 'b', ['b']],
  ])('in %j, renames %s to %s as a tree', async (before, tagToReplace, replaceWithTag, after) => {
    const [noteId, spared] = [await tagged(...before), await tagged(...before)];

    await t.previewsAndDoes('replaceTags', { notes: [noteId], tagToReplace, replaceWithTag });

    expect(await tagsOf(noteId)).toEqual(after);
    expect(await tagsOf(spared)).toEqual(before);
  });

  it('says why nothing was changed', async () => {
    await tagged('biology');

    const misspelt = await t.client.call('removeTags', { query: 'deck:*', tags: 'biolgy' });
    const noMatch = await t.client.call('addTags', { query: 'deck:Dekc', tags: 'a' });

    expect(misspelt).toMatchObject({
      notesAffected: 0,
      warnings: [expect.stringContaining('"biology"')],
    });
    expect(noMatch).toMatchObject({
      notesAffected: 0,
      warnings: [expect.stringContaining('"Deck"')],
    });
  });

  it('clears the tags that no note has', async () => {
    await t.anki.do('deleteNotes', { notes: [await tagged('gone', 'kept')] });
    await tagged('kept');

    expect(await t.previewsAndDoes('clearUnusedTags')).toMatchObject({
      removed: 1,
      tags: ['gone'],
    });
    expect(await t.anki.do('getTags')).toEqual(['kept']);
  });

  it.each([
    ['addTags', { tags: 'a', unknown: 123 }, 'notFound', '123'],
    ['removeTags', { tags: 'x', unknown: 123 }, 'notFound', '123'],
    ['addTags', { tags: ' ' }, 'invalidInput', 'No tag'],
    ['addTags', { tags: 'a::::b' }, 'invalidInput', 'empty level'],
    ['addTags', { tags: 'a', query: 'deck:*' }, 'invalidInput', 'either'],
    ['replaceTags', { tagToReplace: 'x', replaceWithTag: 'X' }, 'invalidInput', 'one tag'],
  ])('%s refuses %j whole', async (tool, { unknown, ...args }: any, code, reason) => {
    const notes = [await tagged('x'), unknown].filter(Boolean);

    expect(await t.refuses(tool, { notes, ...args })).toMatchObject({
      code,
      error: expect.stringContaining(reason),
    });
  });
});

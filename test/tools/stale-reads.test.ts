import { uniqueName } from '../support/anki';
import { onEachBackend, onEngine } from '../support/backends';
import { connect } from '../support/client';
import { interruptible } from '../support/meanwhile';

onEachBackend((t) => {
  const MINE = 'answer<br>my mnemonic';
  const userEdits = (id: number, fields: object = { Back: MINE }) =>
    t.anki.do('updateNoteFields', { note: { id, fields } });
  const edit = (id: number, Back: string, more = {}) => ({
    note: { id, fields: { Back } },
    ...more,
  });
  const back = async (id: number) => (await t.anki.note(id)).fields.Back;

  it('an edit built on an old read fails with the new text, and works once that is seen', async () => {
    const [a, b] = await t.anki.addAll('Deck', ['a', 'b']);
    await t.client.call('notesInfo', { notes: [a.noteId, b.noteId] });
    await userEdits(a.noteId);
    const notes = [a, b].map(({ noteId: id }) => ({
      id,
      fields: { Back: 'answer!' },
      addTags: ['x'],
    }));

    expect(await t.client.call('updateNotes', { notes })).toMatchObject({
      updated: 1,
      results: [{ noteId: a.noteId, code: 'conflict', error: expect.stringContaining(MINE) }],
    });
    expect([await back(a.noteId), await t.anki.noteIds('tag:x')]).toEqual([MINE, [b.noteId]]);

    await t.client.call('updateNoteFields', edit(a.noteId, `${MINE}!`));
    expect(await back(a.noteId)).toBe(`${MINE}!`);
  });

  it.each([
    ['findNotes', () => ({ query: 'deck:*' })],
    ['findCards', () => ({ query: 'deck:*' })],
    ['present_card', ({ cardId }) => ({ card_id: cardId, show_answer: true })],
    ['updateNoteFields', ({ noteId }) => edit(noteId, 'first')],
  ])('the same holds for text that the client knows from %s', async (tool, request) => {
    const note = await t.anki.add('Deck', 'a');
    await t.client.call(tool, request(note));
    await userEdits(note.noteId);

    expect((await t.refuses('updateNoteFields', edit(note.noteId, 'new'))).code).toBe('conflict');
  });

  it('a dry run shows the conflict, and does not use it up', async () => {
    const note = { deckName: 'Default', modelName: 'Basic', fields: { Front: 'a', Back: 'b' } };
    const { noteId } = await t.client.call('addNote', note);
    await userEdits(noteId);

    for (const dryRun of [true, false])
      expect((await t.refuses('updateNoteFields', edit(noteId, 'new', { dryRun }))).code).toBe(
        'conflict',
      );
  });

  it('a long text has to be read again', async () => {
    const { noteId } = await t.anki.add('Deck', 'a');
    await t.client.call('notesInfo', { notes: [noteId] });
    await userEdits(noteId, { Back: 'long '.repeat(1000) });

    for (let attempt = 0; attempt < 2; attempt++)
      expect((await t.refuses('updateNoteFields', edit(noteId, 'new'))).hint).toContain(
        'Read it again',
      );
    await t.client.call('notesInfo', { notes: [noteId] });
    await t.client.call('updateNoteFields', edit(noteId, 'new'));
    expect(await back(noteId)).toBe('new');
  });

  it("another field's edit, and the client's own replacements and undos, are no conflict", async () => {
    const { noteId } = await t.anki.add('Deck', 'a');
    await t.client.call('notesInfo', { notes: [noteId] });
    await userEdits(noteId, { Front: 'mine' });

    await t.client.call('replaceInNotes', { notes: [noteId], find: 'answer', replace: 'reply' });
    await t.client.call('updateNoteFields', edit(noteId, 'one'));
    await t.client.call('undoChange');
    await t.client.call('updateNoteFields', edit(noteId, 'two'));

    expect((await t.anki.note(noteId)).fields).toEqual({ Front: 'mine', Back: 'two' });
  });

  it("another server's edit counts as somebody else's", async () => {
    const { noteId } = await t.anki.add('Deck', 'a');
    const other = await connect({ ANKI_CONNECT_URL: t.anki.url });
    await t.client.call('notesInfo', { notes: [noteId] });
    await other.call('updateNoteFields', edit(noteId, 'theirs'));

    expect((await t.refuses('updateNoteFields', edit(noteId, 'ours'))).error).toContain('theirs');
  });

  it('a deletion spares a note that was edited since the client saw it', async () => {
    const [a, b] = await t.anki.addAll('Deck', ['a', 'b']);
    await t.client.call('findNotes', { query: 'deck:*' });
    await userEdits(a.noteId);

    expect(
      await t.previewsAndDoes('deleteNotes', { query: 'deck:*', confirmDeletion: true }),
    ).toMatchObject({
      deletedNoteIds: [b.noteId],
      conflicts: [{ noteId: a.noteId, reason: expect.stringContaining(MINE) }],
    });
    expect(await t.anki.noteIds()).toEqual([a.noteId]);
  });

  it('a deletion of duplicates spares the one that the user has improved since', async () => {
    const [, { noteId }] = await t.anki.addAll('Deck', ['a', 'a']);
    await t.client.call('findDuplicates', { query: 'deck:*' });
    await userEdits(noteId);

    const failure = await t.refuses('deleteNotes', { notes: [noteId], confirmDeletion: true });
    expect(failure.error).toContain(MINE);
  });

  it('an edit that no result has quoted still stands in the way', async () => {
    const notes = await t.anki.addAll('Deck', ['a', 'b']);
    await t.client.call('findNotes', { query: 'deck:*' });
    for (const [index, { noteId }] of notes.entries())
      await userEdits(noteId, { Back: `mine ${index}` });
    const request = { notes: notes.map(({ noteId }) => noteId), confirmDeletion: true };

    expect((await t.refuses('deleteNotes', request)).error).not.toContain('mine 1');
    expect((await t.client.call('deleteNotes', request)).conflicts).toMatchObject([
      { reason: expect.stringContaining('mine 1') },
    ]);
    expect(await t.anki.noteIds()).toEqual([notes[1].noteId]);
  });

  it('a corrected file does not replace what the user has written since its import', async () => {
    const file = (answer: string) => ({
      ...{ content: `Front,Back\na,one\nb,${answer}`, type: 'csv' },
      ...{ deckName: 'Default', modelName: 'Basic', onDuplicate: 'update' },
    });
    await t.client.call('importNotes', file('tow'));
    const [a, b] = await t.anki.noteIds();
    await userEdits(a);

    const result = await t.client.call('importNotes', file('two'));

    expect([await back(a), await back(b)]).toEqual([MINE, 'two']);
    expect(JSON.stringify(result)).toContain(MINE);
    await t.client.call('importNotes', file('two'));
    expect(await back(a)).toBe('one');
  });

  it('the templates and CSS that a client wrote count as seen, side by side', async () => {
    const modelName = uniqueName('Type');
    const cardTemplates = [{ Name: 'Card 1', Front: '{{A}}', Back: 'back' }];
    await t.client.call('createModel', {
      ...{ modelName, cardTemplates },
      ...{ inOrderFields: ['A'], css: 'old' },
    });
    const sides = (given: object) => ({ templates: { 'Card 1': given } });
    const userWrites = (given: object) =>
      t.anki.do('updateModelTemplates', { model: { name: modelName, ...sides(given) } });
    const refusal = async (given: object) =>
      (await t.refuses('updateModelTemplates', { modelName, ...sides(given) })).error;
    await t.anki.do('updateModelStyling', { model: { name: modelName, css: 'mine' } });
    await userWrites({ Back: 'mine' });

    await t.client.call('updateModelTemplates', { modelName, ...sides({ Front: '{{A}}?' }) });
    await userWrites({ Front: '{{A}}' });

    const { error } = await t.refuses('updateModelStyling', { modelName, css: 'ours' });
    expect([error, await refusal({ Back: 'ours' }), await refusal({ Front: '{{A}}!' })]).toEqual(
      ['mine', 'mine', '{{A}}'].map((text) => expect.stringContaining(text)),
    );
  });

  it('a whole template or stylesheet does not replace one that was edited since', async () => {
    const modelName = await t.anki.addNoteType(['A'], '{{A}}', 'back', 'old');
    await t.client.call('modelStyling', { modelName });
    await t.client.call('modelTemplates', { modelName });
    await t.anki.do('updateModelStyling', { model: { name: modelName, css: 'mine' } });
    const templates = (Back: string) => ({ 'Card 1': { Back } });
    await t.anki.do('updateModelTemplates', {
      model: { name: modelName, templates: templates('mine') },
    });

    const failures = [
      await t.refuses('updateModelStyling', { modelName, css: 'ours' }),
      await t.refuses('updateModelTemplates', { modelName, templates: templates('ours') }),
    ];

    const conflict = { code: 'conflict', error: expect.stringContaining('mine') };
    expect(failures).toMatchObject([conflict, conflict]);
  });

  it.each(['collection', 'deck'])(
    'two servers that add the same notes at once make them once in the %s',
    async (duplicateScope) => {
      const notes = Array.from({ length: 30 }, (_, i) => ({ fields: { Front: `word ${i}` } }));
      const request = { deckName: 'Default', modelName: 'Basic', notes, duplicateScope };
      const { client, meanwhile } = await interruptible(t.anki);
      meanwhile('just before the write', () => t.client.call('addNotes', request));

      expect(await client.call('addNotes', request)).toMatchObject({
        created: 0,
        skipped: 30,
        failed: 0,
      });
      expect(await t.anki.noteIds()).toHaveLength(30);
    },
  );
});

onEngine((t) => {
  it("a deck's description does not replace one that was edited since", async () => {
    const deck = uniqueName('Deck');
    await t.anki.do('createDeck', { deck });
    const user = await connect({ ANKI_CONNECT_URL: t.anki.url });
    const describe = (description: string) => ({ deck, description });
    await t.client.call('deckOptions', { deck });
    await user.call('updateDeckOptions', describe('mine'));

    expect((await t.refuses('updateDeckOptions', describe('ours'))).error).toContain('mine');

    await t.client.call('updateDeckOptions', describe('mine and ours'));
    await t.client.call('undoChange');
    await t.client.call('updateDeckOptions', describe('ours'));
    expect((await user.call('deckOptions', { deck })).description).toBe('ours');
  });
});

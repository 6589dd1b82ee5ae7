import { uniqueName } from '../support/anki';
import { onEachBackend } from '../support/backends';
import { png } from '../support/files';

const REVERSED = 'Basic (and reversed card)';
const data = png().toString('base64');

onEachBackend((t) => {
  const undo = (request = {}) => t.client.call('undoChange', request);
  const edit = (id: number, fields: object) =>
    t.client.call('updateNoteFields', { note: { id, fields } });
  const remove = (query = 'deck:*') =>
    t.client.call('deleteNotes', { query, confirmDeletion: true });

  /** Cards in every state: in review, in learning, new, suspended and flagged, in two decks. */
  async function studiedNotes() {
    const [a, b] = await t.anki.addAll(
      'Deck',
      [
        { Front: 'a', Back: 'A' },
        { Front: 'b', Back: 'B' },
      ],
      REVERSED,
      ['tag'],
    );
    await t.anki.rate(a!.cards[0]!, 3, 4);
    await t.anki.rate(a!.cards[1]!, 1);
    await t.anki.do('changeDeck', { cards: [a!.cards[1]], deck: 'Other' });
    await t.anki.do('suspend', { cards: [b!.cards[1]] });
    await t.anki.setCard(b!.cardId, { flags: 3 });
    return { a: a!, b: b! };
  }

  it.each([
    [
      'addNotes',
      {
        deckName: 'New::Sub',
        createDeck: true,
        modelName: 'Basic',
        notes: [{ fields: { Front: 'x' }, media: [{ field: 'Back', data }] }],
      },
    ],
    ['deleteNotes', { query: 'deck:*', confirmDeletion: true }],
    ['replaceTags', { query: 'deck:*', tagToReplace: 'tag', replaceWithTag: 'other' }],
    ['changeDeck', { query: 'deck:*', deck: 'New', createDeck: true }],
    ['unsuspend', { query: 'deck:*' }],
    ['forgetCards', { query: 'deck:*' }],
    ['setDueDate', { query: 'deck:*', days: '3-9!' }],
    [
      'storeMediaFile',
      { filename: 'a.png', data: png(1).toString('base64'), deleteExisting: true },
    ],
    ['deleteMediaFile', { filename: 'a.png' }],
  ])('%s is undone, and so is that', async (tool, request) => {
    await studiedNotes();
    await t.anki.store('a.png', png(2));

    await t.doesAndUndoes(tool, request);
  });

  it.each([
    ['updateModelStyling', { css: '.card { color: red }' }],
    ['updateModelTemplates', { templates: { 'Card 1': { Back: '{{C}}' } } }],
    ['addModelField', { fieldName: 'D', index: 1 }],
    ['removeModelField', { fieldName: 'B', confirmDeletion: true }],
    ['removeModelField', { fieldName: 'A', confirmDeletion: true }],
    ['renameModelField', { oldFieldName: 'A', newFieldName: 'Z' }],
    ['repositionModelField', { fieldName: 'C', index: 0 }],
  ])('%s %j is undone, and so is that', async (tool, request) => {
    const modelName = await t.anki.addNoteType(['A', 'B', 'C'], '{{A}}', '{{#B}}{{B}}{{/B}}!');
    await t.anki.addAll('Deck', [{ A: 'a', B: 'b', C: 'c' }, { A: 'only' }], modelName);

    await t.doesAndUndoes(tool, { modelName, ...request });
  });

  it('takes away the card that an edit made, and brings back one that an edit left empty', async () => {
    const { noteId, cards } = await t.anki.add('Deck', { Text: '{{c1::a}} {{c2::b}}' }, 'Cloze');
    await t.anki.rate(cards[1]!, 4);

    await t.doesAndUndoes('updateNoteFields', {
      note: { id: noteId, fields: { Text: '{{c1::a}} {{c3::b}}' } },
      confirmEmptyCards: true,
    });
    await t.doesAndUndoes('deleteNotes', { notes: [noteId], confirmDeletion: true });
  });

  it('lists cleared tags again', async () => {
    const { noteId } = await t.anki.add('Deck', 'a', 'Basic', ['gone']);
    await t.anki.do('removeTags', { notes: [noteId], tags: 'gone' });
    await t.client.call('clearUnusedTags');

    await undo();

    expect([await t.anki.do('getTags'), (await t.anki.note(noteId)).tags]).toEqual([['gone'], []]);
  });

  it('goes one call further back each time, following the new ids of restored notes', async () => {
    const { a } = await studiedNotes();
    const before = await t.anki.essence();
    await edit(a.noteId, { Back: 'edited' });
    await t.client.call('setDueDate', { cards: a.cards, days: '9' });
    const { changeId } = await remove();

    for (const restored of [2, 2, 1])
      expect(await undo()).toMatchObject({ restored, conflicts: [] });

    expect(await t.anki.essence()).toEqual(before);
    expect(await undo({ changeId })).toMatchObject({
      restored: 0,
      warnings: [expect.stringContaining('already')],
    });
    expect(await t.anki.essence()).toEqual(before);
  });

  it('spares and lists what was edited or studied since, unless forced', async () => {
    const notes = ['a', 'b', 'c'].map((Front) => ({ fields: { Front } }));
    const { changeId, results } = await t.client.call('addNotes', {
      deckName: 'New',
      createDeck: true,
      modelName: 'Basic',
      notes,
    });
    const [a, b] = results.map(({ noteId }) => noteId);
    await t.anki.do('updateNoteFields', { note: { id: a, fields: { Back: 'mine' } } });
    await t.anki.rate((await t.anki.note(b)).cards[0], 3);

    expect(await t.previewsAndDoes('undoChange', { changeId })).toMatchObject({
      restored: 1,
      conflicts: [
        { noteId: b, reason: expect.stringContaining('studied') },
        { noteId: a, reason: expect.stringContaining('edited') },
        { name: 'New' },
      ],
    });
    expect(await t.anki.noteIds()).toEqual([a, b]);
    await undo({ changeId, force: true });
    expect([await t.anki.noteIds(), await t.anki.deckNames()]).toEqual([[], ['Default']]);
  });

  it('spares one edited field, a new review and a new tag', async () => {
    const { noteId, cardId } = await t.anki.add('Deck', { Front: 'a', Back: 'b' });
    const calls = [
      await edit(noteId, { Front: 'A', Back: 'B' }),
      await t.client.call('addTags', { notes: [noteId], tags: 'ours' }),
      await t.client.call('setDueDate', { cards: [cardId], days: '0' }),
    ];
    await t.anki.do('updateNote', {
      note: { id: noteId, fields: { Back: 'mine' }, tags: ['ours', 'mine'] },
    });
    await t.anki.rate(cardId, 3);
    const card = await t.anki.card(cardId);

    const conflicts: unknown[] = [];
    for (const { changeId } of calls) conflicts.push(...(await undo({ changeId })).conflicts);

    expect(conflicts).toMatchObject([{ noteId, name: 'Back' }, { cardId }]);
    expect(await t.anki.note(noteId)).toMatchObject({
      fields: { Front: 'a', Back: 'mine' },
      tags: ['mine'],
    });
    expect(await t.anki.card(cardId)).toMatchObject({ due: card.due, reps: 1 });
  });

  it('restores the text of a deleted note to a field that was renamed since', async () => {
    const modelName = await t.anki.addNoteType(['A', 'B'], '{{A}}', '{{A}}');
    await t.anki.add('Deck', { A: 'a', B: 'b' }, modelName);
    const { changeId } = await remove();
    await t.anki.do('modelFieldRename', { modelName, oldFieldName: 'B', newFieldName: 'Z' });

    expect((await undo({ changeId })).warnings).toEqual([expect.stringContaining('B goes to Z')]);

    const [noteId] = await t.anki.noteIds();
    expect((await t.anki.note(noteId!)).fields).toEqual({ A: 'a', Z: 'b' });
  });

  it('follows a field that later calls renamed and moved', async () => {
    const modelName = await t.anki.addNoteType(['A', 'B', 'C'], '{{A}}', '{{A}}');
    const { noteId } = await t.anki.add('Deck', { A: 'a', B: 'first', C: 'c' }, modelName);
    const [edited, removed] = [await edit(noteId, { B: 'b' }), await remove()];
    await t.client.call('renameModelField', { modelName, oldFieldName: 'B', newFieldName: 'Z' });
    await t.client.call('repositionModelField', { modelName, fieldName: 'C', index: 1 });
    const fields = async () => (await t.anki.note((await t.anki.noteIds())[0]!)).fields;

    await undo({ changeId: removed.changeId });
    expect(await fields()).toEqual({ A: 'a', C: 'c', Z: 'b' });
    await undo({ changeId: edited.changeId });
    expect(await fields()).toEqual({ A: 'a', C: 'c', Z: 'first' });
  });

  describe('after later calls renamed fields', () => {
    let modelName: string;
    const call = async (tool: string, request: object) =>
      (await t.client.call(tool, { modelName, ...request })).changeId;
    const rename = (oldFieldName: string, newFieldName: string) =>
      call('renameModelField', { oldFieldName, newFieldName });
    const fields = () => t.anki.do('modelFieldNames', { modelName });
    const back = async () => (await t.anki.do('modelTemplates', { modelName }))['Card 1'].Back;
    const undoes = async (changeId: string) =>
      expect((await undo({ changeId })).conflicts).toEqual([]);
    beforeEach(async () => {
      modelName = await t.anki.addNoteType(['A', 'B', 'C'], '{{A}}', '{{#B}}{{hint:B}}{{/B}}{{C}}');
    });

    it('removes the field that was added, and not the one that has its name now', async () => {
      const added = await call('addModelField', { fieldName: 'Z' });
      await rename('Z', 'W');
      await rename('B', 'Z');

      await undoes(added);
      expect(await fields()).toEqual(['A', 'Z', 'C']);
    });

    it('moves a field back, and spares a later name', async () => {
      const moved = await call('repositionModelField', { fieldName: 'B', index: 2 });
      const renamed = await rename('B', 'X');
      await rename('X', 'Y');
      await rename('C', 'X');

      await undoes(moved);
      expect((await undo({ changeId: renamed })).conflicts).toMatchObject([{ name: 'Y' }]);
      expect(await fields()).toEqual(['A', 'Y', 'X']);
    });

    it("puts a removed field's text into no other field that has its name now", async () => {
      const { noteId } = await t.anki.add('Deck', { A: 'a', B: 'b', C: 'c' }, modelName);
      const removed = await call('removeModelField', { fieldName: 'C', confirmDeletion: true });
      const renamed = await rename('B', 'C');

      expect((await undo({ changeId: removed, force: true })).conflicts).toEqual([
        { name: 'C', reason: expect.stringContaining('Another field') },
      ]);
      await undoes(renamed);
      await undoes(removed);
      expect((await t.anki.note(noteId)).fields).toEqual({ A: 'a', B: 'b', C: 'c' });
    });

    it("puts a removed field's text into one that was added for it", async () => {
      const { noteId } = await t.anki.add('Deck', { A: 'a', C: 'c' }, modelName);
      const removed = await call('removeModelField', { fieldName: 'C', confirmDeletion: true });
      await call('addModelField', { fieldName: 'New' });
      await rename('New', 'C');

      await undoes(removed);
      expect((await t.anki.note(noteId)).fields.C).toBe('c');
    });

    it('takes no spaces in a tag for an edit', async () => {
      const Back = '{{ #B }}{{ hint:B }}{{ /B }}{{ C }}';
      const changed = await call('updateModelTemplates', { templates: { 'Card 1': { Back } } });
      await rename('B', 'Z');

      await undoes(changed);
      expect(await back()).toBe('{{#Z}}{{hint:Z}}{{/Z}}{{C}}');
    });

    it('removes an added note', async () => {
      const added = await call('addNote', { deckName: 'Default', fields: { A: 'a', B: 'b' } });
      await rename('B', 'Z');

      await undoes(added);
      expect(await t.anki.noteIds()).toEqual([]);
    });

    it.each([
      ['updateModelTemplates', { templates: { 'Card 1': { Back: '{{B}}' } } }],
      ['removeModelField', { fieldName: 'C', confirmDeletion: true }],
    ])('restores the templates of %s under the new names', async (tool, request) => {
      const changed = await call(tool, request);
      await rename('B', 'Z');

      await undoes(changed);
      expect(await back()).toBe('{{#Z}}{{hint:Z}}{{/Z}}{{C}}');
    });
  });

  it("lists a deleted note's text in a restored field, and gives it once the note is back", async () => {
    const modelName = await t.anki.addNoteType(['A', 'B'], '{{A}}', '{{A}}');
    const { noteId } = await t.anki.add('Deck', { A: 'a', B: 'b' }, modelName);
    const { changeId } = await t.client.call('removeModelField', {
      modelName,
      fieldName: 'B',
      confirmDeletion: true,
    });
    await remove();

    expect((await undo({ changeId })).conflicts).toMatchObject([{ noteId, name: 'B' }]);
    await undo();
    await undo({ changeId });
    expect((await t.anki.note((await t.anki.noteIds())[0]!)).fields.B).toBe('b');
  });

  it("puts no text in a field that has only taken a removed one's place", async () => {
    const modelName = await t.anki.addNoteType(['A', 'B'], '{{A}}', '{{A}}');
    await t.anki.add('Deck', { A: 'a', B: 'b' }, modelName);
    const { changeId } = await remove();
    await t.client.call('removeModelField', { modelName, fieldName: 'B', confirmDeletion: true });
    await t.client.call('addModelField', { modelName, fieldName: 'Audio' });

    expect(await undo({ changeId })).toMatchObject({
      conflicts: [{ reason: expect.stringContaining('field B') }],
      warnings: [expect.stringContaining('force')],
    });
    expect((await undo({ changeId, force: true })).warnings).toEqual([
      expect.stringContaining('B is left out'),
    ]);
    expect((await t.anki.note((await t.anki.noteIds())[0]!)).fields).toEqual({ A: 'a', Audio: '' });
  });

  it('names the files that a restored note lacks', async () => {
    await t.anki.store('kept a.png', png());
    await t.anki.add(
      'Deck',
      '<img src="kept%20a.png"><img src="gone.png"><img src="http://a/b.png">',
    );
    await remove();

    expect((await undo()).warnings).toEqual([expect.stringMatching(/missing: \W?gone\.png\W+$/)]);
  });

  it('lists the new text in a removed field that the user has added again', async () => {
    const modelName = await t.anki.addNoteType(['A', 'B'], '{{A}}', '{{A}}');
    const { noteId } = await t.anki.add('Deck', { A: 'a', B: 'old' }, modelName);
    const field = { modelName, fieldName: 'B' };
    await t.client.call('removeModelField', { ...field, confirmDeletion: true });
    await t.anki.do('modelFieldAdd', { ...field, index: 1 });
    await t.anki.do('updateNoteFields', { note: { id: noteId, fields: { B: 'mine' } } });

    expect((await undo()).conflicts).toMatchObject([{ noteId, name: 'B' }]);
    await undo({ force: true });
    expect((await t.anki.note(noteId)).fields.B).toBe('old');
  });

  it('keeps a new file that another note has come to use', async () => {
    const { changeId } = await t.client.call('storeMediaFile', { filename: 'a b.png', data });
    await t.anki.add('Deck', '<img src="a%20b.png">');

    expect((await undo({ changeId })).conflicts).toEqual([
      { name: 'a b.png', reason: 'A note uses it.' },
    ]);
    expect(await t.anki.files()).toEqual(['a b.png']);
  });

  it('lists changes, and says which cannot be undone', async () => {
    const cardTemplates = [{ Name: 'Card 1', Front: '{{A}}', Back: '{{A}}' }];
    const deck = await t.client.call('createDeck', { deckName: 'New' });
    await undo();
    const type = await t.client.call('createModel', {
      modelName: uniqueName('Type'),
      inOrderFields: ['A'],
      cardTemplates,
    });

    expect(type.undoable).toBe(false);
    expect((await t.client.call('listChanges', { limit: 3 })).changes).toMatchObject([
      { changeId: type.changeId, tool: 'createModel', undoable: false },
      { tool: 'undoChange', summary: 'Undo: Create the deck New', undoable: true },
      { changeId: deck.changeId, undone: true },
    ]);
    expect((await t.refuses('undoChange')).code).toBe('unsupported');
    expect((await t.refuses('undoChange', { changeId: '../x' })).code).toBe('notFound');
  });

  it("undoes a rating where the result says so, while it is Anki's latest step", async () => {
    const { cardId } = await t.anki.add('Deck', 'a');
    const before = await t.anki.essence();
    const rate = () => t.client.call('rate_card', { card_id: cardId, rating: 3 });
    const { changeId, undoable } = await rate();
    const isEngine = (await t.client.call('ankiStatus')).can.includes('undo a rating');

    expect([undoable ?? true, (await t.client.call('listChanges')).changes[0].undoable]).toEqual([
      isEngine,
      isEngine,
    ]);
    if (!isEngine)
      return expect((await t.refuses('undoChange', { changeId })).hint).toContain('install-addon');
    await undo({ changeId });
    expect(await t.anki.essence()).toEqual(before);

    const again = await rate();
    await t.anki.add('Deck', 'b');
    expect((await undo({ changeId: again.changeId })).conflicts).toMatchObject([{ cardId }]);
    expect(await t.anki.ratings(cardId)).toEqual([3]);
  });
});

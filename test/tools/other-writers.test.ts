import { onEachBackend } from '../support/backends';
import { png } from '../support/files';
import { interruptible, MOMENTS, writes } from '../support/meanwhile';
import { CUT } from '../support/proxy';

onEachBackend((t) => {
  let { client, proxy, meanwhile } = {} as Awaited<ReturnType<typeof interruptible>>;
  beforeAll(async () => {
    ({ client, proxy, meanwhile } = await interruptible(t.anki, { ANKI_MCP_ENABLE: 'deleteDeck' }));
  });
  afterEach(() => void (proxy.fault = ({ forward }) => forward()));

  const userEdits = (id: number, fields: object) =>
    t.anki.do('updateNoteFields', { note: { id, fields } });
  const backs = async () =>
    (await t.anki.do('notesInfo', { notes: await t.anki.noteIds() })).map(
      ({ fields }) => fields.Back.value,
    );
  const replaceAll = { query: 'deck:*', find: 'answer', replace: 'reply' };

  describe.each(MOMENTS)('when the user acts %s', (moment) => {
    it('a replacement spares and lists the note, and counts the others', async () => {
      const [, { noteId }] = await t.anki.addAll('Deck', ['a', 'b', 'c']);
      meanwhile(moment, () => userEdits(noteId, { Back: 'answer, and mine' }));

      expect(await client.call('replaceInNotes', replaceAll)).toMatchObject({
        updated: 2,
        conflicts: [{ noteId, reason: expect.stringContaining('edited meanwhile') }],
      });
      expect(await backs()).toEqual(['reply', 'answer, and mine', 'reply']);

      await client.call('undoChange');
      expect(await backs()).toEqual(['answer', 'answer, and mine', 'answer']);
    });

    it('an undo spares and lists the note', async () => {
      const [{ noteId }] = await t.anki.addAll('Deck', ['a', 'b']);
      await client.call('replaceInNotes', replaceAll);
      meanwhile(moment, () => userEdits(noteId, { Back: 'mine' }));

      expect(await client.call('undoChange')).toMatchObject({
        restored: 1,
        conflicts: [{ noteId }],
      });
      expect(await backs()).toEqual(['mine', 'answer']);
    });

    it('each note of a batch stands or falls alone, with its tags', async () => {
      const all = await t.anki.addAll('Deck', ['a', 'b', 'c']);
      const notes = all.map(({ noteId: id }) => ({ id, fields: { Back: 'new' }, addTags: ['x'] }));
      meanwhile(moment, async () => {
        await userEdits(all[0].noteId, { Back: 'mine' });
        await t.anki.do('deleteNotes', { notes: [all[1].noteId] });
      });

      expect(await client.call('updateNotes', { notes })).toMatchObject({ updated: 1, failed: 2 });
      expect([await backs(), await t.anki.noteIds('tag:x')]).toEqual([
        ['mine', 'new'],
        [all[2].noteId],
      ]);
    });

    it('an edit of another field is no conflict', async () => {
      const { noteId: id } = await t.anki.add('Deck', 'a');
      meanwhile(moment, () => userEdits(id, { Front: 'mine' }));

      await client.call('updateNoteFields', { note: { id, fields: { Back: 'new' } } });

      expect((await t.anki.note(id)).fields).toEqual({ Front: 'mine', Back: 'new' });
    });

    it('their new tags stay, also under one that is removed', async () => {
      const [a, b] = await t.anki.addAll('Deck', ['a', 'b'], 'Basic', ['x']);
      meanwhile(moment, async () => {
        await t.anki.do('addTags', { notes: [a.noteId], tags: 'x::mine' });
        await t.anki.do('addTags', { notes: [b.noteId], tags: 'mine' });
      });

      expect(await client.call('removeTags', { query: 'deck:*', tags: 'x' })).toMatchObject({
        notesAffected: 1,
        conflicts: [{ noteId: a.noteId }],
      });
      expect([(await t.anki.note(a.noteId)).tags, (await t.anki.note(b.noteId)).tags]).toEqual([
        ['x', 'x::mine'],
        ['mine'],
      ]);
    });

    it('a deletion spares what they edited or studied, and older changes still undo', async () => {
      const [a, b] = await t.anki.addAll('Deck', ['a', 'b', 'c']);
      const tagging = await client.call('addTags', { query: 'deck:*', tags: 'x' });
      meanwhile(moment, async () => {
        await userEdits(a.noteId, { Back: 'mine' });
        await t.anki.rate(b.cardId, 3);
      });

      expect(
        await client.call('deleteNotes', { query: 'deck:*', confirmDeletion: true }),
      ).toMatchObject({ deletedCount: 1, cardsDeleted: 1, conflicts: [{}, {}] });
      expect(await backs()).toEqual(['mine', 'answer']);
      expect(await t.anki.ratings((await t.anki.cardIds('front:b'))[0])).toEqual([3]);

      await client.call('undoChange', { changeId: tagging.changeId });
      expect(await t.anki.noteIds('tag:x')).toEqual([]);
    });

    it('the undo of an addition spares the note, with its deck and its picture', async () => {
      const media = [{ field: 'Back', data: png().toString('base64'), filename: 'a.png' }];
      const { noteId } = await client.call('addNote', {
        ...{ deckName: 'New', createDeck: true, modelName: 'Basic' },
        ...{ fields: { Front: 'a' }, media },
      });
      meanwhile(moment, () => userEdits(noteId, { Front: 'mine' }));

      expect(await client.call('undoChange')).toMatchObject({ restored: 0 });
      expect(await t.anki.noteIds('deck:New front:mine')).toHaveLength(1);
      expect(await t.anki.files()).toEqual(['a.png']);
    });

    it.each([
      ['forgetCards', { query: 'deck:*' }, 'cardsAffected'],
      ['setDueDate', { query: 'deck:*', days: '300' }, 'cardsAffected'],
    ])('%s spares the card that they answered', async (tool, request, count) => {
      const all = await t.anki.addAll('Deck', ['a', 'b']);
      await t.anki.do('setDueDate', { cards: all.map(({ cardId }) => cardId), days: '0' });
      const { cardId } = all[0];
      let answered;
      meanwhile(moment, async () => {
        await t.anki.rate(cardId, 3);
        const { type, queue, due, interval, reps } = await t.anki.card(cardId);
        answered = { type, queue, due, interval, reps };
      });

      expect(await client.call(tool, request)).toMatchObject({
        [count]: 1,
        conflicts: [{ cardId }],
      });
      expect(await t.anki.card(cardId)).toMatchObject(answered);
    });

    it('a new position is not taken for the due date of a card that they answered', async () => {
      const [{ cardId }] = await t.anki.addAll('Deck', ['a', 'b']);
      let due;
      meanwhile(moment, async () => {
        await t.anki.rate(cardId, 4);
        ({ due } = await t.anki.card(cardId));
      });

      const result = await client.call('repositionCards', { query: 'deck:*', start: 9000 });

      expect(result).toMatchObject({ cardsChanged: 1, conflicts: [{ cardId }] });
      expect(await t.anki.card(cardId)).toMatchObject({ type: 2, due });
    });

    it.each([
      ['flagCards', { flag: 'red' }, 'flag:4', (card) => t.anki.setCard(card, { flags: 4 })],
      ['buryCards', {}, 'is:suspended', (card) => t.anki.do('suspend', { cards: [card] })],
      [
        'changeDeck',
        { deck: 'Default' },
        'deck:Mine',
        (card) => t.anki.do('changeDeck', { cards: [card], deck: 'Mine' }),
      ],
    ])('%s spares the card that they changed', async (tool, request, theirs, act) => {
      const [{ cardId }] = await t.anki.addAll('Deck', ['a', 'b']);
      meanwhile(moment, () => act(cardId));

      const result = await client.call(tool, { query: 'deck:*', ...request });

      expect(result.cardsChanged ?? result.cardsAffected).toBe(1);
      expect([result.conflicts, await t.anki.cardIds(theirs)]).toMatchObject([
        [{ cardId }],
        [cardId],
      ]);
    });

    it('their styling and their text in a field that was to go stay', async () => {
      const modelName = await t.anki.addNoteType(['A', 'B'], '{{A}}', '{{B}}!');
      const { noteId } = await t.anki.add('Deck', { A: 'a' }, modelName);

      meanwhile(moment, () =>
        t.anki.do('updateModelStyling', { model: { name: modelName, css: 'mine' } }),
      );
      const styling = await client.fails('updateModelStyling', { modelName, css: 'ours' });
      meanwhile(moment, () => userEdits(noteId, { B: 'mine' }));
      const removal = { modelName, fieldName: 'B', confirmDeletion: true };
      const removing = await client.fails('removeModelField', removal);

      expect([styling.code, removing.code]).toEqual(['conflict', 'conflict']);
      expect(await t.anki.do('findModelsByName', { modelNames: [modelName] })).toMatchObject([
        { css: 'mine', tmpls: [{ afmt: '{{B}}!' }] },
      ]);
      expect((await t.anki.note(noteId)).fields).toEqual({ A: 'a', B: 'mine' });
    });

    it.each(['filtered', 'a_b* ("c")'])('the deck %s stays if they add to it', async (deck) => {
      await t.anki.do('createDeck', { deck });
      await t.anki.add('aXb ("c")', 'other');
      meanwhile(moment, () => t.anki.add(deck, 'mine'));

      const request = { deck, confirmDeletion: true };
      expect((await client.fails('deleteDeck', request)).error).toContain('1 card');

      const [cardId] = await t.anki.cardIds('front:mine');
      expect((await t.anki.card(cardId)).deckName).toBe(deck);
    });
  });

  it('spares a limit and a file that the user changes after the plan', async () => {
    await t.anki.do('createDeck', { deck: 'Deck' });
    await t.anki.configure('Deck', () => {});
    await t.anki.store('a.png', png(1));

    meanwhile('after the plan', () => t.anki.configure('Deck', (set) => (set.new.perDay = 7)));
    const options = await client.fails('updateDeckOptions', { deck: 'Deck', newPerDay: 50 });
    meanwhile('after the plan', () => t.anki.store('a.png', png(2)));
    const file = await client.fails('deleteMediaFile', { filename: 'a.png' });

    expect([options.code, file.code]).toEqual(['conflict', 'conflict']);
    expect((await t.anki.do('getDeckConfig', { deck: 'Deck' })).new.perDay).toBe(7);
    expect(await t.anki.file('a.png')).toEqual(png(2));
  });

  it('in a long write, the user can edit a note that it has reached and one that it has not', async () => {
    const all = await t.anki.addAll(
      'Deck',
      Array.from({ length: 120 }, (_, i) => `n${i}`),
    );
    const [first, last] = [all[0].noteId, all[119].noteId];
    proxy.fault = async (exchange) => {
      const reply = await exchange.forward();
      if (!writes(exchange)) return reply;
      proxy.fault = ({ forward }) => forward();
      for (const id of [first, last]) await userEdits(id, { Back: 'mine' });
      return reply;
    };

    const { updated, conflicts = [] } = await client.call('replaceInNotes', replaceAll);

    // The engine takes all of them in one chunk.
    expect(conflicts.map(({ noteId }) => noteId)).toEqual(updated === 120 ? [] : [last]);
    expect(await t.anki.noteIds('back:mine')).toEqual([first, last]);
    expect(await t.anki.noteIds('back:reply')).toHaveLength(118);
  });

  it('keeps in the journal what it overwrote, if Anki closes before that is put back', async () => {
    const { noteId, cardId } = await t.anki.add('Deck', 'a');
    proxy.fault = async (exchange) => {
      if (!writes(exchange)) return exchange.forward();
      await userEdits(noteId, { Back: 'mine' });
      proxy.fault = async () => CUT;
      return exchange.forward();
    };

    const { warnings } = await client.call('deleteNotes', {
      query: `cid:${cardId}`,
      confirmDeletion: true,
    });
    proxy.fault = ({ forward }) => forward();
    await client.call('undoChange');

    expect(warnings).toEqual([expect.stringContaining('undoChange brings it back')]);
    expect(await backs()).toEqual(['mine']);
  });
});

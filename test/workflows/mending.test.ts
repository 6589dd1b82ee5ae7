import { onEachBackend } from '../support/backends';

onEachBackend((t) => {
  it('"Add listening cards, and keep my progress" takes a dry run and a call, and is undone', async () => {
    const words = ['perro', 'gato', 'casa'].map((Front) => ({ Front, Back: 'in English' }));
    const spanish = await t.anki.addAll('Spanish', words);
    await t.anki.add('Anatomy', 'femur');
    for (const { cardId } of spanish) await t.anki.rate(cardId, 3, 4);
    const progress = () =>
      Promise.all(
        spanish.map(async ({ cardId }) => {
          const { due, interval, factor, queue } = await t.anki.card(cardId);
          return [due, interval, factor, queue, await t.anki.ratings(cardId)];
        }),
      );
    const [before, studied] = [await t.anki.essence(), await progress()];
    const listening = {
      modelName: 'Basic',
      name: 'Listening',
      front: '{{tts es_ES:Front}}',
      back: '{{FrontSide}}<hr id=answer>{{Front}}<br>{{Back}}',
      onlyFor: 'deck:Spanish',
    };

    const preview = await t.client.call('addCardTemplate', { ...listening, dryRun: true });
    expect(preview).toMatchObject({ cardsAdded: 3, fullSyncRequired: true });
    expect(preview.samples[0].back).toContain('perro\nin English');
    const { changeId } = await t.client.call('addCardTemplate', listening);

    const added = await t.anki.cardIds('card:Listening');
    expect(await t.anki.cardIds('deck:Spanish is:new')).toEqual(added);
    expect(added).toHaveLength(3);
    expect((await t.anki.card(added[0]!)).question).toMatch(/<\/style>\[anki:play:q:0\]$/);
    expect(await progress()).toEqual(studied);

    await t.client.call('undoChange', { changeId });
    expect(await t.anki.essence()).toEqual(before);
  });

  it('"Merge these, and keep my history" takes what findDuplicates gives, and is undone', async () => {
    const pairs = [
      { Front: 'perro', Back: 'dog' },
      { Front: 'gato', Back: '' },
    ];
    const mine = await t.anki.addAll('Mine', pairs, 'Basic', ['mine']);
    await t.anki.addAll(
      'Shared',
      [{ Front: 'perro', Back: 'Dog' }, { Front: 'gato', Back: 'cat' }, 'casa'],
      'Basic',
      ['shared'],
    );
    for (const { cardId } of mine) await t.anki.rate(cardId, 3, 4);
    const before = await t.anki.essence();

    const { groups } = await t.client.call('findDuplicates');
    const { changeId, notesRemoved } = await t.client.call('mergeNotes', { groups });

    expect(notesRemoved).toBe(2);
    expect(await t.anki.noteIds()).toHaveLength(3);
    expect(await t.anki.noteIds('tag:mine tag:shared')).toEqual(mine.map(({ noteId }) => noteId));
    expect((await t.anki.note(mine[1]!.noteId)).fields.Back).toBe('cat');
    for (const { cardId } of mine) expect(await t.anki.ratings(cardId)).toEqual([3, 4]);

    await t.client.call('undoChange', { changeId });
    expect(await t.anki.essence()).toEqual(before);
  });
});

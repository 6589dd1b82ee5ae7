import { onEachBackend } from '../support/backends';

onEachBackend((t) => {
  const addDeck = async () => ({
    sound: await t.anki.add('Biology', { Front: 'What costs $3 or $4?', Back: 'A slide' }),
    bold: await t.anki.add('Biology', { Front: 'What makes **most** ATP?', Back: 'Mitochondria' }),
    cloze: await t.anki.add('Biology', { Text: '{{c1::DNA}} has {{c2::two}} strands' }, 'Cloze'),
  });

  it('answers "What is broken in my deck?", and mends it by the ids given, in three calls', async () => {
    const { bold, cloze } = await addDeck();
    await t.anki.do('updateNoteFields', {
      note: { id: cloze.noteId, fields: { Text: '{{c1::DNA}} has two strands' } },
    });
    await t.anki.rate(bold.cardId, 3);

    const { checks } = await t.client.call('auditNotes', { deck: 'Biology' });
    await t.doesAndUndoes('replaceInNotes', {
      notes: checks.rawMarkup.noteIds,
      find: String.raw`\*\*(.+?)\*\*`,
      replace: '<b>$1</b>',
      regex: true,
      inHtml: true,
    });
    await t.doesAndUndoes('suspend', { cards: checks.emptyCards.cardIds });

    expect(Object.keys(checks).filter((check) => checks[check].count > 0)).toEqual([
      'emptyCards',
      'rawMarkup',
    ]);
    expect((await t.anki.note(bold.noteId)).fields.Front).toBe('What makes <b>most</b> ATP?');
    expect(await t.anki.ratings(bold.cardId)).toEqual([3]);
    expect(await t.anki.cardIds('is:suspended')).toEqual([cloze.cards[1]]);
  });

  it('does not let a fix overwrite what was typed in Anki after the audit', async () => {
    const { bold } = await addDeck();
    const { checks } = await t.client.call('auditNotes');
    await t.anki.do('updateNoteFields', {
      note: { id: bold.noteId, fields: { Front: 'Mended by hand' } },
    });

    const note = { id: checks.rawMarkup.noteIds[0], fields: { Front: 'What makes most ATP?' } };

    expect((await t.refuses('updateNoteFields', { note })).code).toBe('conflict');
  });
});

import { onEachBackend } from '../support/backends';

onEachBackend((t) => {
  const adding = (...fronts: string[]) => ({
    deckName: 'Default',
    modelName: 'Basic',
    notes: fronts.map((Front) => ({ fields: { Front } })),
  });

  it('addNotes says first of all that the good notes were made', async () => {
    const { text } = await t.client.raw('addNotes', adding('a', '', 'b', 'a'));

    expect(text).toMatch(
      /^{"success":true,"summary":"Of 4 notes: 2 added, 1 skipped as duplicates, 1 failed\./,
    );
    expect(await t.anki.noteIds()).toHaveLength(2);
  });

  it('updateNotes says the same, and its dry run that nothing is done yet', async () => {
    const { noteId } = await t.anki.add('Deck', 'a');
    const notes = [noteId, 123].map((id) => ({ id, fields: { Back: 'new' } }));

    expect(await t.client.call('updateNotes', { notes, dryRun: true })).toMatchObject({
      summary: 'Dry run of 2 notes. It would end with: 1 updated, 1 failed.',
    });
    expect(await t.client.call('updateNotes', { notes })).toMatchObject({
      success: true,
      summary: expect.stringContaining('1 updated, 1 failed'),
    });
    expect((await t.anki.note(noteId)).fields.Back).toBe('new');
  });

  it('a batch that writes nothing and has a failure is no success', async () => {
    expect(await t.client.call('addNotes', adding('', ''))).toMatchObject({
      success: false,
      summary: 'Of 2 notes: 2 failed. Nothing was changed.',
    });
  });
});

import { readdirSync, statSync } from 'node:fs';
import { onEachBackend } from '../support/backends';
import { png } from '../support/files';
import { NotesFolder, notesIn } from '../support/folders';

onEachBackend((t) => {
  it('keeps a deck in step with a notes folder in one call each time, and undoes it', async () => {
    const folder = new NotesFolder({
      '.obsidian/app.json': '{}',
      'attachments/valve.png': png(),
      'Reading list.md': '# Books\n\nRobbins, then the lecture notes.',
      'Geography.md': 'Capital of Spain? :: Madrid\nLongest river of Africa? :: The Nile',
      'Body/Heart.md':
        'Q: Which valve is this? ![[valve.png]]\nA: Mitral\n\nQ: What sets the heart rate?\nA: The SA node',
    });
    const first = await t.previewsAndDoes('importNotes', folder.call({ createDeck: undefined }));
    const then = await notesIn(t.anki);
    for (const { cardId } of Object.values(then)) await t.anki.rate(cardId, 4);
    await t.anki.add('Notes', 'Made by hand');

    folder.write({
      'Geography.md':
        'Capital of France? :: Paris\nWhat is the longest river in Africa? :: The Nile',
      'Body/Heart.md': 'Q: Which valve is this? ![[valve.png]]\nA: Mitral',
      'Body/Nerves/Rhythm.md': 'Q: What normally sets the heart rate?\nA: The SA node',
    });
    const files = () =>
      readdirSync(folder.path, { recursive: true, encoding: 'utf8' }).map((name) => [
        name,
        statSync(folder.at(name)).mtimeMs,
      ]);
    const [filesBefore, before] = [files(), await t.anki.essence()];
    const call = folder.call({ onMissing: 'suspend' });
    const second = await t.previewsAndDoes('importNotes', call);
    const third = await t.client.call('importNotes', call);

    expect(first).toMatchObject({ created: 4, detected: { filesWithNoCard: ['Reading list.md'] } });
    const spain = then['Capital of Spain?'];
    expect(second).toMatchObject({ created: 1, updated: 2, skipped: 1, suspended: 1 });
    expect(second.missing).toEqual([
      { noteId: spain.noteId, file: 'Geography.md', text: 'Capital of Spain?' },
    ]);
    expect(await notesIn(t.anki)).toMatchObject({
      'Capital of Spain?': { isSuspended: true },
      'Capital of France?': { deck: 'Notes', reps: 0 },
      'What is the longest river in Africa?': { ...then['Longest river of Africa?'], reps: 1 },
      'What normally sets the heart rate?': {
        ...then['What sets the heart rate?'],
        deck: 'Notes::Body::Nerves',
        reps: 1,
      },
      [Object.keys(then).find((front) => front.includes('src="valve.png"'))!]: {
        deck: 'Notes::Body',
        reps: 1,
      },
      'Made by hand': { isSuspended: false },
    });
    expect(third).toMatchObject({ created: 0, updated: 0, skipped: 4 });
    expect([third.changeId, files()]).toEqual([undefined, filesBefore]);

    const undo = await t.client.call('undoChange');
    expect([undo.conflicts, await t.anki.essence()]).toEqual([[], before]);
  });
});

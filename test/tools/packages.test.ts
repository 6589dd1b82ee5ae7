import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { onEachBackend } from '../support/backends';
import { png, scratchCollection, scratchFolder, withLibrary } from '../support/files';

const folder = scratchFolder();
const inFolder = (name: string) => join(folder, name);

onEachBackend(
  (t) => {
    const save = (request: object) => t.client.call('exportNotes', { overwrite: true, ...request });
    const held = async () => (await t.anki.essence()).notes;

    describe('packages', () => {
      it('writes a package that comes back with its history and media, once, and can be undone', async () => {
        await t.anki.store('a.png', png());
        const { cardId } = await t.anki.add('Deck', '<img src="a.png">');
        await t.anki.rate(cardId, 4);
        const before = await t.anki.essence();
        const { path } = await save({ deck: 'Deck', path: 'out.apkg', withScheduling: true });
        await t.anki.empty();

        expect(await t.client.call('importNotes', { path, dryRun: true })).toMatchObject({
          created: 1,
        });
        const { changeId, created } = await t.client.call('importNotes', { path });

        expect([created, await t.anki.essence()]).toEqual([1, before]);
        expect(await t.client.call('importNotes', { path })).toMatchObject({
          created: 0,
          skipped: 1,
        });
        await t.client.call('undoChange', { changeId });
        expect([await t.anki.noteIds(), await t.anki.files(), await t.anki.deckNames()]).toEqual([
          [],
          [],
          ['Default'],
        ]);
      });

      it("takes a package in Anki's newest form", async () => {
        const pack = `
from anki.collection import ExportAnkiPackageOptions
note = col.new_note(col.models.by_name("Basic"))
note.fields = ["packed", "b"]
col.add_note(note, 1)
col.export_anki_package(out_path=${JSON.stringify(inFolder('new.apkg'))}, options=ExportAnkiPackageOptions(legacy=False), limit=None)`;
        await withLibrary(scratchCollection(), pack);

        const preview = await t.client.call('importNotes', { path: 'new.apkg', dryRun: true });
        await t.client.call('importNotes', { path: 'new.apkg' });

        expect(preview).toMatchObject({ created: 1, samples: [{ fields: { Front: 'packed' } }] });
        expect(await t.anki.noteIds('packed')).toHaveLength(1);
      });

      it("a package replaces a note's text only when asked", async () => {
        const { noteId } = await t.anki.add('Deck', { Front: 'a', Back: 'theirs' });
        const { path } = await save({ deck: 'Deck', path: 'out.apkg' });
        await t.anki.do('updateNoteFields', { note: { id: noteId, fields: { Back: 'mine' } } });

        expect(await t.client.call('importNotes', { path })).toMatchObject({ skipped: 1 });
        expect((await t.anki.note(noteId)).fields.Back).toBe('mine');
        expect(await t.doesAndUndoes('importNotes', { path, onDuplicate: 'update' })).toMatchObject(
          { updated: 1 },
        );
        expect((await t.anki.note(noteId)).fields.Back).toBe('theirs');
      });

      it('a package updates fields by name, wherever they are now', async () => {
        const modelName = await t.anki.addNoteType(['A', 'B', 'C'], '{{A}}', '{{B}}{{C}}');
        const { noteId } = await t.anki.add('Deck', { A: 'a', B: 'b', C: 'c' }, modelName);
        const { path } = await save({ deck: 'Deck', path: 'out.apkg' });
        await t.anki.do('modelFieldReposition', { modelName, fieldName: 'C', index: 1 });
        await t.anki.do('updateNoteFields', { note: { id: noteId, fields: { B: 'old' } } });

        await t.client.call('importNotes', { path, onDuplicate: 'update' });

        expect((await t.anki.note(noteId)).fields).toEqual({ A: 'a', B: 'b', C: 'c' });
      });

      it('a package updates a field that was renamed, and says so', async () => {
        const modelName = await t.anki.addNoteType(['A', 'B'], '{{A}}', '{{B}}');
        const { noteId } = await t.anki.add('Deck', { A: 'a', B: 'b' }, modelName);
        const { path } = await save({ deck: 'Deck', path: 'out.apkg' });
        await t.anki.do('modelFieldRename', { modelName, oldFieldName: 'B', newFieldName: 'Z' });
        await t.anki.do('updateNoteFields', { note: { id: noteId, fields: { Z: 'old' } } });

        const { warnings } = await t.client.call('importNotes', { path, onDuplicate: 'update' });

        expect(warnings).toEqual([expect.stringContaining('B is taken for Z')]);
        expect((await t.anki.note(noteId)).fields).toEqual({ A: 'a', Z: 'b' });
      });

      it('a package changes no note that it has as it is', async () => {
        const Back = `<img src="a.png"><img src="a-${'0'.repeat(40)}.png"><img src="">[sound:b c.mp3]`;
        await t.anki.add('Deck', { Front: 'a', Back });
        const { path } = await save({ deck: 'Deck', path: 'out.apkg' });

        const result = await t.client.call('importNotes', { path, onDuplicate: 'update' });

        expect([result.updated, result.warnings]).toEqual([0, undefined]);
      });

      it('a package keeps the names that Anki gave its files', async () => {
        const request = { path: 'out.apkg', onDuplicate: 'update' };
        await t.anki.store('1.png', png());
        await t.anki.add('Deck', { Front: 'a', Back: '<img src="1.png">' });
        await save({ deck: 'Deck', path: 'out.apkg' });
        await t.anki.empty();
        await t.anki.store('1.png', Buffer.concat([png(), Buffer.from('another')]));
        await t.client.call('importNotes', request);
        const [id] = (await t.anki.noteIds()) as [number];
        const { Back } = (await t.anki.note(id)).fields;
        const thenHolds = async (text: string) => {
          await t.anki.do('updateNoteFields', { note: { id, fields: { Back: text } } });
          const { warnings } = await t.client.call('importNotes', request);
          return [(await t.anki.note(id)).fields.Back, warnings];
        };

        expect(Back).toMatch(/1-\w+\.png/);
        expect(await thenHolds(`${Back} old`)).toEqual([Back, undefined]);
        expect(await thenHolds('old')).toEqual([Back, undefined]);
      });

      it('an update spares a text that was edited since the client saw it', async () => {
        const { noteId: id } = await t.anki.add('Deck', 'a');
        const { path } = await save({ deck: 'Deck', path: 'out.apkg' });
        await t.client.call('notesInfo', { notes: [id] });
        await t.anki.do('updateNoteFields', { note: { id, fields: { Back: 'mine' } } });
        const update = async () => [
          (await t.client.raw('importNotes', { path, onDuplicate: 'update' })).text,
          (await t.anki.note(id)).fields.Back,
        ];

        expect(await update()).toEqual([expect.stringContaining('mine'), 'mine']);
        expect(await update()).toEqual([expect.any(String), 'answer']);
      });

      it("a deleted note that a package has brought back is not taken for the user's own", async () => {
        const { noteId } = await t.anki.add('Deck', { Front: 'a', Back: 'theirs' });
        const { path } = await save({ deck: 'Deck', path: 'out.apkg' });
        await t.anki.do('updateNoteFields', { note: { id: noteId, fields: { Back: 'mine' } } });
        const { changeId } = await t.client.call('deleteNotes', {
          query: 'a',
          confirmDeletion: true,
        });
        await t.client.call('importNotes', { path });

        expect((await t.client.call('undoChange', { changeId })).conflicts).toEqual([
          { noteId, reason: expect.stringContaining('It is there again') },
        ]);
        await t.client.call('undoChange');
        await t.client.call('undoChange', { changeId });
        expect([(await t.anki.noteIds()).length, (await t.anki.noteIds('mine')).length]).toEqual([
          1, 1,
        ]);
      });

      it('a package knows a note under a new id, where its guid has stayed', async () => {
        await t.anki.add('Deck', { Front: 'a', Back: 'theirs' });
        const { path } = await save({ deck: 'Deck', path: 'out.apkg' });
        await t.client.call('deleteNotes', { query: 'deck:*', confirmDeletion: true });
        await t.client.call('undoChange');
        await t.client.call('replaceInNotes', { query: 'deck:*', find: 'theirs', replace: 'mine' });
        const request = { path, onDuplicate: 'update' };

        const { created, updated } = await t.client.call('importNotes', {
          ...request,
          dryRun: true,
        });

        expect(await t.client.call('importNotes', request)).toMatchObject({ created, updated });
        expect(await t.anki.noteIds('theirs')).toHaveLength(1);
      });
    });

    const samples = process.env.ANKI_TEST_PACKAGES;
    (samples ? describe : describe.skip)("Anki's own test files", () => {
      beforeAll(() => cpSync(samples!, folder, { recursive: true }));

      it('a newer package leaves the note, unless it is to update it', async () => {
        await t.client.call('importNotes', { path: 'update1.apkg' });
        const first = await held();

        await t.client.call('importNotes', { path: 'update2.apkg' });
        expect(await held()).toEqual(first);
        expect(
          await t.client.call('importNotes', { path: 'update2.apkg', onDuplicate: 'update' }),
        ).toMatchObject({ updated: 1 });
        expect(await held()).not.toEqual(first);
      });
    });
  },
  { MEDIA_IMPORT_DIR: folder },
);

import type { TestAnki } from '../support/anki';
import { connect, type TestClient } from '../support/client';
import { Desktop } from './desktop';

/** What AnkiConnect does for these actions. It reloads the editors first, without saving them. */
const AS_ANKICONNECT: Record<string, (params: any) => string> = {
  updateNoteFields: ({ note: { id, fields } }) => `
mw.reset()
note = col.get_note(${id})
for name, text in ${JSON.stringify(fields)}.items(): note[name] = text
col.update_note(note, skip_undo_entry=True)`,
  removeTags: () => 'mw.reset()',
  guiSelectNote: ({ note }) => `
Browser.table.clear_selection()
Browser.table.select_single_card(${note})`,
};

// It runs on the real AnkiConnect if ANKI_TEST_ADDON names its folder.
describe('a write over AnkiConnect while the user types in Browse', () => {
  let desktop: Desktop;
  let anki: TestAnki;
  let client: TestClient;
  beforeAll(async () => {
    desktop = await Desktop.start();
    anki = desktop.anki;
    const url = desktop.real.ankiConnectUrl ?? (await desktop.imitating(AS_ANKICONNECT));
    client = await connect({ ANKI_CONNECT_URL: url });
  });
  afterEach(() => desktop.reset());

  async function userTypesIn(noteId: number) {
    await desktop.run(`aqt.dialogs.open("Browser", mw, search=("nid:${noteId}",))`);
    await desktop.editorShows('Browser', ['hola', 'answer']);
    await desktop.editorSettlesAfter('Browser', () => desktop.shows('mw._background_op_count', 0));
    await desktop.type('Browser', 0, ' amigo', { pause: false });
  }

  it('keeps the keystrokes when another field is edited, and shows the note again', async () => {
    const { noteId: id } = await anki.add('Deck', 'hola');
    await userTypesIn(id);

    await client.call('updateNoteFields', { note: { id, fields: { Back: 'new' } } });

    await desktop.editorShows('Browser', ['hola amigo', 'new']);
    expect((await anki.note(id)).fields).toEqual({ Front: 'hola amigo', Back: 'new' });
    expect(await desktop.see('Browser.selected_notes()')).toEqual([id]);
  });

  it('refuses an edit of the field that is being typed in', async () => {
    const { noteId: id } = await anki.add('Deck', 'hola');
    await userTypesIn(id);

    const failure = await client.fails('updateNoteFields', {
      note: { id, fields: { Front: 'x' } },
    });

    expect([failure.code, (await anki.note(id)).fields.Front]).toEqual(['conflict', 'hola amigo']);
  });
});

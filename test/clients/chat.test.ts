// Real Claude Code and Codex, with a scripted model, use the built server on a real collection.
import { MagickFormat } from '@imagemagick/magick-wasm';
import { TestAnki } from '../support/anki';
import { connect } from '../support/client';
import { flag, seen } from '../support/pictures';
import { claudeCode } from './support/claude-code';
import { install } from './support/client';
import { codex } from './support/codex';
import type { Result } from './support/model';

const CLIENTS = [claudeCode, codex];
const chat = install(CLIENTS);

let anki: TestAnki;
let instructions: string;
beforeAll(async () => {
  anki = await TestAnki.start({ classic: true });
  instructions = (await connect({ ANKI_CONNECT_URL: anki.url })).mcp.getInstructions()!;
});
afterEach(() => anki.empty());

/** A client may put lines of its own around our JSON. */
const dataOf = ({ text }: Result) => JSON.parse(/^\{.*\}$/m.exec(text)?.[0] ?? text);

it.each(CLIENTS)('$name adds a note, sees its picture, deletes it and undoes that', (client) =>
  chat(client, anki.url, async (call, firstRequest) => {
    // A client cuts instructions that are too long.
    expect(firstRequest).toContain(JSON.stringify(instructions).slice(1, -1));

    const fields = { Front: '¿De qué país? 国', Back: 'None' };
    const media = [
      { filename: 'flag.png', data: flag(MagickFormat.Png).toString('base64'), field: 'Front' },
    ];
    const added = dataOf(
      await call('addNote', { deckName: 'Default', modelName: 'Basic', fields, media }),
    );
    expect(added).toMatchObject({ success: true });
    const note = await anki.note(added.noteId);
    expect(note.fields.Front).toMatch(/^¿De qué país\? 国.*<img src="flag.png">$/);

    const card = await call('present_card', { card_id: added.cardIds[0] });
    expect(card.text).toContain(fields.Front);
    expect(card.pictures).toHaveLength(1);
    const picture = seen(card.pictures[0]!);
    expect([picture.at(0.25, 0.25), picture.at(0.75, 0.75)]).toEqual(['red', 'blue']);

    const notes = [added.noteId];
    expect(dataOf(await call('deleteNotes', { notes })).code).toBe('confirmationRequired');
    expect(await anki.noteIds()).toEqual(notes);

    // The client dismisses our question by itself. On a stalled machine it may be slow enough to
    // pass for a person who closed the dialog, which stops the deletion, so the model asks again.
    let deleted;
    for (let tries = 0; tries < 5 && !deleted?.success; tries++) {
      deleted = dataOf(await call('deleteNotes', { notes, confirmDeletion: true }));
      if (!deleted.success) expect(deleted.error).toContain('did not agree');
    }
    expect(deleted).toMatchObject({
      warnings: expect.arrayContaining([expect.stringContaining('was not asked')]),
    });
    expect(await anki.noteIds()).toEqual([]);

    await call('undoChange', { changeId: deleted.changeId });
    const [restored] = await anki.noteIds();
    expect((await anki.note(restored!)).fields).toEqual(note.fields);
  }),
);

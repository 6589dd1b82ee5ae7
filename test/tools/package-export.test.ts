import { createHash } from 'node:crypto';
import { onEachBackend } from '../support/backends';
import { png, python, scratchFolder } from '../support/files';
import { inAnotherAnki } from '../support/packages';

const folder = scratchFolder();

onEachBackend(
  (t) => {
    const save = async (request: object): Promise<string> =>
      (await t.client.call('exportNotes', { path: 'out.apkg', overwrite: true, ...request })).path;

    it('adding works after an export, and no note type has another name', async () => {
      const { noteId } = await t.anki.add('Deck', 'old');
      await save({ deck: 'Deck' });

      const shown = await t.client.call('notesInfo', { notes: [noteId] });
      const fields = { Front: 'new', Back: 'b' };
      await t.client.call('addNote', { deckName: 'Deck', modelName: 'Basic', fields });

      expect(shown.notes).toMatchObject([{ modelName: 'Basic' }]);
      expect(await t.anki.noteIds('note:Basic')).toHaveLength(2);
    });

    it('a deletion after an export can be undone', async () => {
      await t.anki.add('Deck', 'a');
      const before = await t.anki.essence();
      await save({ deck: 'Deck', withScheduling: true });

      await t.client.call('deleteNotes', { query: 'deck:Deck', confirmDeletion: true });
      await t.client.call('undoChange');

      expect(await t.anki.essence()).toEqual(before);
    });

    it('keeps flags, due days, reviews and the preset', async () => {
      const { cardId } = await t.anki.add('Top::Deck', 'a', 'Basic', ['leech', 'x']);
      await t.anki.configure('Top::Deck', (preset) => (preset.new.perDay = 7));
      await t.anki.rate(cardId, 4);
      await t.anki.do('setDueDate', { cards: [cardId], days: '9!' });
      await t.anki.setCard(cardId, { flags: 3 });

      const held = await inAnotherAnki(
        await save({ deck: 'Top', withScheduling: true }),
        `card = col.get_card(col.find_cards("")[0])
result = [col.decks.name(card.did), card.flags, card.due - col.sched.today, card.note().tags,
  col.db.list("select ease from revlog where ease"), col.decks.config_dict_for_deck_id(card.did)["new"]["perDay"]]`,
      );

      expect(held).toEqual(['Top::Deck', 3, 9, ['leech', 'x'], [4], 7]);
    });

    it('shares new cards, and nothing of other notes, decks or study', async () => {
      const { cardId } = await t.anki.add('Deck', 'shared', 'Basic', ['marked', 'x']);
      await t.anki.add('Secret', 'Secret', 'Basic', ['Secret']);
      await t.anki.rate(cardId, 4);
      await t.anki.setCard(cardId, { flags: 3 });

      const path = await save({ query: 'shared' });

      const held = await inAnotherAnki(
        path,
        `result = [col.db.all("select type, queue, reps, flags from cards"), col.tags.all(), col.db.list("select id from revlog")]`,
      );
      expect(held).toEqual([[[0, 0, 0, 0]], ['x'], []]);
      const leaks = `import sys, zipfile
package = zipfile.ZipFile(sys.argv[1])
print(any(b"Secret" in package.read(name) for name in package.namelist()))`;
      expect(await python(['-c', leaks, path])).toContain('False');
    });

    it('packs the files of fields, templates and formulas, and no others', async () => {
      const formula = `latex-${createHash('sha1').update('$a<b$').digest('hex')}.png`;
      const used = ['_font.ttf', 'a b.png', formula, 'q&a.mp3'];
      for (const name of [...used, 'other.png', '_other.js']) await t.anki.store(name, png());
      const css = '@font-face { src: url("_font.ttf") }';
      const type = await t.anki.addNoteType(['A'], '{{A}}', '{{A}}', css);
      const A = '<img alt="x > y" src="a b.png">[sound:q&amp;a.mp3][$]a&lt;b[/$]';
      await t.anki.add('Deck', { A }, type);

      const path = await save({ deck: 'Deck' });

      expect(await inAnotherAnki(path, 'result = sorted(os.listdir(col.media.dir()))')).toEqual(
        used,
      );
    });
  },
  { MEDIA_IMPORT_DIR: folder },
);

import { join } from 'node:path';
import { onEachBackend } from '../support/backends';
import { python, scratchFolder } from '../support/files';
import { inAnotherAnki, makeOldest, makePackage } from '../support/packages';

const folder = scratchFolder();
const path = join(folder, 'in.apkg');

onEachBackend(
  (t) => {
    const countsOf = ({ created, updated, skipped, failed }) => ({
      ...{ created, updated, skipped, failed },
    });
    /** Imports after a dry run, which must change nothing and give the same counts. */
    const load = async (request = {}, call = t.client.call.bind(t.client)) => {
      const before = await t.anki.snapshot();
      const preview = await t.client.call('importNotes', { path, ...request, dryRun: true });
      expect(await t.anki.snapshot()).toEqual(before);
      const result = await call('importNotes', { path, ...request });
      expect(countsOf(preview)).toEqual(countsOf(result));
      return result;
    };
    const update = (call?) => load({ onDuplicate: 'update' }, call);
    const typeId = async (name = 'Basic') => (await t.anki.do('modelNamesAndIds'))[name];
    const texts = async () =>
      (await t.anki.snapshot()).notes
        .map(({ fields }) => Object.values<any>(fields).map(({ value }) => value))
        .sort();
    const fileIn = async (text: string) =>
      String(await t.anki.file(/src="(.*?)"/.exec(text)![1]!.replaceAll('&amp;', '&')));

    it.each([false, true])('imports notes, history and media (legacy: %s)', async (legacy) => {
      await makePackage(
        path,
        `store("a.png", "A"); store("Q&A.png", "B")
card = add(['<img src="a.png">', '<img src="Q&amp;A.png">'], deck="Top::Deck").cards()[0]
card.start_timer()
col.sched.answerCard(card, 4)
col.sched.set_due_date([card.id], "9!")`,
        { legacy },
      );

      expect(await load()).toMatchObject({ created: 1, detected: { decks: ['Top::Deck'] } });

      const [cardId] = await t.anki.cardIds('deck:Top::Deck prop:due=9');
      expect(await t.anki.ratings(cardId!)).toEqual([4]);
      expect(await Promise.all((await texts())[0].map(fileIn))).toEqual(['A', 'B']);
      await t.client.call('undoChange');
      expect([await texts(), await t.anki.files(), await t.anki.deckNames()]).toEqual([
        [],
        [],
        ['Default'],
      ]);
    });

    it('leaves an unrelated note that has the same id and note type', async () => {
      const { noteId } = await t.anki.add('Spanish', { Front: 'dog', Back: 'perro' });
      await makePackage(
        path,
        `adopt(${await typeId()})
add(["dog", "chien"], deck="French")
col.db.execute("update notes set id = ${noteId}, mod = mod + 100")
col.db.execute("update cards set nid = ${noteId}")`,
        { legacy: true },
      );

      expect(await update(t.doesAndUndoes)).toMatchObject({ created: 1, updated: 0 });

      expect((await t.anki.note(noteId)).fields.Back).toBe('perro');
      expect(await t.anki.noteIds('deck:French note:Basic chien')).toHaveLength(1);
    });

    it('knows a note by its guid in the next release, and says that it differs', async () => {
      await makePackage(path, 'add(["a", "wrong"], "one"); add(["b", "same"], "two")');
      await load();
      await makePackage(
        path,
        'add(["A", "right"], "one"); add(["b", "same"], "two"); add(["c", "new"], "three")',
      );

      expect(await load()).toMatchObject({
        ...{ created: 1, updated: 0, skipped: 2, samples: [{ fields: { Front: 'c' } }] },
        warnings: [expect.stringMatching(/1 note\. Pass onDuplicate/)],
      });
      expect(await update(t.doesAndUndoes)).toMatchObject({ created: 0, updated: 1, skipped: 2 });
      expect(await texts()).toEqual([
        ['A', 'right'],
        ['b', 'same'],
        ['c', 'new'],
      ]);
    });

    it('fails a note whose field has no place here, and updates the others', async () => {
      await makePackage(path, 'add(["a", "1"], "one"); add(["b", "1"], "two")');
      await load();
      await makePackage(
        path,
        `basic = col.models.by_name("Basic")
col.models.add_field(basic, col.models.new_field("Extra"))
col.models.update_dict(basic)
add(["a", "2", "more"], "one"); add(["b", "2", ""], "two")`,
      );

      expect(await update()).toMatchObject({
        ...{ success: true, updated: 1, failed: 1, skipped: 0 },
        problems: [{ line: 1, reason: expect.stringContaining('no field "Extra"') }],
      });
      expect((await texts()).join()).toBe('a,1,b,2');
    });

    it('an update brings new and changed pictures, and replaces no file', async () => {
      await makePackage(path, `store("1.png", "old"); add(['<img src="1.png">', ""], "one")`);
      await load();
      await makePackage(
        path,
        `store("1.png", "new"); store("More.png", "more")
add(['<img src="1.png">', '<img src="More.png">'], "one")`,
      );

      expect(await update(t.doesAndUndoes)).toMatchObject({ updated: 1 });

      expect(await Promise.all((await texts())[0].map(fileIn))).toEqual(['new', 'more']);
      expect(String(await t.anki.file('1.png'))).toBe('old');
      expect(await update()).toMatchObject({ updated: 0, skipped: 1 });
    });

    it('each of three packages keeps its own picture of one name', async () => {
      for (const name of ['a', 'b', 'c']) {
        const note = `add(["${name}", '<img src="1.png">'])`;
        await makePackage(path, `adopt(${await typeId()}); store("1.png", "${name}"); ${note}`);
        await load();
      }

      const pictures = await Promise.all((await texts()).map(([, back]) => fileIn(back)));
      expect(pictures).toEqual(['a', 'b', 'c']);
    });

    it.each([
      ['other styling', 'basic["css"] = "b {}"; basic["tmpls"][0]["qfmt"] += "!"', 0],
      ['one more field', 'col.models.add_field(basic, col.models.new_field("C"))', 1],
    ])('changes no note type when the package has %s', async (_, change, newTypes) => {
      const name = await t.anki.addNoteType(['Front', 'Back'], '{{Front}}', '{{Back}}');
      const { noteTypes } = await t.anki.snapshot();

      for (const front of ['a', 'b']) {
        await makePackage(
          path,
          `adopt(${await typeId(name)})
basic = col.models.by_name("Basic")
${change}
col.models.update_dict(basic)
add(["${front}"] * len(basic["flds"]))
col.db.execute("update notetypes set mtime_secs = mtime_secs + 100")
col.close(); col.reopen()`,
        );
        await load();
      }

      const after = (await t.anki.snapshot()).noteTypes;
      expect(after).toEqual(expect.arrayContaining(noteTypes));
      expect([after.length - noteTypes.length, (await texts()).length]).toEqual([newTypes, 2]);
    });

    it('changes no preset, and no deck that is there', async () => {
      await t.anki.add('Kept', 'kept');
      await t.anki.add('Gone', 'gone');
      await t.anki.configure('Gone', (preset) => (preset.new.perDay = 7));
      await t.anki.do('changeDeck', { cards: await t.anki.cardIds('kept'), deck: 'Gone::Kept' });
      const config = await t.anki.do('getDeckConfig', { deck: 'Gone' });
      await t.anki.do('setDeckConfigId', { decks: ['Gone::Kept'], configId: config.id });
      const request = { deck: 'Gone', path, withScheduling: true, overwrite: true };
      await t.client.call('exportNotes', request);
      await t.anki.empty();
      await t.anki.do('createDeck', { deck: 'Gone' });
      await t.anki.do('saveDeckConfig', {
        config: { ...config, new: { ...config.new, perDay: 3 } },
      });

      await load({}, t.doesAndUndoes);

      const presetOf = (deck: string) => t.anki.do('getDeckConfig', { deck });
      expect(await presetOf('Gone')).toMatchObject({ id: 1 });
      expect(await presetOf('Gone::Kept')).toMatchObject({ id: config.id, new: { perDay: 3 } });
    });

    it("keeps the description of a deck that a generator's package leaves out", async () => {
      await makePackage(
        path,
        `add(["a", ""], deck="Top")
col.decks.save(col.decks.by_name("Top") | {"desc": "mine"})`,
      );
      await load();
      await makePackage(path, 'add(["b", ""], deck="Top::Sub")', { legacy: true });
      await makeOldest(
        path,
        `update col set decks = (select json_group_object(key, json(value)) from json_each(decks)
           where json_extract(value, '$.name') != 'Top')`,
      );

      await load();

      await t.client.call('exportNotes', { deck: 'Top', path, overwrite: true });
      expect(await inAnotherAnki(path, 'result = col.decks.by_name("Top")["desc"]')).toBe('mine');
      expect(await t.anki.noteIds('deck:Top::Sub')).toHaveLength(1);
    });

    it('takes cards out of a filtered deck, with their due days', async () => {
      await makePackage(
        path,
        `card = add(["a", ""], deck="Home").cards()[0]
col.sched.set_due_date([card.id], "9!")
col.sched.rebuild_filtered_deck(col.decks.new_filtered("Cram"))
assert col.get_card(card.id).odid`,
      );

      await load();

      expect(await t.anki.deckNames()).toEqual(['Default', 'Home']);
      expect(await t.anki.cardIds('deck:Home prop:due=9')).toHaveLength(1);
    });

    it("takes the first scheduler's history, one guid for two notes, and ids from the future", async () => {
      await makePackage(path, 'add(["a", ""]); add(["b", ""])', { legacy: true });
      await makeOldest(
        path,
        `update col set conf = json_remove(conf, '$.schedVer', '$.sched2021');
         update notes set guid = 'same', id = id * 2;
         update cards set nid = nid * 2, type = 2, queue = 2, ivl = 4, factor = 2500;
         insert into revlog select id, id, 0, 3, 4, 0, 2500, 1000, 0 from cards`,
      );

      expect(await load()).toMatchObject({ created: 2 });

      expect(await t.anki.ratings((await t.anki.cardIds('a'))[0]!)).toEqual([4]);
      expect(await load()).toMatchObject({ created: 0, skipped: 2 });
    });

    it.each([
      // 600 Zstandard blocks, each of which repeats one byte 131,072 times.
      ['media', 'bytes.fromhex("28b52ffd0038" + "02001000" * 600)', /64 MB/],
      ['collection.anki21b', 'bytes.fromhex("28b52ffd00380200")', /damaged/],
      ['media', 'bytes.fromhex("28b52ffd00a002001000")', /window/],
      ['media', 'b" " * (65 << 20)', /64 MB/],
    ])('refuses a package whose %s is %s', async (entry, content, reason) => {
      const script = `import sys, zipfile
with zipfile.ZipFile(sys.argv[1], "w", zipfile.ZIP_DEFLATED) as package:
    for name, content in ({"collection.anki21b": b""} | {"${entry}": ${content}}).items():
        package.writestr(name, content)`;
      await python(['-c', script, path]);

      expect((await t.refuses('importNotes', { path })).error).toMatch(reason);
    });

    it.each([
      [
        'more than the limit of 200000',
        `with recursive n(i) as (select 1 union all select i + 1 from n where i < 200000)
           insert into notes select i, i, mid, 0, 0, '', '', '', 0, 0, '' from n, (select mid from notes)`,
      ],
      ['views or triggers', 'create trigger t after update on notes begin select 1; end'],
      ['has 1 fields', "update notes set flds = 'a'"],
    ])('refuses a package: %s', async (reason, sql) => {
      await makeOldest(await makePackage(path, 'add(["a", ""])', { legacy: true }), sql);

      expect((await t.refuses('importNotes', { path })).error).toContain(reason);
    });
  },
  { MEDIA_IMPORT_DIR: folder },
);

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { onEachBackend } from '../support/backends';
import { scratchFolder } from '../support/files';
import { interruptible } from '../support/meanwhile';

const folder = scratchFolder();
const exported = join(folder, 'out.csv');

onEachBackend(
  (t) => {
    const load = (content: string, request = {}) =>
      t.previewsAndDoes('importNotes', { content, ...request });
    const update = (content: string, request = {}) =>
      load(content, { onDuplicate: 'update', ...request });
    const held = async () =>
      (await t.anki.essence()).notes
        .map(
          ({ fields, cards }) => `${cards[0].deckName} ${fields.Front.value}=${fields.Back.value}`,
        )
        .sort();
    const save = async () => {
      await t.client.call('exportNotes', { query: 'deck:*', path: exported, overwrite: true });
      return readFileSync(exported, 'utf8');
    };
    const guids = async () =>
      parse(await save(), { bom: true, from_line: 7, relax_column_count: true }).map(
        (row) => row[3],
      );
    const addSeals = async (second = 'Verbs') => [
      await t.anki.add('Animals', { Front: 'seal', Back: 'foca' }),
      await t.anki.add(second, { Front: 'seal', Back: 'sellar' }),
    ];

    describe('an update', () => {
      it.each([
        { content: 'Front,Back,Deck\nseal,foca,Old name', onDuplicate: 'update' },
        { content: '#separator:comma\n#deck:Old name\n#if matches:update current\nseal,foca' },
      ])('does not bring back a renamed deck, given $content', async (request) => {
        await t.anki.add('Animals', { Front: 'seal', Back: 'foca' });

        expect((await t.refuses('importNotes', request)).hint).toContain('createDeck');
      });

      it.each([
        ['its row', 'Front,Back,Deck\nseal,cerrar,verbs', {}],
        [
          'its row, against the call',
          'Front,Back,Deck\nseal,cerrar,Verbs',
          { deckName: 'Animals' },
        ],
        ['the file', '#deck:Verbs\nseal,cerrar', {}],
        ['the call', 'seal,cerrar', { deckName: 'Verbs' }],
      ])('goes to the note in the deck that is named by %s', async (_, content, request) => {
        await addSeals();

        expect(await update(content, request)).toMatchObject({
          updated: 1,
          samples: [{ deck: 'Verbs', fields: { Back: 'cerrar' } }],
        });
        expect(await held()).toEqual(['Animals seal=foca', 'Verbs seal=cerrar']);
      });

      it.each([
        ['Animals', { deckName: 'Animals' }],
        ['Verbs', { deckName: 'Default' }],
        ['Verbs', {}],
      ])('names the notes if several fit (the second in %s, %j)', async (deck, request) => {
        const [first, second] = await addSeals(deck);
        const before = await held();

        expect(await update('seal,cerrar', request)).toMatchObject({
          success: false,
          problems: [
            { line: 1, reason: expect.stringMatching(`${first!.noteId}.*${second!.noteId}`) },
          ],
        });
        expect(await held()).toEqual(before);
      });

      it("never lands in another deck's note", async () => {
        await t.anki.add('English', { Front: 'pain', Back: 'dolor' });
        await t.anki.add('French', { Front: 'eau', Back: 'agua' });

        const unsure = await update('pain,pan', { deckName: 'French' });
        await update('Front,Back,Deck\npain,pan,French');

        expect(unsure.problems).toEqual([
          { line: 1, reason: expect.stringContaining('(English)') },
        ]);
        expect(await held()).toEqual(['English pain=dolor', 'French eau=agua', 'French pain=pan']);
      });

      it.each([{ deckName: 'A' }, {}])('with %j finds a note in a subdeck', async (request) => {
        await t.anki.add('A::B', 'a');

        await update('a,new', request);

        expect(await held()).toEqual(['A::B a=new']);
      });

      it('follows the guid, whatever became of the first field and the deck', async () => {
        const [, verb] = await addSeals('Animals');
        const text = (await save()).replace('"seal","sellar"', '"to seal","cerrar"');
        await t.anki.do('changeDeck', { cards: verb!.cards, deck: 'Verbs' });

        const result = await t.doesAndUndoes('importNotes', {
          content: text,
          onDuplicate: 'update',
        });

        expect(result).toMatchObject({ created: 0, updated: 1, skipped: 1 });
        expect(await held()).toEqual(['Animals seal=foca', 'Verbs to seal=cerrar']);
      });

      it('by guid needs neither the note type nor every field', async () => {
        await t.anki.add('A', { Front: 'a', Back: 'b' }, 'Basic (and reversed card)');
        const [{ guid }] = await t.anki.sql('select guid from notes');
        const content = JSON.stringify([{ guid, Back: 'new' }]);

        const wrong = await update(content, { modelName: 'Basic' });
        await update(content);

        expect(wrong.problems[0].reason).toContain('whose type is');
        expect(await held()).toEqual(['A a=new']);
      });

      it('spares a note that was edited in Anki after the export', async () => {
        const [animal] = await addSeals();
        const content = (await save()).replace('sellar', 'cerrar');
        const note = { id: animal!.noteId, fields: { Back: 'foca, my mnemonic' } };
        await t.anki.do('updateNoteFields', { note });

        expect((await update(content)).problems).toEqual([
          { line: 7, reason: expect.stringContaining('my mnemonic') },
        ]);
        expect(await held()).toEqual(['Animals seal=foca, my mnemonic', 'Verbs seal=cerrar']);
      });

      it('refuses a character that Anki would drop', async () => {
        await t.anki.add('A', 'a');

        expect((await update('[["a", "\\frac"]]')).problems[0].reason).toContain('cannot store');
        expect(await held()).toEqual(['A a=answer']);
      });

      it('leaves text that came from the note as it is', async () => {
        await t.anki.add('A', { Front: 'a', Back: '**raw** & x\ny' });

        expect(await update('[["a", "**raw** & x\\ny"]]')).toMatchObject({ skipped: 1 });
      });
    });

    it('says that a corrected row differs from its note, and how to update it', async () => {
      await load('a,wrong\nb,right', { deckName: 'Default' });

      const again = await load('a,corrected\nb,right', { deckName: 'Default' });

      expect(again).toMatchObject({
        skipped: 2,
        differing: [{ line: 1, reason: expect.stringMatching(/differs from note \d+.*Back/) }],
        warnings: [expect.stringContaining('onDuplicate: "update"')],
        samples: [{ fields: { Front: 'b' } }],
      });
      expect(await held()).toEqual(['Default a=wrong', 'Default b=right']);
    });

    it('adds one first field to each deck that names it, once', async () => {
      const content = 'Front,Back,Deck\nseal,foca,Animals\nseal,sellar,Verbs';

      await load(content, { createDeck: true });

      expect(await load(content)).toMatchObject({ skipped: 2 });
      expect(await held()).toEqual(['Animals seal=foca', 'Verbs seal=sellar']);
    });

    it("gives a new note its row's guid, and its cards their place in line", async () => {
      const { cardId } = await t.anki.add('A', 'first');
      const content = 'guid,Front,Back\nw-1,a,b\n,c,d\nw-2,a,e\nw-1,a,b';
      const request = { deckName: 'A', modelName: 'Basic (and reversed card)', tags: ['x'] };

      const result = await load(content, request);
      await update('guid,Front,Back\nw-2,f,e', request);

      expect(result).toMatchObject({ created: 3, skipped: 1, failed: 0 });
      expect(await held()).toEqual(['A a=b', 'A c=d', 'A f=e', 'A first=answer']);
      const cards = await t.anki.do('cardsInfo', { cards: await t.anki.cardIds('tag:x is:new') });
      const { due } = await t.anki.card(cardId);
      expect(cards.map((card) => card.due > due)).toEqual(Array(6).fill(true));
    });

    it('makes each note once if two servers import one file at once', async () => {
      const request = { content: 'a,b\nc,d', deckName: 'Default' };
      const { client, meanwhile } = await interruptible(t.anki);
      meanwhile('just before the write', () => t.client.call('importNotes', request));

      expect(await client.call('importNotes', request)).toMatchObject({ created: 0, skipped: 2 });
      expect(await held()).toEqual(['Default a=b', 'Default c=d']);
    });

    it('undoes an import of notes with guids', async () => {
      const request = { content: 'guid,Front,Back\nw-1,a,b', deckName: 'New', createDeck: true };

      expect(await t.doesAndUndoes('importNotes', request)).toMatchObject({ created: 1 });
    });

    it('exports a CSV that comes back byte for byte, with its guids', async () => {
      await addSeals('Animals');
      await t.anki.add('A::B', { Front: 'a &lt;= b', Back: ' "x";=1\t' }, 'Basic', ['a,b']);
      await t.anki.add('A', { Text: '{{c1::a}} {{c3::b}}' }, 'Cloze');
      const [before, text] = [await t.anki.essence(), await save()];
      await t.anki.empty();
      writeFileSync(join(folder, 'in.csv'), text);

      await t.client.call('importNotes', { path: 'in.csv', createDeck: true });

      const ordsOf = ({ notes }) => notes.map(({ cards }) => cards.map(({ ord }) => ord));
      expect([await save(), ordsOf(await t.anki.essence())]).toEqual([text, ordsOf(before)]);
      expect(text).toContain('"a &lt;= b"');
      expect(new Set(await guids()).size).toBe(4);
      expect(await load(text)).toMatchObject({ skipped: 4 });
      expect(await load(text, { onDuplicate: 'add' })).toMatchObject({ created: 4 });
    });
  },
  { MEDIA_IMPORT_DIR: folder },
);

import { cpSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stringify } from 'csv-stringify/sync';
import { uniqueName } from '../support/anki';
import { onEachBackend } from '../support/backends';
import { connect } from '../support/client';
import { scratchFolder } from '../support/files';
import { Proxy } from '../support/proxy';

const MANY = 2010;
const numbered = (word: string, count = MANY) =>
  Array.from({ length: count }, (_, index) => `${word} ${index}`);
const csv = (fronts: string[]) => fronts.map((front) => `${front};back`).join('\n');

onEachBackend((t) => {
  const request = (deckName: string, fronts: string[], more = {}) => ({
    ...{ deckName, createDeck: true, modelName: 'Basic', format: 'html' },
    ...{ content: `#separator:semicolon\n${csv(fronts)}`, ...more },
  });
  /** The fronts of a deck's cards, by their place in line. No two notes may share a place. */
  const inLine = async (deck: string): Promise<string[]> => {
    const rows = await t.anki.sql(
      `select sfld, due from cards c join notes n on n.id = nid
       where c.id in (${await t.anki.cardIds(`deck:${deck}`)}) and ord = 0 order by due`,
    );
    expect(new Set(rows.map(({ due }) => due)).size).toBe(rows.length);
    return rows.map(({ sfld }) => sfld);
  };
  const watched = async () => {
    const proxy = await Proxy.before(t.anki.url);
    return { proxy, client: await connect({ ANKI_CONNECT_URL: proxy.url }) };
  };
  /** A collection that has given out as many positions, as any that was used for a while has. */
  const used = (fronts: string[] = []) =>
    t.anki.addAll('Old', [...numbered('old', MANY + 1), ...fronts]);

  it('adds thousands of rows in one step, after earlier cards and before later ones', async () => {
    await t.anki.add('New::Earlier', 'earlier');
    await used(['plain twin', '<b>bold</b> twin', 'café', 'R&amp;D']);
    const { proxy, client } = await watched();
    const twins = ['<i>plain</i> twin', 'bold twin', 'cafe\u0301', 'R&D'];
    const before = await t.anki.noteIds();

    const result = await client.call(
      'importNotes',
      request('New', [...twins, ...numbered('row')], { tags: ['big'] }),
    );
    await t.anki.add('New', 'later');

    expect(result).toMatchObject({ created: MANY, skipped: 4, failed: 0 });
    expect(await inLine('New')).toEqual(['earlier', ...numbered('row'), 'later']);
    expect(await t.anki.noteIds('deck:New tag:big back:back')).toHaveLength(MANY);
    expect(proxy.count('addNote')).toBe(0);
    expect(proxy.count('findNotes')).toBeLessThan(20);
    await client.call('undoChange');
    expect(await t.anki.noteIds('-later')).toEqual(before);
  });

  it('keeps that order where the deck ends in a card that was just added', async () => {
    await used();
    await t.anki.add('New::Earlier', 'earlier');

    await t.client.call('importNotes', request('New', numbered('row')));
    await t.anki.add('New', 'later');

    expect(await inLine('New')).toEqual(['earlier', ...numbered('row'), 'later']);
  });

  it('makes each note once if two servers import the rows at once', async () => {
    await used();
    const { proxy, client } = await watched();
    const same = request('Default', numbered('row'), { modelName: 'Basic (and reversed card)' });
    let other: Promise<unknown> | undefined;
    proxy.fault = async ({ has, forward }) => {
      if (has('importPackage') || has('engine.addNotes'))
        await (other ??= t.client.call('importNotes', same));
      return forward();
    };

    await client.call('importNotes', same);

    expect(await other).toMatchObject({ created: MANY });
    expect(await inLine('Default')).toEqual(numbered('row'));
    expect(await t.anki.cardIds('deck:Default')).toHaveLength(2 * MANY);
  });

  describe("where Anki's importer would give other notes than adding does", () => {
    const REFERENCES = ['[sound:who?.mp3]', '<img src="">', '<img src="a?.png/">'];
    const FRONTS = ['{{A}}', '{{Deck}}{{C}}', '{{#Tags}}{{B}}{{/Tags}}', '<!-- {{B}} -->{{C}}'];
    const oddType = async () => {
      const modelName = uniqueName('Odd');
      const cardTemplates = FRONTS.map((Front, at) => ({ Name: `Card ${at}`, Front, Back: 'x' }));
      await t.anki.do('createModel', { modelName, inOrderFields: ['A', 'B', 'C'], cardTemplates });
      return modelName;
    };
    const ordsOf = async (query: string) =>
      (await t.anki.do('cardsInfo', { cards: await t.anki.cardIds(query) }))
        .map(({ ord }) => ord)
        .sort();

    it('many rows keep a reference to a file as typed', async () => {
      await used();

      await t.client.call('importNotes', request('New', [...numbered('row'), 'x <img src="">']));

      const [noteId] = await t.anki.noteIds('front:x*');
      expect((await t.anki.note(noteId!)).fields.Front).toBe('x <img src="">');
    });

    it('rows with guids keep their text, and get the cards that Anki makes', async () => {
      const modelName = await oddType();
      await t.anki.add('Added', { A: 'added', B: 'b' }, modelName, ['tagged']);
      const load = (modelName: string, rows: string[][]) =>
        t.client.call('importNotes', {
          ...{
            deckName: 'Imported',
            createDeck: true,
            modelName,
            format: 'html',
            tags: ['tagged'],
          },
          content: stringify(rows),
        });

      await load(modelName, [
        ['guid', 'A', 'B'],
        ['odd', 'imported', 'b'],
      ]);
      await load('Basic', [
        ['guid', 'Front', 'Back'],
        ...REFERENCES.map((text, at) => [`g${at}`, `q${at}`, text]),
      ]);

      expect(await ordsOf('a:imported')).toEqual(await ordsOf('deck:Added'));
      expect(await t.anki.cardIds('a:imported -deck:Imported')).toEqual([]);
      expect(
        await t.anki.sql("select guid, flds from notes where guid like 'g_' order by guid"),
      ).toEqual(REFERENCES.map((text, at) => ({ guid: `g${at}`, flds: `q${at}\x1f${text}` })));
    });
  });

  it('adds the rows if a copy of the collection lies where Anki, on another computer, has its own', async () => {
    await used();
    const { proxy, client } = await watched();
    const [own, copy] = [dirname(await t.anki.do('getMediaDirPath')), scratchFolder()];
    cpSync(own, copy, { recursive: true });
    proxy.fault = async ({ forward }) =>
      JSON.parse(JSON.stringify(await forward()).replaceAll(own, copy));

    const result = await client.call('importNotes', request('New', numbered('row')));

    expect([result.created, proxy.count('importPackage')]).toEqual([MANY, 0]);
    expect(readdirSync(join(copy, 'collection.media'))).toEqual([]);
  });

  it('shuffles rows with guids into a deck with random insertion, and moves no other card', async () => {
    const { cardId } = await t.anki.add('Random', 'earlier');
    await t.anki.configure('Random', (preset) => (preset.new.order = 0));
    const { due } = await t.anki.card(cardId);
    const content = ['guid,Front,Back', ...numbered('row', 30).map((row) => `${row},${row},back`)];

    await t.client.call('importNotes', { deckName: 'Random', content: content.join('\n') });

    const cards = await t.anki.do('cardsInfo', { cards: await t.anki.cardIds('row') });
    const places = cards.map((card) => card.due);
    expect(places).toHaveLength(30);
    expect(places).not.toEqual(places.toSorted((a, b) => a - b));
    expect((await t.anki.card(cardId)).due).toBe(due);
  });
});

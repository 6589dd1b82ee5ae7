import { TestAnki } from '../support/anki';
import { onEachBackend, onEngine } from '../support/backends';
import { connect } from '../support/client';
import { scratchCollection, scratchHome, withLibrary } from '../support/files';
import { Proxy } from '../support/proxy';

const ALL = { query: 'deck:*', confirmDeletion: true };
const DAY = 86_400;

onEachBackend((t) => {
  const undo = () => t.client.call('undoChange');
  async function studiedCard() {
    const { cardId } = await t.anki.add('Deck', 'a');
    await t.anki.rate(cardId, 4, 3);
    await t.anki.setCard(cardId, {
      memory_state: { stability: 412.3456, difficulty: 6.789 },
      ...{ desired_retention: 0.85, decay: 0.25, last_review_time: 1_700_000_000 },
      custom_data: '{"v":1}',
    });
    return cardId;
  }

  it.each([
    ['deleteNotes', ALL],
    ['forgetCards', { query: 'deck:*' }],
  ])('the undo of %s gives back the guid and FSRS memory', async (tool, request) => {
    await studiedCard();
    const held = () => t.anki.sql('select guid, c.data from cards c join notes n on n.id = nid');
    const before = await held();

    await t.doesAndUndoes(tool, request);
    await undo();

    expect(before[0].data).toContain('412.34');
    expect(await held()).toEqual(before);
  });

  it.each([-2, -3])('a card comes back in the buried queue %i', async (queue) => {
    const { cardId } = await t.anki.add('Deck', 'a');
    for (const [tool, request] of [
      ['suspend', {}],
      ['buryCards', { bury: false }],
    ] as const) {
      await t.anki.do('unsuspend', { cards: [cardId] });
      await t.anki.setCard(cardId, { queue });

      await t.doesAndUndoes(tool, { cards: [cardId], ...request });
    }
  });

  it('a removed field comes back with its font, and sorts the browser again or says that it does not', async () => {
    const modelName = await t.anki.addNoteType(['A', 'B'], '{{B}}', '{{A}}');
    const field = { modelName, fieldName: 'A' };
    await t.anki.do('modelFieldReposition', { ...field, index: 1 });
    await t.anki.do('modelFieldSetFont', { ...field, font: 'Noto Sans' });
    await t.anki.do('modelFieldSetDescription', { ...field, description: 'The word' });
    await t.client.call('removeModelField', { ...field, confirmDeletion: true });

    const { differs } = await undo();

    const [{ flds, sortf }] = await t.anki.do('findModelsByName', { modelNames: [modelName] });
    expect(flds[1]).toMatchObject({ name: 'A', font: 'Noto Sans', description: 'The word' });
    expect(differs).toEqual(sortf === 1 ? undefined : [expect.stringContaining('isSortField')]);
    if (t.anki.editsLog) expect(sortf).toBe(1);
  });

  it('a deck with random insertion order keeps its new cards in their order', async () => {
    const notes = await t.anki.addAll('Deck::Sub', [...'abcdefgh']);
    await t.anki.addAll('Deck', [...'stuvwxyz']);
    for (const deck of ['Deck', 'Deck::Sub'])
      await t.anki.configure(deck, (preset) => (preset.new.order = 0));
    const preset = async () => ({
      ...(await t.anki.do('getDeckConfig', { deck: 'Deck' })),
      mod: 0,
    });
    const before = await preset();

    await t.doesAndUndoes('deleteNotes', { notes: [notes[3].noteId], confirmDeletion: true });

    expect(await preset()).toEqual(before);
  });

  it('says so if a deleted note is there again under another id, and makes no second one', async () => {
    const content = '#guid column:1\n#separator:tab\nsame-guid\ta\tb';
    const file = { content, deckName: 'Default', modelName: 'Basic' };
    await t.client.call('importNotes', file);
    await t.anki.rate((await t.anki.cardIds('deck:*'))[0], 4);
    const { changeId } = await t.client.call('deleteNotes', ALL);
    await t.client.call('importNotes', file);

    const { restored, conflicts } = await t.client.call('undoChange', { changeId });

    const [noteId, ...others] = await t.anki.noteIds();
    expect([restored, others]).toEqual([0, []]);
    expect(conflicts).toEqual([{ noteId, reason: expect.stringContaining('there again') }]);
    const { differs } = await t.client.call('undoChange', { changeId, force: true });
    expect(differs).toContainEqual(expect.stringContaining('New guids'));
    expect(await t.anki.noteIds('is:review')).toHaveLength(1);
  });

  it('says what still differs, in a dry run too', async () => {
    await studiedCard();
    await t.client.call('deleteNotes', ALL);
    const deletion = await t.previewsAndDoes('undoChange', {});
    await t.client.call('forgetCards', { query: 'deck:*' });
    const reset = await t.previewsAndDoes('undoChange', {});

    if (deletion.differs) {
      expect(t.anki.editsLog).toBe(false);
      expect([...deletion.differs, ...reset.differs]).toEqual(
        ['New ids', 'old rows of 2 reviews', 'keeps a row'].map((text) =>
          expect.stringContaining(text),
        ),
      );
    } else {
      expect([
        reset.differs,
        (await t.anki.sql('select * from revlog where cid in (select id from cards)')).length,
      ]).toEqual([undefined, 2]);
    }
  });
});

onEngine(
  (t) => {
    const TABLES = [
      'select id, guid, mid, mod, tags, flds, sfld, csum from notes',
      'select id, nid, did, ord, data from cards',
      'select * from revlog',
      'select * from graves where oid in (select id from notes union select id from cards)',
    ];
    const tables = () => Promise.all(TABLES.map((query) => t.anki.sql(query)));

    it.each([
      ['deleteNotes', ALL],
      ['forgetCards', { query: 'deck:*' }],
      ['setDueDate', { query: 'deck:*', days: '7' }],
      ['changeNoteType', { query: 'deck:*', modelName: 'Basic', confirm: true }],
    ])('the undo of %s leaves the same ids, and no row more in the log', async (tool, request) => {
      const { cards } = await t.anki.add('Deck', 'a', 'Basic (and reversed card)', ['x']);
      for (const cardId of cards) await t.anki.rate(cardId, 4);
      const before = await tables();

      await t.client.call(tool, request);
      expect((await t.client.call('undoChange')).differs).toBeUndefined();

      const withoutMod = tool === 'changeNoteType' ? { mod: expect.any(Number) } : {};
      expect(await tables()).toEqual([[{ ...before[0][0], ...withoutMod }], ...before.slice(1)]);
    });
  },
  { ANKI_MCP_ENABLE: 'changeNoteType' },
);

describe.each([
  ['classic AnkiConnect', true, false],
  ['classic AnkiConnect on another computer', true, true],
  ['the engine', false, false],
])('with FSRS on %s', (_, classic, isElsewhere) => {
  it('a card has the same four buttons after the undo of a deletion and of a reset', async () => {
    const file = scratchCollection();
    await withLibrary(
      file,
      `
import time
from anki.cards_pb2 import FsrsMemoryState
col.set_config("fsrs", True)
note = col.new_note(col.models.by_name("Basic"))
note["Front"] = "a"
col.add_note(note, 1)
card = note.cards()[0]
card.type, card.queue, card.due, card.ivl, card.factor, card.reps = 2, 2, 0, 200, 2500, 1
card.memory_state = FsrsMemoryState(stability=412.34, difficulty=3.217)
col.update_card(card)
col.db.execute("insert into revlog values (?, ?, 0, 3, 200, 90, 2500, 900, 1)", int(time.time() - 200 * ${DAY}) * 1000, card.id)`,
    );
    const anki = await TestAnki.start({ file, classic });
    const proxy = await Proxy.before(anki.url);
    proxy.fault = async ({ forward }) => {
      const reply = JSON.stringify(await forward());
      return JSON.parse(
        isElsewhere ? reply.replaceAll('collection.media', 'far/away.media') : reply,
      );
    };
    const client = await connect({ ANKI_CONNECT_URL: proxy.url });
    const memory = async () => {
      const { s, d } = JSON.parse((await anki.sql('select data from cards'))[0].data);
      const [cardId] = await anki.cardIds('deck:*');
      return { s, d, buttons: (await anki.card(cardId)).nextReviews };
    };
    const before = await memory();

    await client.call('forgetCards', { query: 'deck:*' });
    await client.call('undoChange');
    expect(await memory()).toEqual(before);

    await client.call('deleteNotes', ALL);
    const { differs = [] } = await client.call('undoChange');
    // Anki adds some chance to the intervals, by the card's id.
    expect(await memory()).toEqual(classic ? { ...before, buttons: expect.anything() } : before);
    expect(differs.join().includes('New guids')).toBe(isElsewhere);
  });
});

describe.each([
  ['classic AnkiConnect', true],
  ['the engine', false],
])('on %s', (_, classic) => {
  it('a synced deletion of many notes whose ids and log rows are adjacent comes back whole', async () => {
    const [file, ANKI_MCP_HOME, COUNT] = [scratchCollection(), scratchHome(), 1500];
    await withLibrary(
      file,
      `
from anki.collection import AddNoteRequest
notes = [col.new_note(col.models.by_name("Basic")) for _ in range(${COUNT})]
for index, note in enumerate(notes):
    note["Front"] = str(index)
col.add_notes([AddNoteRequest(note, 1) for note in notes])
col.db.execute("update cards set id = 1600000000000 + due, nid = 1600000000000 + due")
col.db.execute("update notes set id = 1600000000001 + sfld")
for ease in (1, 3):
    col.db.execute("insert into revlog select id * 2 - 1500000000000 + ?1 / 2, id, 0, ?1, 1, 1, 0, 0, 0 from cards", ease)`,
    );
    const start = async () => {
      const anki = await TestAnki.start({ file, classic });
      return { anki, client: await connect({ ANKI_CONNECT_URL: anki.url, ANKI_MCP_HOME }) };
    };
    const first = await start();
    const { changeId } = await first.client.call('deleteNotes', ALL);
    await first.anki.stop();
    await withLibrary(file, 'col.db.execute("update graves set usn = 1")');
    const { anki, client } = await start();

    expect((await client.call('undoChange', { changeId })).restored).toBe(COUNT);

    const logs = `select (select group_concat(ease) from (select ease from revlog where cid = c.id order by id)) log,
      count() cards from cards c where id not in (select oid from graves) group by log`;
    expect(await anki.sql(logs)).toEqual([{ log: '1,3', cards: COUNT }]);
  }, 300_000);
});

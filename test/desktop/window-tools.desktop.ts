import type { TestAnki } from '../support/anki';
import { connect, type TestClient } from '../support/client';
import { png } from '../support/files';
import { CUT, Proxy } from '../support/proxy';
import { Desktop } from './desktop';

const OPT_IN = { ANKI_MCP_ENABLE: 'guiDeckReview,guiAnswerCard' };
const ROWS = 'list(Browser.table._model._items)';
const SELECTED = 'list(Browser.selected_cards())';

let desktop: Desktop;
let anki: TestAnki;
beforeAll(async () => {
  desktop = await Desktop.start();
  ({ anki } = desktop);
});
afterEach(() => desktop.reset());

const WAYS: [string, () => Promise<string>][] = [
  ['our add-on', async () => desktop.real.url],
  ["an old AnkiConnect's actions", async () => (await desktop.asOldAnkiConnect()).url],
];
if (process.env.ANKI_TEST_ADDON)
  WAYS.push(['AnkiConnect', async () => desktop.real.ankiConnectUrl!]);

describe.each(WAYS)('through %s', (way, address) => {
  let url: string;
  let client: TestClient;
  beforeAll(async () => {
    url = await address();
    client = await connect({ ANKI_CONNECT_URL: url, ...OPT_IN });
  });

  it('the browser shows a search in the order asked, and selects a card in or out of it', async () => {
    const [b, c, a] = await anki.addAll('Words', ['b', 'c', 'a']);
    const outside = await anki.add('Other', 'elsewhere');
    const browse = (columnId: string, order: string) =>
      client.call('guiBrowse', { query: 'deck:Words', reorderCards: { columnId, order } });
    expect(await client.call('guiSelectedNotes')).toMatchObject({ noteIds: [], noteCount: 0 });

    expect(await browse('noteFld', 'descending')).toMatchObject({
      cardIds: [b.cardId, c.cardId, a.cardId],
      cardCount: 3,
    });
    await desktop.shows(ROWS, [c.cardId, b.cardId, a.cardId]);
    await browse('cardDue', 'ascending');
    await desktop.shows(ROWS, [b.cardId, c.cardId, a.cardId]);

    await client.call('guiSelectCard', { card: c.cardId });
    expect(await desktop.see(`[${SELECTED}, len(${ROWS})]`)).toEqual([[c.cardId], 3]);
    await desktop.run('Browser.form.actionSelectAll.trigger(); Browser.table.select_all()');
    expect((await client.call('guiSelectedNotes')).noteIds.sort()).toEqual(
      await anki.noteIds('deck:Words'),
    );

    await client.call('guiSelectCard', { card: outside.cardId });
    expect(await desktop.see(SELECTED)).toEqual([outside.cardId]);
  });

  it('selecting the second card of a note opens the browser on that card', async () => {
    const { cards } = await anki.add(
      'Words',
      { Front: 'f', Back: 'b' },
      'Basic (and reversed card)',
    );

    expect(await client.call('guiSelectCard', { card: cards[1] })).toEqual({
      success: true,
      cardId: cards[1],
      browserOpen: true,
    });
    expect(await desktop.see(`[Browser.isVisible(), ${SELECTED}]`)).toEqual([true, [cards[1]]]);
  });

  it('an edit to a note that is open in the editor shows there, and outlasts the next keystroke', async () => {
    const { noteId } = await anki.add('Words', { Front: 'hola', Back: 'old' });
    await client.call('guiEditNote', { note: noteId });
    await desktop.editorShows('Browser', ['hola', 'old']);

    await client.call('updateNoteFields', { note: { id: noteId, fields: { Back: 'new' } } });
    await desktop.editorShows('Browser', ['hola', 'new']);
    await desktop.type('Browser', 0, '!');

    await desktop.shows(async () => (await anki.note(noteId)).fields, {
      Front: 'hola!',
      Back: 'new',
    });
  });

  it('the Add window takes a draft, which is saved only by the user', async () => {
    await anki.do('createDeck', { deck: 'Spanish' });
    const note = {
      deck: 'spanish',
      model: 'cloze',
      fields: { text: '{{c1::hola}}' },
      tags: ['a b'],
    };

    expect(await client.call('guiAddCards', { note })).toMatchObject({
      deckName: 'Spanish',
      modelName: 'Cloze',
    });
    await desktop.editorShows('AddCards', ['{{c1::hola}}', '']);
    expect(await anki.noteIds()).toEqual([]);

    await desktop.run('AddCards.addButton.click()');
    await desktop.shows(
      async () => (await anki.noteIds('deck:Spanish note:Cloze tag:a_b hola')).length,
      1,
    );
  });

  it("the main window goes to a deck's overview, and back to the deck list", async () => {
    await anki.add('JLPT_N5', 'a');
    await anki.add('JLPT-N5', 'b');

    expect((await client.call('guiDeckOverview', { name: 'jlpt_n5' })).deckName).toBe('JLPT_N5');
    expect(await desktop.see('[mw.state, col.decks.current()["name"]]')).toEqual([
      'overview',
      'JLPT_N5',
    ]);
    await desktop.mainPageShows('Study Now');

    await client.call('guiDeckBrowser');
    expect(await desktop.see('mw.state')).toBe('deckBrowser');
    await desktop.mainPageShows('JLPT-N5');
  });

  it('the card under review is read without its answer, and turned both ways', async () => {
    await anki.store('map.png', png());
    const Text = 'The capital is {{c1::Lima}}<img src="map.png">';
    const { cardId } = await anki.add('Places', { Text }, 'Cloze');
    await desktop.review('Places');

    const asked = await client.raw('guiCurrentCard');
    expect(asked.data.cardInfo).toMatchObject({
      cardId,
      deckName: 'Places',
      modelName: 'Cloze',
      buttons: [1, 2, 3, 4],
    });
    expect(asked.data.cardInfo.question).toContain('The capital is [...]');
    expect(asked.data.cardInfo.nextReviews[0]).toBe('<1m');
    expect(asked.text).not.toContain('Lima');
    expect(asked.media).toMatchObject([{ type: 'image' }]);
    expect((await client.call('guiCurrentCard', { show_answer: true })).cardInfo.answer).toContain(
      'Lima',
    );
    expect(await desktop.see('mw.reviewer.state')).toBe('question');

    expect(await client.call('guiShowAnswer')).toEqual({ success: true, inReview: true });
    await desktop.mainPageShows('The capital is Lima');
    await client.call('guiShowQuestion');
    await desktop.mainPageShows('The capital is [...]');
  });

  it('a review is started and rated once, and the rating undone', async () => {
    const [first, second] = await anki.addAll('Words', ['uno', 'dos']);

    const { inReview, hint } = await client.call('guiDeckReview', { name: 'Words' });
    expect([inReview, await desktop.see('mw.state')]).toEqual([true, 'review']);
    expect(/press S twice/.test(hint)).toBe(way !== 'our add-on');
    if (hint) {
      for (const screen of ['Study Now', 'uno']) {
        await desktop.moveOn('mw.onStudyKey()');
        await desktop.mainPageShows(screen);
      }
    }
    await desktop.mainPageShows('uno');
    expect(await client.fails('guiAnswerCard', { rating: 4 })).toMatchObject({ code: 'conflict' });
    await client.call('guiShowAnswer');
    const twice = await Promise.all(
      [4, 4].map((rating) => client.raw('guiAnswerCard', { rating })),
    );

    expect(twice.map(({ data }) => data.cardId ?? data.code).sort()).toEqual([
      first.cardId,
      'conflict',
    ]);
    expect([await anki.ratings(first.cardId), await anki.ratings(second.cardId)]).toEqual([
      [4],
      [],
    ]);
    await desktop.mainPageShows('dos');

    expect((await client.call('guiUndo')).undone).toBe(true);
    expect(await anki.ratings(first.cardId)).toEqual([]);
  });

  it('outside a review, and with nothing to study or undo, nothing is claimed', async () => {
    for (const tool of ['guiCurrentCard', 'guiShowQuestion', 'guiShowAnswer']) {
      expect(await client.call(tool)).toEqual({ success: true, inReview: false });
    }
    expect((await client.fails('guiAnswerCard', { rating: 3 })).code).toBe('conflict');
    expect(await client.call('guiUndo')).toMatchObject({
      undone: way === 'our add-on' ? false : null,
      hint: expect.any(String),
    });
    expect((await client.call('guiDeckReview', { name: 'Default' })).inReview).toBe(false);
  });

  it('bad input opens no window and changes nothing', async () => {
    const { noteId } = await anki.add('Spanish', 'a');
    const draft = { deckName: 'Spanish', modelName: 'Basic', fields: { Front: 'a' } };
    const before = await anki.snapshot();

    for (const [tool, args, code, advice] of [
      ['guiBrowse', { query: '(open' }, 'invalidInput', 'search'],
      [
        'guiBrowse',
        { query: '', reorderCards: { columnId: 'question', order: 'ascending' } },
        'invalidInput',
        'noteFld',
      ],
      ['guiSelectCard', { card: 123 }, 'notFound', '123'],
      ['guiEditNote', { note: noteId - 1 }, 'notFound', 'no note'],
      ['guiDeckOverview', { name: 'Spansih' }, 'notFound', 'Spanish'],
      ['guiDeckReview', { name: 'Spansih' }, 'notFound', 'Spanish'],
      ['guiAddCards', { note: { ...draft, deckName: 'Spansih' } }, 'notFound', 'Spanish'],
      ['guiAddCards', { note: { ...draft, fields: { Bakc: 'a' } } }, 'invalidInput', 'Front, Back'],
    ] as const) {
      const failure = await client.fails(tool, args);
      expect([tool, failure.code, failure.error + failure.hint]).toEqual([
        tool,
        code,
        expect.stringContaining(advice),
      ]);
    }
    expect(await desktop.see('[aqt.dialogs.allClosed(), mw.state]')).toEqual([true, 'deckBrowser']);
    expect(await anki.snapshot()).toEqual(before);
  });

  it('read-only mode allows moving about, and blocks what could change content', async () => {
    const { noteId } = await anki.add('Words', 'a');
    const reader = await connect({ ANKI_CONNECT_URL: url, READ_ONLY: 'true' });
    const note = { deckName: 'Words', modelName: 'Basic', fields: {} };

    for (const [tool, args] of [
      ['guiUndo', {}],
      ['guiEditNote', { note: noteId }],
      ['guiAddCards', { note }],
    ] as const) {
      expect((await reader.fails(tool, args)).error).toContain('read-only mode');
    }
    await reader.call('guiDeckOverview', { name: 'Words' });

    expect(await anki.noteIds('deck:Words')).toEqual([noteId]);
    expect(await desktop.see('[aqt.dialogs.allClosed(), mw.state]')).toEqual([true, 'overview']);
  });

  it('the status says whether our add-on is there', async () => {
    const { can, cannot, hint } = await client.call('ankiStatus');

    expect(can).toContain("show things in Anki's window");
    expect([cannot.length, hint]).toEqual(
      way === 'our add-on'
        ? [0, undefined]
        : expect.arrayContaining([expect.stringContaining('install-addon')]),
    );
  });
});

it('a rating or an undo whose reply is lost is not sent again', async () => {
  const [{ cardId }] = await anki.addAll('Words', ['uno', 'dos']);
  const proxy = await Proxy.before(desktop.real.url);
  const client = await connect({ ANKI_CONNECT_URL: proxy.url, ...OPT_IN });
  await desktop.review('Words');
  await client.call('guiShowAnswer');

  proxy.once('guiAnswerCard', ({ forward }) => forward().then(() => CUT));
  expect((await client.call('guiAnswerCard', { rating: 4 })).cardId).toBe(cardId);
  expect(await anki.ratings(cardId)).toEqual([4]);

  proxy.once('engine.undo', ({ forward }) => forward().then(() => CUT));
  expect((await client.fails('guiUndo')).code).toBe('outcomeUnknown');
  expect([proxy.count('guiAnswerCard'), proxy.count('engine.undo')]).toEqual([1, 1]);
});

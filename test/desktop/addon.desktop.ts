import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { freePort } from '../../scripts/support/programs';
import type { TestAnki } from '../support/anki';
import { connect, type TestClient } from '../support/client';
import { atEnd, png, PYTHON, scratchFolder } from '../support/files';
import { PANIC } from '../support/panic';
import { Desktop } from './desktop';

let desktop: Desktop;
let anki: TestAnki;
let client: TestClient;
beforeAll(async () => {
  desktop = await Desktop.start();
  ({ anki } = desktop);
  client = await connect({ ANKI_CONNECT_URL: anki.url });
});
afterEach(() => desktop.reset());

const basics = (count: number, deckName = 'Default') => ({
  deckName,
  modelName: 'Basic',
  createDeck: true,
  notes: Array.from({ length: count }, (_, n) => ({ fields: { Front: `${deckName} ${n}` } })),
});
const edit = (id: number, fields: object) =>
  ['updateNoteFields', { note: { id, fields } }] as const;

/** Starts a write that goes on, behind the progress dialog, until `mw.may_end` is set. */
async function startSlowJob(change = 'decks.id("Slow")') {
  await desktop.run(`
import threading
from anki_mcp.anki_mcp_engine.registry import method
mw.may_end = threading.Event()
@method("engine.slowJob", "write")
def slow(session):
    session.col.${change}
    return mw.may_end.wait(60)`);
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'engine.slowJob' });
  const reply = fetch(`${anki.url}/api/v1`, { method: 'POST', body }).then((sent) => sent.json());
  await desktop.shows('mw.progress.busy()', 1);
  return { reply };
}

describe('Edit > Undo', () => {
  it('has one step for a batch of 200 notes and their new deck, and keeps the steps before it', async () => {
    await client.call('createDeck', { deckName: 'Earlier' });

    await client.call('addNotes', basics(200, 'Batch'));
    expect(await desktop.menu()).toEqual({ undo: 'Undo Add Notes (anki-mcp)', redo: null });
    await desktop.pressUndo();

    expect([await anki.noteIds(), await anki.deckNames()]).toEqual([[], ['Default', 'Earlier']]);
    expect((await desktop.menu()).undo).toBe('Undo Create Deck (anki-mcp)');
    await desktop.run('mw.form.actionRedo.trigger()');
    expect(await anki.noteIds('deck:Batch')).toHaveLength(200);
  });

  it('has a step for each call, and guiUndo names the one that it undid', async () => {
    await Promise.all(['A', 'B'].map((deck) => client.call('addNotes', basics(30, deck))));

    expect(await client.call('guiUndo')).toEqual({
      success: true,
      undone: true,
      step: 'Add Notes (anki-mcp)',
    });
    expect(await anki.noteIds()).toHaveLength(30);
  });

  it('never swallows what the user does between two parts of a call', async () => {
    const part = (deck: string) =>
      fetch(anki.url, {
        method: 'POST',
        headers: { 'anki-mcp-call': 'createDeck one-call' },
        body: JSON.stringify({ action: 'createDeck', version: 6, params: { deck } }),
      });
    await part('First');
    await part('Second');
    await desktop.run('col.decks.id("Mine")');
    await part('Third');

    await desktop.pressUndo();
    expect(await anki.deckNames()).toEqual(['Default', 'First', 'Mine', 'Second']);
    await desktop.pressUndo();
    await desktop.pressUndo();
    expect(await anki.deckNames()).toEqual(['Default']);
  });

  it('gets no step from a refused note, a media file or a look at the queue', async () => {
    await client.call('addNotes', basics(1));
    const menu = await desktop.menu();

    const [note] = basics(1).notes;
    await expect(
      anki.do('addNote', { note: { ...note, deckName: 'Default', modelName: 'Basic' } }),
    ).rejects.toThrow('duplicate');
    await anki.store('a.png', png());
    await client.call('get_due_cards', { include_new: true });

    expect(await desktop.menu()).toEqual(menu);
    await desktop.pressUndo();
    expect(await anki.noteIds()).toEqual([]);
  });
});

describe.each([
  ['usual', '{}'],
  ['experimental', '{str(anki.collection.ExperimentFlag.SVELTE_EDITOR): True}'],
])("a note in the browser's %s editor", (_, experiments) => {
  const choose = (value: string) =>
    desktop.run(`import anki.collection\ncol._experiments = ${value}`);
  afterEach(() => choose('{}'));

  it('takes an edit and keeps what is being typed, which is never overwritten unseen', async () => {
    const { noteId } = await anki.add('Words', { Front: 'hola', Back: 'old' });
    const stored = async () => (await anki.note(noteId)).fields;
    await choose(experiments);
    await client.call('guiEditNote', { note: noteId });
    await desktop.editorShows('Browser', ['hola', 'old']);
    await desktop.type('Browser', 0, ' amigo', { pause: false });
    expect((await stored()).Front).toBe('hola');

    await client.call(...edit(noteId, { Back: 'new' }));

    expect(await stored()).toEqual({ Front: 'hola amigo', Back: 'new' });
    await desktop.editorShows('Browser', ['hola amigo', 'new']);

    await desktop.type('Browser', 1, 'er', { pause: false });
    expect((await client.fails(...edit(noteId, { Back: 'other' }))).code).toBe('conflict');
    expect(await stored()).toEqual({ Front: 'hola amigo', Back: 'newer' });
  });

  it('keeps what is typed while another note is being changed', async () => {
    const [open, other] = await anki.addAll('Words', ['hola', 'adios']);
    await choose(experiments);
    await client.call('guiEditNote', { note: open.noteId });
    await desktop.editorShows('Browser', ['hola', expect.any(String)]);
    // An editor that has just opened may load its note again. A load that shows an edit is the last.
    await client.call(...edit(open.noteId, { Back: 'new' }));
    await desktop.editorShows('Browser', ['hola', 'new']);
    const { reply } = await startSlowJob(
      `find_and_replace(note_ids=[${other.noteId}], search="adios", replacement="chao")`,
    );

    await desktop.type('Browser', 0, ' amigo', { pause: false });
    await desktop.editorSettlesAfter('Browser', async () => {
      await desktop.run('mw.may_end.set()');
      expect(await reply).toMatchObject({ result: true });
    });

    await client.call('createDeck', { deckName: 'Any write saves the editor' });
    expect((await anki.note(open.noteId)).fields.Front).toBe('hola amigo');
  });
});

it("the Add window's draft is replaced only while the user has not typed in it", async () => {
  const draft = (Front: string) => ({
    note: { deckName: 'Default', modelName: 'Basic', fields: { Front } },
  });
  await client.call('guiAddCards', draft('first'));
  await desktop.editorShows('AddCards', ['first', '']);
  await client.call('guiAddCards', draft('second'));
  await desktop.editorShows('AddCards', ['second', '']);
  await desktop.type('AddCards', 0, ' try', { pause: false });

  await client.call('createDeck', { deckName: 'Meanwhile' });

  expect((await client.fails('guiAddCards', draft('third'))).code).toBe('conflict');
  await desktop.editorShows('AddCards', ['second try', '']);
});

it('a browser that lists notes is not said to sort by what only cards have', async () => {
  const sortBy = (columnId: string) => ({
    query: '',
    reorderCards: { columnId, order: 'ascending' },
  });
  await client.call('guiBrowse', sortBy('stability'));
  await desktop.run('Browser._switch.setChecked(True)');
  await desktop.shows('Browser.table.is_notes_mode()', true);
  await client.call('guiBrowse', sortBy('noteCrt'));

  expect((await client.fails('guiBrowse', sortBy('stability'))).error).toContain('set to Notes');

  expect(await desktop.see('Browser.table._state.sort_column')).toBe('noteCrt');
  await desktop.run('Browser._switch.setChecked(False)');
  await desktop.shows('Browser.table.is_notes_mode()', false);
});

describe('a review under way', () => {
  const SHOWN = '[mw.reviewer.card.id, mw.reviewer.state, col.decks.current()["name"]]';

  it('is not disturbed by a quiz on another deck, or by new notes', async () => {
    const [first] = await anki.addAll('Window', ['uno', 'dos']);
    const other = await anki.add('Chat', 'tres');
    await desktop.review('Window');
    await client.call('guiShowAnswer');

    const quiz = await client.call('get_due_cards', { deck: 'Chat', include_new: true });
    await client.call('rate_card', { card_id: other.cardId, rating: 3 });
    await client.call('addNotes', basics(2, 'Chat'));
    await client.call('guiCurrentCard');

    expect(quiz).toMatchObject({ order: 'exact', cards: [{ cardId: other.cardId }] });
    expect(await desktop.see(SHOWN)).toEqual([first.cardId, 'answer', 'Window']);
    await desktop.run('mw.reviewer._answerCard(3)');
    expect(await anki.ratings(first.cardId)).toEqual([3]);
  });

  it("lets a card further down be rated, and keeps the user's undo history", async () => {
    const [first, , third] = await anki.addAll('Window', ['uno', 'dos', 'tres']);
    await desktop.review('Window');

    await anki.do('answerCards', { answers: [{ cardId: third.cardId, ease: 3 }] });

    expect(await anki.ratings(third.cardId)).toEqual([3]);
    expect(await desktop.see(SHOWN)).toEqual([first.cardId, 'question', 'Window']);
    await desktop.pressUndo();
    expect(await anki.ratings(third.cardId)).toEqual([]);
    expect((await desktop.menu()).undo).toBe('Undo Select Deck');
  });

  it('begins only when the screen before it has loaded, since it would stay blank', async () => {
    await anki.add('Window', 'uno');
    await desktop.moveOn(`
mw.was_loaded = []
aqt.gui_hooks.state_will_change.append(lambda *_, mw=mw: mw.was_loaded.append(mw.web._domDone))`);

    await anki.do('guiDeckOverview', { name: 'Window' });
    await anki.do('guiDeckBrowser');
    await anki.do('guiDeckReview', { name: 'Window' });

    expect(await desktop.see('mw.was_loaded')).toEqual([true, true, true]);
    await desktop.mainPageShows('uno');
  });

  it('begins even if the screen before it never reports that it has loaded', async () => {
    await anki.add('Window', 'uno');
    await desktop.moveOn('mw.web._domDone = False');

    await anki.do('guiDeckReview', { name: 'Window' });

    await desktop.mainPageShows('uno');
  });

  it('is refused while Anki has work under way that may draw over it', async () => {
    await anki.add('Window', 'uno');
    await desktop.moveOn('mw._increase_background_ops()');

    await expect(anki.do('guiDeckReview', { name: 'Window' })).rejects.toThrow('Anki is busy');

    await desktop.run('mw._decrease_background_ops()');
    expect(await desktop.see('mw.state')).toBe('deckBrowser');
  });

  it('shows an edit of its card at once, and moves on from a card that is gone', async () => {
    const [first] = await anki.addAll('Window', ['unno', 'dos']);
    await desktop.review('Window');

    await client.call(...edit(first.noteId, { Front: 'uno' }));
    await desktop.mainPageShows('uno');
    await client.call('deleteNotes', { notes: [first.noteId], confirmDeletion: true });
    await desktop.mainPageShows('dos');
  });
});

it("a finished deck's screen can be left while it loads, with no alert", async () => {
  await desktop.moveOn(`
import threading
mw.asked, mw.go_on = threading.Event(), threading.Event()
handlers = aqt.mediasrv.post_handlers
def held_once(mw=mw, handlers=handlers, answer=handlers["congratsInfo"]):
    handlers["congratsInfo"] = answer
    mw.asked.set()
    mw.go_on.wait()
    return answer()
handlers["congratsInfo"] = held_once`);
  await anki.do('guiDeckOverview', { name: 'Default' });
  await desktop.shows('mw.asked.is_set()', true);

  await anki.do('guiDeckBrowser');

  // An alert holds up its page, and so the next screen too.
  const text = () => desktop.inPage('mw.web', 'document.body.innerText');
  await desktop.shows(async () => {
    const dialogs = await desktop.dialogs();
    return dialogs.length > 0 ? dialogs : text();
  }, expect.stringContaining('Studied'));
  await desktop.run('mw.go_on.set()');
});

describe('long work', () => {
  const THREADS = 'from anki_mcp.anki_mcp_engine.desktop import threads';

  it('leaves the window alive, and other calls learn that Anki is busy', async () => {
    const { reply } = await startSlowJob();

    expect(await client.fails('listDecks')).toMatchObject({ code: 'ankiBusy' });
    await desktop.run('mw.may_end.set()');

    expect(await reply).toMatchObject({ result: true });
    expect((await desktop.menu()).undo).toBe('Undo Slow Job (anki-mcp)');
  });

  it('is answered once the windows show it, without waiting for a time limit to pass', async () => {
    const { reply } = await startSlowJob();
    const patience = await desktop.run(`${THREADS}\nresult = threads.PATIENCE_SECONDS`);

    await desktop.run(`${THREADS}\nthreads.PATIENCE_SECONDS = 1e6\nmw.may_end.set()`);
    const answer = await reply;
    await desktop.run(`${THREADS}\nthreads.PATIENCE_SECONDS = ${patience}`);

    expect(answer).toMatchObject({ result: true });
    expect((await desktop.menu()).undo).toBe('Undo Slow Job (anki-mcp)');
    await desktop.shows('[mw.progress.busy(), mw._background_op_count]', [0, 0]);
  });
});

it('with the collection closed it says so, and works once it is open again', async () => {
  // Anki complains if it has a screen to redraw meanwhile, and a fresh one has none.
  const fresh = await Desktop.start();
  const client = await connect({ ANKI_CONNECT_URL: fresh.anki.url });
  await fresh.mainPageShows('Default');
  await fresh.moveOn('col.close()');
  const failures = [await client.fails('listDecks'), await client.fails('guiDeckBrowser')];
  await fresh.run('col.reopen()');

  expect(failures).toMatchObject([{ code: 'ankiBusy' }, { code: 'ankiBusy' }]);
  expect((await client.call('listDecks')).total).toBe(1);
  expect(await fresh.dialogs()).toEqual([]);
  await fresh.real.stop();
});

it("after a panic in Anki's library, the collection works again, for the user too", async () => {
  await anki.add('Window', 'uno');
  await desktop.run(`
from anki_mcp.anki_mcp_engine.registry import method
@method("engine.panic", "write")
def panic(session):
    col = session.col
    ${PANIC}`);

  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'engine.panic' });
  const reply = await fetch(`${anki.url}/api/v1`, { method: 'POST', body });

  expect((await reply.json()).error.message).toContain('engine crashed');
  await client.call('addNotes', basics(1));
  expect(await anki.noteIds()).toHaveLength(2);
  await desktop.review('Window');
  await desktop.mainPageShows('uno');
  // Rust and the engine have printed the panic.
  desktop.real.log = '';
});

it('input that would overflow the stack is refused, and Anki lives on', async () => {
  const nested = (open: string, close: string) =>
    open.repeat(100_000) + 'a' + close.repeat(100_000);
  const templates = { 'Card 1': { Front: nested('{{#Front}}', '{{/Front}}') } };

  for (const query of [nested('(', ')'), nested('(")" ', ')')]) {
    expect((await client.fails('findNotes', { query })).error).toContain('100 levels');
  }
  await expect(
    anki.do('updateModelTemplates', { model: { name: 'Basic', templates } }),
  ).rejects.toThrow('100 levels');
  expect(await anki.noteIds(`"${'('.repeat(200)}" or ((a))`)).toEqual([]);
});

it("refuses every web page, those of Anki's own card server too", async () => {
  const cardServer = (await desktop.see('mw.serverURL()')).replace(/\/$/, '');

  for (const headers of [
    { origin: cardServer },
    { origin: 'https://a.example' },
    { host: 'a.example' },
  ]) {
    const sent = request(anki.url, { method: 'POST', headers }).end('{"action":"deckNames"}');
    const [response] = await once(sent, 'response');
    expect(response.resume().statusCode).toBe(403);
  }
});

it("sync needs an account, leaves a full sync to the user, and otherwise runs Anki's own", async () => {
  await expect(anki.do('sync')).rejects.toThrow('sync: auth not configured');

  const SYNC_PORT = String(await freePort());
  const env = {
    ...process.env,
    SYNC_USER1: 'a:b',
    SYNC_BASE: scratchFolder(),
    SYNC_HOST: '127.0.0.1',
    SYNC_PORT,
  };
  const server = spawn(PYTHON, ['-m', 'anki.syncserver'], { env, stdio: 'ignore' });
  atEnd(() => (server.kill('SIGKILL'), once(server, 'exit')));
  const endpoint = `http://127.0.0.1:${SYNC_PORT}/`;
  await desktop.shows(() => fetch(`${endpoint}health`).then(({ ok }) => ok), true);
  await desktop.run(`
mw.pm.set_custom_sync_url("${endpoint}")
mw.pm.set_sync_key(col.sync_login("a", "b", "${endpoint}").hkey)
mw.syncs = []
aqt.gui_hooks.sync_did_finish.append(lambda: mw.syncs.append(1))`);
  await anki.add('Words', 'before');

  await expect(anki.do('sync')).rejects.toThrow('Sync status 4 not one of [0, 1]');

  await desktop.run('aqt.sync.full_upload(mw, None, lambda: mw.syncs.append(0))');
  await desktop.shows('[mw.syncs, mw.media_syncer.is_syncing()]', [[0], false]);
  await anki.add('Words', 'after');
  const unsent = 'col.db.scalar("select count() from notes where usn = -1")';
  expect(await desktop.see(unsent)).toBe(1);

  expect(await anki.do('sync')).toBeNull();
  expect(await desktop.see(unsent)).toBe(0);
  await desktop.shows('[mw.syncs, mw.media_syncer.is_syncing()]', [[0, 1], false]);
  await desktop.run('mw.pm.clear_sync_auth()');
});

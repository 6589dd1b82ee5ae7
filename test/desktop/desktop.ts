import { setTimeout as sleep } from 'node:timers/promises';
import { RealAnki } from '../../scripts/desktop/real-anki';
import { TestAnki } from '../support/anki';
import { atEnd } from '../support/files';
import { Proxy } from '../support/proxy';

const PATIENCE_MS = 30_000;
const FIELDS = `[...document.querySelectorAll('.rich-text-editable')]
  .map((host) => host.shadowRoot?.querySelector('anki-editable'))`;

// Anki's windows have races of their own when they are driven this fast. A fault of ours fails twice.
jest.retryTimes(1, { logErrorsBeforeRetry: true, retryImmediately: true });

/** Real Anki, with the eyes and hands of its user. */
export class Desktop {
  readonly anki: TestAnki;

  private constructor(readonly real: RealAnki) {
    this.anki = new TestAnki(real.url);
  }

  static async start(options?: Parameters<typeof RealAnki.start>[0]) {
    const real = await RealAnki.start(options);
    atEnd(() => real.stop());
    return new Desktop(real);
  }

  run(code: string) {
    return this.real.run(code);
  }

  see(expression: string): Promise<any> {
    return this.run(`result = ${expression}`);
  }

  inPage(web: string, script: string) {
    return this.see(`in_page(${web}, ${JSON.stringify(script)})`);
  }

  /** Anki draws and saves in its own time, so this looks until it sees what is expected. */
  async shows(look: string | (() => Promise<unknown>), expected: unknown) {
    const get = () => (typeof look === 'string' ? this.see(look) : look());
    const deadline = Date.now() + PATIENCE_MS;
    for (;;) {
      try {
        return expect(await get()).toEqual(expected);
      } catch (error) {
        if (Date.now() > deadline) throw error;
      }
      await sleep(50);
    }
  }

  mainPageShows(text: string) {
    const look = () => this.inPage('mw.web', 'document.body.innerText');
    return this.shows(look, expect.stringContaining(text));
  }

  editorShows(window: string, fields: string[]) {
    const script = `${FIELDS}.map((field) => field?.textContent)`;
    return this.shows(() => this.inPage(`${window}.editor.web`, script), fields);
  }

  /** Adds text to a field. Without `pause` the user is still typing, so the editor has not saved. */
  async type(window: string, field: number, text: string, { pause = true } = {}) {
    const script = `
      window.realTimeout ??= setTimeout;
      window.setTimeout = (act, ms) => realTimeout(act, ms === 600 && ${!pause} ? 1e6 : ms);
      ${FIELDS}[${field}].firstChild.appendData(${JSON.stringify(text)});`;
    await this.inPage(`${window}.editor.web`, script);
  }

  /** Waits until the editor has all that `act` made it ask Anki for, such as its note anew. */
  async editorSettlesAfter(window: string, act: () => Promise<unknown>) {
    const web = `${window}.editor.web`;
    const countRequests = `
      window.asking ??= 0;
      window.realFetch ??= fetch;
      window.fetch = (...request) => {
        asking++;
        const reply = realFetch(...request);
        const body = reply.then((sent) => sent.clone().blob());
        Promise.allSettled([body]).then(() => setTimeout(() => asking--));
        return reply;
      };
      null`;
    await this.inPage(web, countRequests);
    await act();
    await this.shows(() => this.inPage(web, 'asking'), 0);
  }

  /** No user is quick enough to leave a page that is still loading, and Anki does not cope with it. */
  async moveOn(code: string) {
    const onceLoaded = `
result = mw._background_op_count == 0 and mw.web._domDone
if result: exec(${JSON.stringify(code)})`;
    await this.shows(() => this.run(onceLoaded), true);
  }

  review(deck: string) {
    return this.moveOn(
      `col.decks.select(col.decks.id_for_name("${deck}")); mw.moveToState("review")`,
    );
  }

  /** The entries of Edit > Undo and Redo. */
  async menu(): Promise<{ undo: string | null; redo: string | null }> {
    const entry = (name: string) =>
      `mw.form.action${name}.text() if mw.form.action${name}.isEnabled() else None`;
    const entries = await this.see(`[${entry('Undo')}, ${entry('Redo')}]`);
    const [undo, redo] = entries.map((text) => text && text.replace(/\p{Cf}/gu, ''));
    return { undo, redo };
  }

  async pressUndo() {
    await this.run('mw.form.actionUndo.trigger()');
    await this.shows('mw._background_op_count', 0);
  }

  /** The texts of the dialogs that wait for the user. */
  dialogs(): Promise<string[]> {
    return this.see(`[
      w.text() if hasattr(w, "text") else w.windowTitle() for w in mw.app.topLevelWidgets()
      if isinstance(w, aqt.qt.QDialog) and w.isVisible() and not isinstance(w, aqt.progress.ProgressDialog)]`);
  }

  /** Back to the deck list and an empty collection. It fails if Anki has complained meanwhile. */
  async reset() {
    const dialogs = await this.dialogs();
    // Browse fills its sidebar on such a timer, which fails if the window has gone. Ours comes after it.
    await this.run(`
mw.timers_done = not Browser
if Browser: mw.progress.single_shot(120, lambda: setattr(mw, "timers_done", True))`);
    await this.shows('mw.timers_done', true);
    await this.run(`
for dialog in mw.app.topLevelWidgets():
    if isinstance(dialog, aqt.qt.QMessageBox): dialog.hide()
if AddCards: AddCards._close()
if EditCurrent: EditCurrent.close()
if Browser: Browser.close()`);
    await this.shows('aqt.dialogs.allClosed()', true);
    await this.anki.do('guiDeckBrowser');
    await this.anki.empty();
    await this.forgetHistory();

    const { log } = this.real;
    this.real.log = '';
    expect(dialogs).toEqual([]);
    expect(log).not.toContain('Traceback');
  }

  /** Any SQL that is no `select` empties Anki's undo history. */
  forgetHistory() {
    return this.run('col.db.execute("pragma user_version"); mw.update_undo_actions()');
  }

  /** Our add-on, cut down to what AnkiConnect of February 2025 offers on today's Anki. */
  async asOldAnkiConnect() {
    const proxy = await Proxy.before(this.real.url);
    proxy.fault = async ({ actions, forward }) => {
      if (actions.some(({ action }) => action.includes('.'))) {
        return { result: null, error: "'action' is a required property" };
      }
      const lacking = ['guiSelectCard', 'guiEditNote'];
      for (const call of actions) if (lacking.includes(call.action)) call.action = 'lacking';
      const reply = await forward();
      const listing =
        reply.result[actions.findIndex(({ action }) => action === 'apiReflect')]?.result;
      if (listing) listing.actions = listing.actions.filter((name) => !lacking.includes(name));
      return reply;
    };
    return proxy;
  }

  /** The same, with Python in place of some actions, where our add-on takes more care of the windows. */
  async imitating(imitations: Record<string, (params: any) => string>) {
    const proxy = await this.asOldAnkiConnect();
    const passOn = proxy.fault;
    proxy.fault = async (exchange) => {
      const { actions } = exchange;
      if (!actions.some(({ action }) => imitations[action])) return passOn(exchange);
      const result: unknown[] = [];
      for (const call of actions.splice(0)) {
        const code = imitations[call.action]?.(call.params);
        actions[0] = call;
        result.push(
          code ? { result: await this.run(code), error: null } : (await passOn(exchange)).result[0],
        );
      }
      return { result, error: null };
    };
    return proxy.url;
  }
}

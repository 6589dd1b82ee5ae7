import { TestAnki } from './anki';
import { connect, type TestClient } from './client';

export interface Setup {
  /** Calls a write, undoes it and undoes that, and checks the collection after each. */
  doesAndUndoes: TestClient['call'];
  anki: TestAnki;
  client: TestClient;
  /** Fails the test unless the call fails, and leaves the collection as it was. */
  refuses: TestClient['fails'];
  /** Calls a write twice: as a dry run, which must change nothing and give the same result, and for real. */
  previewsAndDoes: TestClient['call'];
}

const external = process.env.ANKI_TEST_URL;

type Backend = [string, () => Promise<TestAnki>];
const ENGINE: Backend = ['the engine', () => TestAnki.start()];
const BACKENDS: Backend[] = external
  ? [[external, async () => new TestAnki(external)]]
  : [['classic AnkiConnect', () => TestAnki.start({ classic: true })], ENGINE];

/** Declares tests that run on each backend, each with an empty collection. */
export function onEachBackend(
  declare: (setup: Setup) => void,
  variables = {},
  backends = BACKENDS,
) {
  describe.each(backends)('on %s', (_, start) => {
    const setup = {} as Setup;
    setup.refuses = async (name, args) => {
      const before = await setup.anki.snapshot();
      const failure = await setup.client.fails(name, args);
      expect(await setup.anki.snapshot()).toEqual(before);
      return failure;
    };
    setup.previewsAndDoes = async (name, args) => {
      const before = await setup.anki.snapshot();
      const preview = await setup.client.call(name, { ...args, dryRun: true });
      expect(await setup.anki.snapshot()).toEqual(before);
      const result = await setup.client.call(name, args);
      const summary = result.summary && expect.stringContaining('Dry run');
      // Some tools show sample cards in a dry run alone.
      const samples = result.samples ?? preview.samples;
      expect(preview).toEqual({ ...result, summary, samples, undoable: undefined, dryRun: true });
      return result;
    };
    setup.doesAndUndoes = async (name, args) => {
      const before = await setup.anki.essence();
      const result = await setup.client.call(name, args);
      const after = await setup.anki.essence();
      // If this fails although the call wrote something, `essence()` does not look at that yet.
      expect(after).not.toEqual(before);
      const undo = await setup.client.call('undoChange', { changeId: result.changeId });
      expect([undo.conflicts, await setup.anki.essence()]).toEqual([[], before]);
      const redo = await setup.client.call('undoChange', { changeId: undo.changeId });
      expect([redo.conflicts, await setup.anki.essence()]).toEqual([[], after]);
      return result;
    };
    beforeAll(async () => {
      setup.anki = await start();
      setup.client = await connect({ ANKI_CONNECT_URL: setup.anki.url, ...variables });
    });
    afterEach(() => setup.anki.empty());
    declare(setup);
  });
}

/** The same for what AnkiConnect has no way to do. */
export function onEngine(declare: (setup: Setup) => void, variables = {}) {
  onEachBackend(declare, variables, [ENGINE]);
}

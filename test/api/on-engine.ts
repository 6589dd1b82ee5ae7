// Gives the importing test file the generated tools on a real engine, with one empty deck, A.
import { realpathSync } from 'node:fs';
import { TestAnki } from '../support/anki';
import { connect, type TestClient } from '../support/client';
import { scratchFolder } from '../support/files';

export const folder = realpathSync(scratchFolder());
export let anki: TestAnki;
export let client: TestClient;
export const call = (name: string, args?: object) => client.call(name, args);
export const typeOf = async (name: string, args?: object) =>
  ((await client.fails(name, args)) as any).type;
/** Of each item, its error's type, or whether it changed. */
export const outcomes = ({ items }) =>
  items.map(({ result, error }) => error?.data.type ?? result.changed ?? 'done');
export const deck = { name: 'A' };
export const basic = (Front: string, more = {}) => ({
  noteType: { name: 'Basic' },
  deck,
  fields: { Front },
  ...more,
});

beforeAll(async () => {
  anki = await TestAnki.start();
  client = await connect({
    ANKI_CONNECT_URL: anki.url,
    ANKI_MCP_TOOLSETS: 'api',
    MEDIA_IMPORT_DIR: folder,
  });
});
beforeEach(() => anki.do('createDeck', { deck: 'A' }));
afterEach(() => anki.empty());

import { createHash } from 'node:crypto';
import { existsSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { VIEW_KEY } from '@/mcp/kit/views';
import { TestAnki } from '../support/anki';
import { connect, type TestClient } from '../support/client';
import { png } from '../support/files';
import { Proxy } from '../support/proxy';

const MB = 1024 * 1024;
const data = png().toString('base64');
const hashOf = (path) => createHash('sha256').update(readFileSync(path)).digest('hex');

describe.each([
  ['classic AnkiConnect', true],
  ['the engine', false],
])('on %s', (_, classic) => {
  let anki: TestAnki;
  let proxy: Proxy;
  let client: TestClient;
  let folder: string;
  /** The files whose content Anki was asked for. */
  let asked: string[];
  let largestReply: number;

  function addPicture(name, size) {
    writeFileSync(join(folder, name), png());
    truncateSync(join(folder, name), size);
    return join(folder, name);
  }

  /** As if Anki ran on another computer. */
  function hideFolder() {
    proxy.fault = async ({ forward }) =>
      JSON.parse(JSON.stringify(await forward()).replaceAll(folder, join(folder, 'elsewhere')));
  }

  beforeAll(async () => {
    anki = await TestAnki.start({ classic });
    folder = await anki.do('getMediaDirPath');
    proxy = await Proxy.before(anki.url);
  });
  beforeEach(async () => {
    await anki.empty();
    client = await connect({ ANKI_CONNECT_URL: proxy.url });
    [asked, largestReply] = [[], 0];
    proxy.fault = async ({ actions, forward }) => {
      const reads = actions.filter(({ action }) => action === 'retrieveMediaFile');
      asked.push(...reads.map(({ params }) => params.filename));
      const reply = await forward();
      largestReply = Math.max(largestReply, JSON.stringify(reply).length);
      return reply;
    };
  });

  it.each([
    ['retrieveMediaFile', {}],
    ['deleteMediaFile', {}],
    ['storeMediaFile', { data, deleteExisting: true }],
  ])('%s refuses a file of 200 MB without reading it', async (tool, args) => {
    const path = addPicture('huge.png', 200 * MB);

    const { error } = await client.fails(tool, { filename: 'huge.png', ...args });

    expect(error).toBe('huge.png is larger than the limit of 100 MB.');
    expect([asked, existsSync(path)]).toEqual([[], true]);
  });

  it('stores a new file beside a huge one of that name', async () => {
    addPicture('huge.png', 200 * MB);

    const { filename } = await client.call('storeMediaFile', { filename: 'huge.png', data });

    expect(await anki.file(filename)).toEqual(png());
    expect(asked).not.toContain('huge.png');
  });

  it('shows a card without reading the files that a chat or a view cannot take', async () => {
    addPicture('huge.png', 200 * MB);
    addPicture('big.png', 60 * MB);
    addPicture('small.png', 100);
    const front = '<img src="huge.png"><img src="big.png"><img src="small.png">';
    const { cardId } = await anki.add('Default', front);

    const card = await client.raw('present_card', { card_id: cardId });
    const file = await client.call('retrieveMediaFile', { filename: 'big.png' });
    const inView = await client.fails('viewMedia', { key: VIEW_KEY, filename: 'big.png' });

    expect([card.media.length, card.data.warnings.length]).toEqual([1, 2]);
    expect(file).toMatchObject({ bytes: 60 * MB, warnings: [expect.stringContaining('50 MB')] });
    expect(inView.error).toContain('limit of 10 MB');
    expect(asked).toEqual(['small.png']);
  });

  it.each([
    ['deleteMediaFile', {}],
    ['storeMediaFile', { data, deleteExisting: true }],
  ])('undoes %s of a large file, which is copied from the disk', async (tool, args) => {
    const path = addPicture('big.png', 20 * MB);
    const original = hashOf(path);

    const { changeId } = await client.call(tool, { filename: 'big.png', ...args });
    expect(existsSync(path) && hashOf(path)).not.toBe(original);
    await client.call('undoChange', { changeId });

    expect(hashOf(path)).toBe(original);
    expect(largestReply).toBeLessThan(MB);
  });

  it('leaves a file that has become too large to keep, even in a forced undo', async () => {
    const { changeId } = await client.call('storeMediaFile', { filename: 'a.png', data });
    const path = addPicture('a.png', 200 * MB);

    const { data: undo } = await client.raw('undoChange', { changeId, force: true });

    expect(JSON.stringify(undo.conflicts)).toContain('limit of 100 MB');
    expect(existsSync(path)).toBe(true);
  });

  it('keeps a file that an undo could not send back to an Anki on another computer', async () => {
    const path = addPicture('big.png', 9 * MB);
    hideFolder();

    const { error } = await client.fails('deleteMediaFile', { filename: 'big.png' });

    expect([error, existsSync(path)]).toEqual(['big.png is larger than the limit of 8 MB.', true]);
  });

  it("drops only the answer that is too large, where Anki's disk cannot be seen", async () => {
    addPicture('big.png', 17 * MB);
    addPicture('small.png', 100);
    const { cardId } = await anki.add('Default', '<img src="big.png"><img src="small.png">');
    hideFolder();

    const card = await client.raw('present_card', { card_id: cardId });
    const file = await client.call('retrieveMediaFile', { filename: 'big.png' });

    expect(card.media).toHaveLength(1);
    expect(card.data.warnings).toEqual(['big.png is larger than the limit of 16 MB.']);
    // Only a reply that had been read to its end could have told the size.
    expect([file.found, file.bytes]).toEqual([true, undefined]);
  });
});

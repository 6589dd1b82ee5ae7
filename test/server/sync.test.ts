import { TestAnki } from '../support/anki';
import { connect, type TestClient } from '../support/client';
import { CUT, Proxy } from '../support/proxy';

let proxy: Proxy;
let client: TestClient;
beforeAll(async () => {
  proxy = await Proxy.before((await TestAnki.start({ classic: true })).url);
  client = await connect({ ANKI_CONNECT_URL: proxy.url });
});

const answering = (error: string | null) =>
  proxy.once('sync', async () => ({ result: [{ result: null, error }], error: null }));

it('says that Anki is not signed in', async () => {
  expect(await client.fails('sync')).toMatchObject({
    code: 'unauthorized',
    hint: expect.stringContaining('sign in'),
  });
});

it.each([
  [2, 'cannot be merged'],
  [3, 'downloaded'],
  [4, 'uploaded'],
])('says what to do in Anki when a full sync is due (status %i)', async (status, cause) => {
  answering(`Sync status ${status} not one of [0, 1] - see SyncCollectionResponse.ChangesRequired`);

  expect(await client.fails('sync')).toMatchObject({
    code: 'conflict',
    error: expect.stringContaining(cause),
    hint: expect.stringContaining('press Sync in Anki'),
  });
});

it('claims success only when Anki says so', async () => {
  answering(null);
  expect(await client.call('sync')).toMatchObject({ timestamp: expect.stringMatching(/Z$/) });

  proxy.once('sync', async () => CUT);
  expect((await client.fails('sync')).code).toBe('outcomeUnknown');
});

import { TestAnki } from '../support/anki';
import { connect } from '../support/client';
import { Proxy } from '../support/proxy';

const note = { deckName: 'Default', modelName: 'Basic', fields: { Front: 'hola', Back: 'hello' } };

describe.each([
  ['classic AnkiConnect', true],
  ['the engine', false],
])('on %s', (_, classic) => {
  it.each(['clé', 'ключ 鍵 🔑'])('the key %s works, and no other', async (key) => {
    const anki = await TestAnki.start({ key, classic });
    const withKey = (given) => connect({ ANKI_CONNECT_URL: anki.url, ANKI_CONNECT_API_KEY: given });

    await (await withKey(key)).call('addNote', note);

    expect(await anki.noteIds()).toHaveLength(1);
    expect((await (await withKey(`${key}é`)).fails('addNote', note)).code).toBe('unauthorized');
  });
});

it('an AnkiConnect whose apiKey is "" needs no setting, nor does taking that key away', async () => {
  const anki = await TestAnki.start({ classic: true });
  const proxy = await Proxy.before(anki.url);
  const client = await connect({ ANKI_CONNECT_URL: proxy.url });
  // AnkiConnect compares the request's key with its own, so "" and no key differ.
  const [forwardUnchanged, refusal] = [proxy.fault, 'valid api key must be provided'];
  proxy.fault = async ({ actions }) => {
    if (actions.some(({ key }: any) => key !== '')) return { result: null, error: refusal };
    const keyless = actions.map((action) => ({ ...action, key: undefined }));
    return { result: await anki.do('multi', { actions: keyless }), error: null };
  };

  await client.call('addNote', note);
  proxy.requests = [];
  await client.call('getTags');
  expect(proxy.requests).toHaveLength(1);

  proxy.fault = forwardUnchanged;
  await client.call('addNote', { ...note, fields: { Front: 'adiós' } });
  expect(await anki.noteIds()).toHaveLength(2);
});

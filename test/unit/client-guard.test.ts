import { ACTIONS } from '@/anki/client/actions';
import { AnkiClient } from '@/anki/client/client';
import { DesktopBackend } from '@/anki/backends/desktop-backend';
import { loadConfig } from '@/config/config';
import { TestAnki } from '../support/anki';
import { deadAddress, Proxy } from '../support/proxy';

let anki: TestAnki;
beforeAll(async () => {
  anki = await TestAnki.start();
});

async function clientBehindProxy(readOnly = 'false') {
  const proxy = await Proxy.before(anki.url);
  const config = loadConfig({ ankiConnect: proxy.url, readOnly }, {});
  return { proxy, client: new AnkiClient(new DesktopBackend(config), config) };
}

it.each([
  ['true', ['read', 'study']],
  ['strict', ['read']],
])('with read-only=%s, only actions of %j reach Anki', async (mode, effects) => {
  const { client, proxy } = await clientBehindProxy(mode);
  const names = Object.keys(ACTIONS);
  const sent: string[] = [];
  proxy.fault = ({ actions, forward }) => {
    // A change to no notes only makes Anki's windows reload.
    sent.push(
      ...actions.filter(({ params }) => params?.notes?.length !== 0).map(({ action }) => action),
    );
    return forward();
  };

  await Promise.allSettled(names.map((name) => client.call(name as 'version')));

  expect(sent.sort()).toEqual(
    names.filter((name) => effects.includes(ACTIONS[name].effect)).sort(),
  );
});

it('merges what is waiting into one request, in order, and shares equal reads only up to a write', async () => {
  const { client, proxy } = await clientBehindProxy();
  const decks = () => client.call('deckNamesAndIds');

  const [before, , , after] = await Promise.all([
    decks(),
    decks(),
    client.call('createDeck', { deck: 'New' }),
    decks(),
  ]);

  expect(proxy.requests).toEqual([['deckNamesAndIds', 'createDeck', 'deckNamesAndIds']]);
  expect([before.New, after.New]).toEqual([undefined, expect.any(Number)]);
});

it('prefers the first desktop address that answers', async () => {
  const dead = await deadAddress();
  const chosen = async (...desktopUrls: string[]) =>
    (await new DesktopBackend({ desktopUrls }).locate()).url;

  expect([await chosen(anki.url, dead), await chosen(dead, anki.url)]).toEqual([
    anki.url,
    anki.url,
  ]);
});

import { TestAnki } from '../support/anki';
import { connectOverHttp, ERAS } from '../support/client';
import { until } from '../support/program';
import { Proxy } from '../support/proxy';

const notes = Array.from({ length: 400 }, (_, i) => ({ fields: { Front: `word ${i}` } }));
const batch = { deckName: 'Default', modelName: 'Basic', notes };

let anki: TestAnki;
beforeAll(async () => {
  anki = await TestAnki.start({ classic: true });
});
afterEach(() => anki.empty());

describe.each(ERAS)('a %s client', (era) => {
  it('is told of progress, which only rises', async () => {
    const client = await connectOverHttp({ ANKI_CONNECT_URL: anki.url }, era);
    const steps: any[] = [];

    await client.call('addNotes', batch, { onprogress: (step) => steps.push(step) });

    expect(steps.map(({ message }) => message)).toContain('Adding notes: 25 of 400');
    expect(steps.every((step, i) => step.progress > (steps[i - 1]?.progress ?? 0))).toBe(true);
  });

  it('can cancel a write between two chunks', async () => {
    const proxy = await Proxy.before(anki.url);
    const client = await connectOverHttp({ ANKI_CONNECT_URL: proxy.url }, era);
    const cancel = new AbortController();
    proxy.once('addNote', async ({ forward }) => {
      cancel.abort();
      // A later call's answer shows that the server has heard of the cancellation.
      await client.call('ankiStatus', { help: 'cloze' });
      await client.call('ankiStatus', { help: 'cloze' });
      return forward();
    });

    await expect(client.call('addNotes', batch, { signal: cancel.signal })).rejects.toThrow();
    await until(() => proxy.count('notesInfo'));
    await client.call('createDeck', { deckName: 'Next in turn' });

    expect(await anki.noteIds()).toHaveLength(25);
  });
});

it('a cancelled undo leaves no note half restored, and the next undo does the rest', async () => {
  const proxy = await Proxy.before(anki.url);
  const client = await connectOverHttp({ ANKI_CONNECT_URL: proxy.url });
  await anki.addAll(
    'Default',
    Array.from({ length: 205 }, (_, i) => `word ${i}`),
  );
  await client.call('suspend', { query: 'deck:*' });
  await client.call('deleteNotes', { query: 'deck:*', confirmDeletion: true });
  const cancel = new AbortController();
  proxy.once('importPackage', async ({ forward }) => {
    cancel.abort();
    await client.call('ankiStatus', { help: 'cloze' });
    await client.call('ankiStatus', { help: 'cloze' });
    return forward();
  });

  await expect(client.call('undoChange', {}, { signal: cancel.signal })).rejects.toThrow();

  expect(await client.call('undoChange')).toMatchObject({ restored: 5, conflicts: [] });
  expect(await anki.noteIds('is:suspended')).toHaveLength(205);
});

import { TestAnki } from '../support/anki';
import { connect, ERAS } from '../support/client';
import { scratchCollection, withLibrary } from '../support/files';
import { doMainJob, expectRatings } from '../support/main-job';
import { isRunning, TRANSPORTS, until } from '../support/program';

describe.each(Object.entries(TRANSPORTS))('over %s', (_, start) => {
  it.each(ERAS)('a %s client makes cards, finds them and is quizzed', async (era) => {
    const file = scratchCollection();
    const { client, pid } = await start(['--collection', file], {}, era);

    const studied = await doMainJob(client);

    process.kill(pid);
    await until(() => !isRunning(pid));
    await expectRatings(file, studied, 0);
  });
});

it('works with the English stock names in a Spanish profile', async () => {
  const file = scratchCollection();
  await withLibrary(file, '', { language: 'es' });
  const anki = await TestAnki.start({ file, classic: true });
  const client = await connect({ ANKI_CONNECT_URL: anki.url });

  await doMainJob(client);

  expect(await anki.noteIds('note:Básico "Anverso:el gato"')).toHaveLength(1);
  expect((await client.call('modelNames')).commonTypes).toEqual({
    basic: 'Básico',
    basicReversed: 'Básico (y tarjeta invertida)',
    cloze: 'Respuesta anidada',
  });
});

it('respects filtered decks and deck overrides', async () => {
  const file = scratchCollection();
  await withLibrary(
    file,
    `
reversed = col.models.by_name("Basic (and reversed card)")
reversed["tmpls"][1]["did"] = col.decks.id("Recall")
col.models.update_dict(reversed)
note = col.new_note(col.models.by_name("Basic"))
note["Front"] = "borrowed"
col.add_note(note, col.decks.id("Home"))
col.sched.rebuild_filtered_deck(col.decks.new_filtered("Cram"))`,
  );
  const anki = await TestAnki.start({ file, classic: true });
  const client = await connect({ ANKI_CONNECT_URL: anki.url });
  const note = {
    modelName: 'Basic (and reversed card)',
    fields: { Front: 'a', Back: 'b' },
    createDeck: true,
  };
  const due = (deck_name) => client.call('get_due_cards', { deck_name, include_new: true });

  expect(await due('Cram')).toMatchObject({ cards: [{ front: 'borrowed' }], order: 'approximate' });
  expect((await due('Home')).total).toBe(0);
  const { decks } = await client.call('listDecks', { includeStats: true });
  expect(decks.map(({ name, stats }) => `${name} ${stats.total_new}`)).toEqual([
    'Cram 1',
    'Default 0',
    'Home 0',
    'Recall 0',
  ]);
  for (const deckName of ['Cram', 'Cram::Below']) {
    expect((await client.fails('addNote', { ...note, deckName })).error).toContain('filtered deck');
  }
  const { cardIds } = await client.call('addNote', { ...note, deckName: 'Home' });
  expect(await anki.do('getDecks', { cards: cardIds })).toEqual({
    Home: [cardIds[0]],
    Recall: [cardIds[1]],
  });
});

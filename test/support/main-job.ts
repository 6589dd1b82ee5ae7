import type { TestClient } from './client';
import { withLibrary } from './files';

/** Rates up to `most` cards as a user would, and gives each question with its rating. */
export async function takeQuiz(client: TestClient, scope: object, most: number) {
  const studied: { cardId: number; front: string; back: string; rating: number }[] = [];
  let [card] = (await client.call('get_due_cards', { ...scope, include_new: true, limit: 1 }))
    .cards;
  while (card && studied.length < most) {
    const { cardId, front } = card;
    const { back } = (await client.call('present_card', { card_id: cardId, show_answer: true }))
      .card;
    const rating = studied.length === 1 ? 1 : 4;
    studied.push({ cardId, front, back, rating });
    ({ next: card } = await client.call('rate_card', { card_id: cardId, rating, next: true }));
  }
  return studied;
}

/** Makes a deep deck, adds three kinds of note, finds them and takes their quiz. */
export async function doMainJob(client: TestClient) {
  const deckName = 'Course::Spanish::Week 1';
  await client.call('createDeck', { deckName });
  const notes = [
    { fields: { Front: 'el gato', Back: 'the cat' } },
    { fields: { Front: 'el perro', Back: 'the dog' }, modelName: 'Basic (and reversed card)' },
    { fields: { Text: 'Yo {{c1::soy}} Ana' }, modelName: 'Cloze' },
  ];
  const added = await client.call('addNotes', { deckName, modelName: 'Basic', notes });

  const found = await client.call('findNotes', { query: `"deck:${deckName}"` });
  expect(found.noteIds).toEqual(added.results.map(({ noteId }) => noteId));

  const studied = await takeQuiz(client, { deck_name: 'Course' }, 10);
  expect(studied.map(({ front, back }) => [front, back])).toEqual([
    ['el gato', 'the cat'],
    ['el perro', 'the dog'],
    ['Yo [...] Ana', 'Yo **soy** Ana'],
    ['the dog', 'el perro'],
    ['el perro', 'the dog'],
  ]);
  return studied;
}

/** Checks with Anki's own library that the newest rows of a closed collection's log are these. */
export async function expectRatings(
  file: string,
  studied: { cardId: number; rating: number }[],
  since: number,
) {
  const log = await withLibrary(
    file,
    `result = col.db.all("select cid, ease from revlog where id >= ${since} order by id")`,
  );
  expect(log).toEqual(studied.map(({ cardId, rating }) => [cardId, rating]));
}

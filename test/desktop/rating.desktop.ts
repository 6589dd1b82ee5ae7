import { connect } from '../support/client';
import { Desktop } from './desktop';

it('rates a card that is not next in the open reviewer, and keeps the undo history', async () => {
  const desktop = await Desktop.start();
  const { anki } = desktop;
  const client = await connect({ ANKI_CONNECT_URL: anki.url });
  const [first, , third] = await anki.addAll('Window', ['uno', 'dos', 'tres']);
  await desktop.review('Window');

  const { changeId } = await client.call('rate_card', { card_id: third!.cardId, rating: 3 });

  expect(await anki.ratings(third!.cardId)).toEqual([3]);
  expect(await desktop.see('mw.reviewer.card.id')).toBe(first!.cardId);
  await client.call('undoChange', { changeId });
  expect(await anki.ratings(third!.cardId)).toEqual([]);
  expect((await desktop.menu()).undo).toBe('Undo Select Deck');
});

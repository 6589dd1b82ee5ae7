import assert from 'node:assert/strict';
import { join } from 'node:path';
import type { Client } from '@modelcontextprotocol/client';
import { callerOf } from '../support/client';

/** What a new user does first. With a folder for files, it also reaches each file that a package must carry. */
export async function tryOut(client: Client, folder?: string): Promise<void> {
  const call = callerOf(client);
  await call('addNote', {
    deckName: 'Default',
    modelName: 'Basic',
    fields: { Front: '**hola**', Back: 'hello' },
  });
  type Due = { cards: [{ cardId: number; front: string }] };
  const [{ cardId: card_id, front }] = (await call<Due>('get_due_cards', { include_new: true }))
    .cards;
  const { card } = await call<{ card: { back: string } }>('present_card', {
    card_id,
    show_answer: true,
  });
  await call('rate_card', { card_id, rating: 4 });
  const { count } = await call<{ count: number }>('findCards', { query: 'rated:1:4' });
  assert.deepEqual([front, card.back, count], ['hola', 'hello', 1]);

  const { contents } = await client.readResource({ uri: 'ui://anki-mcp/review.html' });
  assert.match(JSON.stringify(contents), /<script>/);
  if (folder) {
    const path = join(folder, 'deck.apkg');
    await call('exportNotes', { deck: 'Default', path });
    assert.equal((await call<{ skipped: number }>('importNotes', { path })).skipped, 1);
  }
  await client.close();
}

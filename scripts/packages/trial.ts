import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@modelcontextprotocol/client';
import { callerOf, type CallTool } from '../support/client';
import { dateAfter } from '../support/dates';

/** One page with one line. PDF readers make the missing table of objects themselves. */
const PDF = `%PDF-1.4
1 0 obj << /Type /Catalog /Pages 2 0 R >> endobj
2 0 obj << /Type /Pages /Count 1 /Kids [3 0 R] >> endobj
3 0 obj << /Type /Page /Parent 2 0 R /MediaBox [0 0 200 100] /Contents 4 0 R
  /Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >> >> endobj
4 0 obj << /Length 45 >> stream
BT /F 12 Tf 20 50 Td (Blue whales sing) Tj ET
endstream endobj
trailer << /Root 1 0 R >>
%%EOF`;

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
    await tryMatching(call);
    await tryDocument(call, join(folder, 'lecture.pdf'));
    await tryMending(call, folder);
  }
  await client.close();
}

/** It downloads the model, and finds a note that shares no word with the topic. */
async function tryMatching(call: CallTool): Promise<void> {
  const fields = { Front: 'Largest animal?', Back: 'Blue whale' };
  await call('addNote', { deckName: 'Default', modelName: 'Basic', fields });
  type Matches = { byMeaning: number; hint?: string; topics: [{ notes: { text: string }[] }] };
  for (let tries = 0; ; tries++) {
    const result = await call<Matches>('matchNotes', { topics: ['a huge sea creature'] });
    if (result.byMeaning === 1)
      return assert.equal(result.topics[0].notes[0]?.text, 'Largest animal? | Blue whale');
    assert.ok(tries < 240, result.hint);
    await sleep(500);
  }
}

/** It reads a PDF, draws its page, and counts its words. */
async function tryDocument(call: CallTool, path: string): Promise<void> {
  writeFileSync(path, PDF);
  type Read = { pages: [{ text: string }]; shown: object[] };
  const { pages, shown } = await call<Read>('readDocument', { path, show: true });
  assert.deepEqual([pages[0].text, shown], ['Blue whales sing', [{ page: 1 }]]);
  type Words = { missing: { word: string }[] };
  const { missing } = await call<Words>('knownWords', { path, field: 'Back', language: 'en' });
  assert.deepEqual(
    missing.map(({ word }) => word),
    ['sing'],
  );
}

/** It reads labels by OCR, and runs the other tools that make, mend and plan. */
async function tryMending(call: CallTool, folder: string): Promise<void> {
  // As a stored picture, the page has no text of its own.
  const page = { path: join(folder, 'lecture.pdf'), page: 1 };
  const picture = await call<{ filename: string }>('storeMediaFile', {
    ...page,
    filename: 'a.png',
  });
  const { masks } = await call<{ masks: object[] }>('addImageOcclusion', {
    ...{ deckName: 'Whales', picture: { filename: picture.filename }, labels: ['whales'] },
  });

  const path = join(folder, 'notes');
  mkdirSync(path);
  writeFileSync(join(path, 'a.md'), 'Tallest animal? :: Giraffe');
  const { created } = await call<{ created: number }>('importNotes', {
    path,
    deckName: 'Zoo',
    createDeck: true,
  });
  const fields = { Front: 'Tallest animal?', Back: 'Giraffe' };
  await call('addNote', { deckName: 'Zoo', modelName: 'Basic', fields, allowDuplicate: true });
  const { groups } = await call<{ groups: object[] }>('findDuplicates', { query: 'deck:Zoo' });
  const { notesRemoved } = await call<{ notesRemoved: number }>('mergeNotes', { groups });
  const { cardsAdded } = await call<{ cardsAdded: number }>('addCardTemplate', {
    ...{ modelName: 'Basic', name: 'Reverse', front: '{{Back}}', back: '{{Front}}' },
    onlyFor: 'deck:Zoo',
  });
  const { notesChecked } = await call<{ notesChecked: number }>('auditNotes', { deck: 'Zoo' });
  const date = dateAfter(9);
  const { cards } = await call<{ cards: number }>('planExam', { deck: 'Zoo', date });
  assert.deepEqual(
    [masks.length, created, notesRemoved, cardsAdded, notesChecked, cards],
    [1, 1, 1, 1, 1, 2],
  );
}

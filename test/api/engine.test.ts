import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../support/program';
import './engine-notes';
import { anki, basic, call, client, deck, folder, outcomes, typeOf } from './on-engine';

/** With no server in between. */
async function rpc(method: string, params: object) {
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params });
  return (await fetch(`${anki.url}/api/v1`, { method: 'POST', body })).json() as any;
}

it('decks are created, renamed, counted and deleted', async () => {
  const { id } = await call('decks_create', { name: 'B' });
  await anki.add('B', 'a');
  await anki.addAll('B::C', ['b', 'c']);

  expect((await call('decks_create', { name: 'b' })).id).toBe(id);
  expect(await typeOf('decks_update', { deck: { id }, name: 'A' })).toBe('conflict');
  await call('decks_update', { deck: { id }, name: 'D' });
  expect(await anki.deckNames()).toEqual(['A', 'D', 'D::C', 'Default']);
  expect(await call('decks_get', { deck: { name: 'D' } })).toEqual({
    success: true,
    id,
    name: 'D',
    kind: 'normal',
    presetId: '1',
  });
  expect((await call('decks_list')).result.map(({ name }) => name).sort()).toEqual(
    await anki.deckNames(),
  );
  expect(await call('decks_getCounts', { deck: { id } })).toMatchObject({
    new: 3,
    review: 0,
    total: 3,
  });
  expect(await call('decks_getCounts', { deck: { id }, includeChildren: false })).toMatchObject({
    new: 1,
    total: 1,
  });
  expect((await call('decks_getCounts', { deck: { id: '1' } })).total).toBe(0);

  const deleted = await call('decks_delete', {
    decks: [{ id }, { name: 'E' }, { id }, { id: '1' }],
    deleteCards: true,
  });
  expect([deleted.success, outcomes(deleted)]).toEqual([false, [true, 'notFound', true, false]]);
  expect([await anki.deckNames(), await anki.noteIds()]).toEqual([['A', 'Default'], []]);
});

it('tags are added, replaced, removed and forgotten', async () => {
  const a = (await anki.add('A', 'a', 'Basic', ['x', 'x::child'])).noteId;
  const b = (await anki.add('A', 'b')).noteId;

  expect(outcomes(await call('tags_add', { noteIds: [a, b, 5], tags: ['x'] }))).toEqual([
    false,
    true,
    'notFound',
  ]);
  expect((await call('tags_replace', { from: 'x', to: 'y', noteIds: [b] })).changedCount).toBe(1);
  expect((await call('tags_replace', { from: 'x', to: 'z', allNotes: true })).changedCount).toBe(1);
  expect(await typeOf('tags_replace', { from: 'z', to: 'x' })).toBe('invalidParams');
  expect(outcomes(await call('tags_remove', { noteIds: [a, b], tags: ['y'] }))).toEqual([
    false,
    true,
  ]);
  expect([(await anki.note(a)).tags, (await anki.note(b)).tags]).toEqual([['x::child', 'z'], []]);
  expect((await call('tags_list')).result).toContain('y');

  expect((await call('tags_deleteUnused')).changedCount).toBeGreaterThan(0);
  expect(await anki.do('getTags')).not.toContain('y');
});

it('cards are moved, suspended, flagged, read and rendered', async () => {
  const [a, b, c] = (await anki.addAll('B', ['a', 'b', 'c'])).map(({ cardId }) => cardId);
  await anki.do('answerCards', { answers: [{ cardId: b, ease: 1 }] });
  await anki.do('setDueDate', { cards: [c], days: '3!' });

  expect(outcomes(await call('cards_move', { ids: [a, 5], deck }))).toEqual([true, 'notFound']);
  expect(outcomes(await call('cards_setFlags', { ids: [a, a], flag: 3 }))).toEqual([true, true]);
  await call('cards_setSuspended', { ids: [a, c], suspended: true });
  expect(outcomes(await call('cards_setSuspended', { ids: [b, c], suspended: false }))).toEqual([
    false,
    true,
  ]);

  expect([await anki.cardIds('deck:A flag:3'), await anki.cardIds('is:suspended')]).toEqual([
    [a],
    [a],
  ]);
  expect(await call('cards_get', { id: a })).toMatchObject({ deck, homeDeck: null, flags: 3 });
  expect(
    (await call('cards_getMany', { ids: [a, b, c] })).items.map(({ result }) => result.scheduling),
  ).toMatchObject([
    { type: 'new', queue: 'suspended', due: { kind: 'position' }, learningIntervalSeconds: null },
    { type: 'learning', remainingSteps: 2, repetitions: 1, learningIntervalSeconds: 60 },
    { queue: 'review', due: { kind: 'day', day: (await anki.card(c!)).due }, intervalDays: 3 },
  ]);
  expect(await call('cards_render', { id: a })).toMatchObject({
    questionHtml: 'a',
    answerHtml: expect.stringContaining('answer'),
  });
});

it('a deck is exported, and imported again', async () => {
  const { noteId } = await anki.add('A', 'a');
  writeFileSync(join(folder, 'broken.apkg'), 'PK\x03\x04 and no more');

  expect((await call('packages_export', { deck, path: 'a.apkg' })).path).toBe(
    join(folder, 'a.apkg'),
  );
  await anki.empty();
  expect(await typeOf('packages_import', { path: 'broken.apkg' })).toBe('ioError');
  expect((await call('packages_import', { path: 'a.apkg' })).completed).toBe(true);

  expect(await anki.noteIds('deck:A')).toEqual([noteId]);
});

it('commands run in order, past one that fails', async () => {
  const commands = [
    { method: 'decks.create', params: { name: 'B' } },
    { method: 'notes.get', params: { id: '5' } },
    { method: 'notes.create', params: basic('a', { deck: { name: 'B' } }) },
    { method: 'packages.export', params: { deck: { name: 'B' }, path: 'b.apkg' } },
  ];

  expect(outcomes(await call('api_execute', { commands }))).toEqual([
    'done',
    'notFound',
    'done',
    'done',
  ]);
  expect(await anki.noteIds('deck:B')).toHaveLength(1);
});

it('an operation can be followed, and cancelled while it waits', async () => {
  const start = async (params: object[], method: string) =>
    (await rpc('api.execute', { commands: params.map((each) => ({ method, params: each })) }))
      .result;
  // Far more than can be done before it is cancelled.
  const notes = Array.from({ length: 100 }, (_, n) => basic(`${n}`));
  const long = await start(Array(100).fill({ notes }), 'notes.validateMany');
  const waiting = await start([{ name: 'Never' }], 'decks.create');
  const ended = ({ operationId }) =>
    until(async () => {
      const record = await call('operations_get', { operationId });
      return record.error && record;
    });

  for (const { operationId } of [waiting, long]) {
    expect((await call('operations_cancel', { operationId })).requested).toBe(true);
  }

  expect([await ended(waiting), await ended(long)]).toMatchObject([
    { state: 'cancelled' },
    { state: 'cancelled' },
  ]);
  expect((await call('operations_cancel', { operationId: long.operationId })).requested).toBe(
    false,
  );
  expect(await anki.deckNames()).not.toContain('Never');
});

it('a call can insist on its session', async () => {
  const { session } = await call('collection_get');

  await call('decks_create', { name: 'B', session });
  expect(await typeOf('decks_create', { name: 'C', session: 'old' })).toBe('staleSession');
  expect(await anki.deckNames()).toEqual(['A', 'B', 'Default']);
});

it("the engine's own methods are no tools and no commands, and it checks all commands first", async () => {
  const first = { method: 'decks.create', params: { name: 'B' } };
  const own = { method: 'engine.getQueue', params: { deck } };

  expect((await client.toolNames()).filter((name) => name.startsWith('engine'))).toEqual([]);
  expect(await typeOf('api_execute', { commands: [first, own] })).toBe('notFound');
  for (const bad of [own, { method: 'decks.get', params: { deck: { nom: 'A' } } }]) {
    expect((await rpc('api.execute', { commands: [first, bad] })).error.code).toBe(-32602);
  }
  expect(await anki.deckNames()).not.toContain('B');
});

it('api_execute passes on a field that is named value', async () => {
  const name = await anki.addNoteType(['key', 'value'], '{{key}}', '{{value}}');
  const params = { noteType: { name }, deck, fields: { key: 'a', value: 'b' } };

  await call('api_execute', { commands: [{ method: 'notes.create', params }] });

  expect(await anki.cardIds('key:a value:b')).toHaveLength(1);
});

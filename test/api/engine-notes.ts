// Part of engine.test.ts, so that both share one engine.
import { anki, basic, call, client, outcomes, typeOf } from './on-engine';

it('a note is created, read, updated and deleted', async () => {
  const { noteId: id, cardIds } = await call('notes_create', basic('猫', { tags: ['a'] }));
  expect(await anki.cardIds('deck:A tag:a 猫')).toEqual(cardIds.map(Number));

  expect(await typeOf('notes_update', { id, patch: { fields: { Back: 'x', back: 'y' } } })).toBe(
    'validationFailed',
  );
  const updated = await call('notes_update', { id, patch: { fields: { Back: 'cat' }, tags: [] } });
  expect(await anki.note(Number(id))).toMatchObject({
    fields: { Front: '猫', Back: 'cat' },
    tags: [],
  });
  expect(updated).toMatchObject({
    id,
    cardIds,
    noteType: { name: 'Basic' },
    fields: { Back: 'cat' },
  });
  expect(await call('notes_get', { id })).toEqual(updated);
  expect(outcomes(await call('notes_getMany', { ids: ['5', id] }))).toEqual(['notFound', 'done']);

  expect(outcomes(await call('notes_delete', { ids: [id, '5'] }))).toEqual([true, 'notFound']);
  expect(await anki.noteIds()).toEqual([]);
  expect(await client.fails('notes_get', { id })).toMatchObject({
    code: 'notFound',
    rpcCode: 1001,
  });
});

it('validation finds each issue, and heeds the scope of duplicates', async () => {
  const { noteId } = await anki.add('B::C', '<b>twin</b>');
  const hidden = await anki.addNoteType(['Front', 'Back'], '{{Back}}', '');
  const [inB, other] = [
    { scope: 'deck', deck: { name: 'B' } },
    { name: 'Basic (and reversed card)' },
  ];
  const cases: [object, string[]][] = [
    [basic('twin'), ['duplicate']],
    [basic('twin', { duplicates: { allow: true } }), []],
    [basic('twin', { duplicates: inB }), []],
    [basic('twin', { duplicates: { ...inB, includeChildren: true } }), ['duplicate']],
    [basic('twin', { noteType: other }), []],
    [basic('twin', { noteType: other, duplicates: { acrossNoteTypes: true } }), ['duplicate']],
    [basic(''), ['emptyFirstField', 'emptyQuestions']],
    [basic('{{c1::a}}'), ['notClozeNoteType']],
    [basic('', { noteType: { name: 'Cloze' }, fields: { Text: 'a' } }), ['missingCloze']],
    [basic('a', { noteType: { name: hidden } }), ['emptyQuestions']],
    [basic('a', { noteType: { name: hidden }, rejectEmptyQuestions: false }), []],
  ];

  const { items } = await call('notes_validateMany', { notes: cases.map(([note]) => note) });

  expect(items.map(({ result }) => result.issues.map(({ type }) => type))).toEqual(
    cases.map(([, issues]) => issues),
  );
  const { success, ...validation } = await call('notes_validate', { note: basic('twin') });
  expect([success, validation]).toMatchObject([
    true,
    { valid: false, duplicateNoteIds: [`${noteId}`] },
  ]);
  expect(await client.fails('notes_create', basic('twin'))).toMatchObject({
    data: { details: validation },
  });
  expect(await typeOf('notes_create', basic('a', { deck: { name: 'None' } }))).toBe('notFound');
  expect(await anki.noteIds()).toEqual([noteId]);
});

it('many notes go in one by one, or all or none', async () => {
  const notes = ['a', 'b', 'a'].map((front) => basic(front));

  expect(await client.fails('notes_createMany', { notes, atomic: true })).toMatchObject({
    data: { details: { items: [{ index: 2 }] } },
  });
  expect(await anki.noteIds()).toEqual([]);
  expect(outcomes(await call('notes_createMany', { notes }))).toEqual([
    'done',
    'done',
    'validationFailed',
  ]);
  const { items } = await call('notes_createMany', {
    notes: [basic('c'), basic('d')],
    atomic: true,
  });

  expect(await anki.noteIds()).toHaveLength(4);
  expect(await anki.cardIds('front:c or front:d')).toEqual(
    items.map(({ result }) => Number(result.cardIds[0])),
  );
});

it('searches are sorted and paged, and their matches frozen', async () => {
  const [b, c, a] = (await anki.addAll('A', ['b', 'c', 'a'])) as any;
  const search = { query: '', limit: 2, sort: { column: 'noteFld', direction: 'descending' } };

  const first = await call('notes_search', search);
  await anki.add('A', 'aa');
  const cursor = first.nextCursor;

  expect(first.ids).toEqual([`${c.noteId}`, `${b.noteId}`]);
  expect(await call('notes_search', { ...search, cursor })).toMatchObject({
    ids: [`${a.noteId}`],
    nextCursor: null,
  });
  await anki.do('deleteNotes', { notes: [a.noteId] });
  expect((await call('notes_search', { ...search, cursor })).ids).toEqual([]);
  expect((await call('cards_search', { query: 'front:c or front:b' })).ids).toEqual([
    `${b.cardId}`,
    `${c.cardId}`,
  ]);
  expect(await typeOf('notes_search', { ...search, query: 'a', cursor })).toBe('invalidParams');
  expect(await typeOf('notes_search', { ...search, cursor: 'old' })).toBe('staleCursor');
  expect(await typeOf('cards_search', { query: '(' })).toBe('invalidSearch');
  expect(await typeOf('cards_search', { ...search, sort: { ...search.sort, column: 'x' } })).toBe(
    'invalidParams',
  );
});

it('empty notes are found', async () => {
  const [blank, mute] = (await anki.addAll('A', ['a', 'b', '<img src="c.png">'])) as any;
  await anki.do('updateNoteFields', {
    note: { id: blank.noteId, fields: { Front: '<br>', Back: '' } },
  });
  await anki.do('updateNoteFields', { note: { id: mute.noteId, fields: { Front: '' } } });
  const found = async (criterion: string) =>
    (await call('notes_findEmpty', { criterion })).ids.map(Number);

  expect(await found('allFieldsEmpty')).toEqual([blank.noteId]);
  expect(await found('allQuestionsEmpty')).toEqual([blank.noteId, mute.noteId]);
  expect(await found('noCards')).toEqual([]);
  await anki.setCard(mute.cardId, { nid: blank.noteId });
  expect(await found('noCards')).toEqual([mute.noteId]);
  await anki.do('deleteNotes', { notes: [mute.noteId] });
});

it('notes change their type as planned', async () => {
  const { noteId, cardId } = await anki.add('A', 'a');
  const [source, target] = [{ name: 'Basic' }, { name: 'Basic (optional reversed card)' }];
  const {
    fields,
    templates,
    token: planToken,
  } = await call('notes_planConversion', { source, target });
  const conversion = { ids: [noteId], target, fields, templates, planToken };
  [fields[0].source, fields[1].source] = ['Back', 'Front'];

  expect(await typeOf('notes_convert', { ...conversion, target: { name: 'Cloze' } })).toBe(
    'conflict',
  );
  expect(await typeOf('notes_convert', { ...conversion, fields: fields.slice(1) })).toBe(
    'invalidParams',
  );
  expect((await call('notes_convert', conversion)).changedCount).toBe(1);
  expect(await anki.note(noteId)).toMatchObject({
    modelName: target.name,
    fields: { Front: 'answer', Back: 'a', 'Add Reverse': '' },
    cards: [cardId],
  });

  const cloze = { name: 'Cloze' };
  const plan = await call('notes_planConversion', { source: target, target: cloze });
  await call('notes_convert', {
    ids: [noteId],
    target: cloze,
    fields: plan.fields,
    templates: plan.templates,
    planToken: plan.token,
  });
  expect((await anki.note(noteId)).modelName).toBe('Cloze');
});

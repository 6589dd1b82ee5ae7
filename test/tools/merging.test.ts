import { TestAnki } from '../support/anki';
import { onEachBackend } from '../support/backends';
import { connect } from '../support/client';
import { scratchCollection, withLibrary } from '../support/files';
import { interruptible, MOMENTS } from '../support/meanwhile';

const REVERSED = 'Basic (and reversed card)';
const OPTIONAL = 'Basic (optional reversed card)';
const DOG = { Front: 'perro', Back: 'dog' };

onEachBackend((t) => {
  const groupOf = (...notes: { noteId: number }[]) => ({
    notes: notes.map(({ noteId }) => noteId),
  });
  const fieldsOf = async ({ noteId }: { noteId: number }) => (await t.anki.note(noteId)).fields;
  const ratingsOf = async (query: string) =>
    Promise.all((await t.anki.cardIds(query)).map((id) => t.anki.ratings(id)));

  it('keeps the most reviewed note, joins the tags and fills its empty fields', async () => {
    const old = await t.anki.add('Deck', { Front: 'perro', Back: 'dog [sound:p.mp3]' }, 'Basic', [
      'a',
      'B',
    ]);
    const studied = await t.anki.add('Deck', { Front: 'Perro', Back: '<br>' }, 'Basic', ['b']);
    await t.anki.rate(old.cardId, 3);
    await t.anki.rate(studied.cardId, 3, 4);

    const { merged } = await t.previewsAndDoes('mergeNotes', { groups: [groupOf(old, studied)] });

    expect(merged).toEqual([
      {
        kept: studied.noteId,
        removed: [old.noteId],
        cardsRemoved: 1,
        reviewsLost: 1,
        textLost: [],
      },
    ]);
    expect(await t.anki.noteIds()).toEqual([studied.noteId]);
    expect(await fieldsOf(studied)).toEqual({ Front: 'Perro', Back: 'dog [sound:p.mp3]' });
    expect((await t.anki.note(studied.noteId)).tags.join().toLowerCase()).toBe('a,b');
    expect(await t.anki.ratings(studied.cardId)).toEqual([3, 4]);
  });

  it('tells text that is lost from text that the kept note holds', async () => {
    const cases: [kept: string, other: string, isLost: boolean][] = [
      ['The <b>dog</b>.', 'the dog', false],
      ['dog, hound<br>cur', '<ul><li>cur</li><li>hound</li></ul>', false],
      ['dog<img src="a b.png">', '<img src="a%20b.png" width=9>', false],
      ['dog', 'question', false],
      ['cur; dog (animal)', 'dog', false],
      ['dog<img src="a.png">', 'dog', false],
      ['犬、いぬ', 'いぬ', false],
      ['dog', 'dog, hound', true],
      ['to give up', 'to give', true],
      ['not toxic', 'toxic', true],
      ['sin(x)', 'x', true],
      ['km/h', 'km', true],
      ['1, 2, 3', '3, 2, 1', true],
      ['Co', 'CO', true],
      ['Masse', 'Maße', true],
      ['dogma', 'dog', true],
      ['0.5', '5', true],
      ['-5', '5', true],
      ['C++', 'C', true],
      ['x<sup>2</sup>', 'x2', true],
      ['si', 'sí', true],
      ['dog<img src="a.png">', 'dog<img src="b.png">', true],
      ['dog', 'dog[sound:a.mp3]', true],
      ['dog', '<a href="page.html">dog</a>', true],
      ['dog', 'dog<span style="display:none">hound</span>', true],
      ['dog', '<svg><circle r="1"/></svg>', true],
    ];
    const notes = await t.anki.addAll(
      'Deck',
      cases.flatMap(([kept, other]) => [kept, other].map((Back) => ({ Front: 'question', Back }))),
    );
    const groups = cases.map((_, at) => groupOf(notes[2 * at]!, notes[2 * at + 1]!));

    const { merged } = await t.client.call('mergeNotes', { groups, dryRun: true });

    expect(cases.map(([kept, other], at) => [kept, other, merged[at].textLost.length > 0])).toEqual(
      cases,
    );
  });

  it('loses text only with fields or confirmDeletion, and then says which', async () => {
    const [a, b, c, d] = await t.anki.addAll(
      'Deck',
      ['Lyon', 'Paris', 'dog', 'hound'].map((Back) => ({ Front: 'Paris or Lyon?', Back })),
    );
    const joined = { ...groupOf(c!, d!), fields: { back: 'dog or **hound**' } };

    const failure = await t.refuses('mergeNotes', { groups: [groupOf(a!, b!), joined] });
    expect(failure).toMatchObject({
      code: 'confirmationRequired',
      error: `This would lose Back of note ${b!.noteId} ("Paris").`,
    });

    expect((await t.doesAndUndoes('mergeNotes', { groups: [joined] })).merged[0].textLost).toEqual(
      [],
    );
    expect((await fieldsOf(c!)).Back).toMatch(/^dog or <(b|strong)>hound/);
    const { merged } = await t.client.call('mergeNotes', {
      groups: [groupOf(a!, b!)],
      confirmDeletion: true,
    });
    expect(merged[0].textLost).toEqual([{ noteId: b!.noteId, field: 'Back', text: 'Paris' }]);
  });

  it('asks before fields drop a picture or a sound', async () => {
    const [a, b] = await t.anki.addAll('Deck', [DOG, { ...DOG, Back: 'hound[sound:p.mp3]' }]);
    const withBack = (Back: string) => ({ groups: [{ ...groupOf(a!, b!), fields: { Back } }] });

    expect((await t.refuses('mergeNotes', withBack('dog, hound'))).error).toContain('p.mp3');
    expect((await t.client.call('mergeNotes', withBack('dog[sound:p.mp3]'))).notesRemoved).toBe(1);
  });

  it('asks before it drops a studied note that asks the other way round', async () => {
    const [a, b] = await t.anki.addAll('Deck', [DOG, { Front: 'dog', Back: 'perro' }]);
    await t.anki.rate(a!.cardId, 3, 4);
    await t.anki.rate(b!.cardId, 4);

    expect((await t.refuses('mergeNotes', { groups: [groupOf(a!, b!)] })).error).toContain(
      '1 studied card',
    );
  });

  it('joins two cloze notes only under numbers that leave each history with its question', async () => {
    const texts = ['Paris is in {{c1::France}}', '{{c1::Paris}} is in France'];
    const [kept, other] = await t.anki.addAll(
      'Deck',
      texts.map((Text) => ({ Text })),
      'Cloze',
    );
    await t.anki.rate(kept!.cardId, 3, 4);
    await t.anki.rate(other!.cardId, 2);
    const withText = (Text: string) => ({
      groups: [{ ...groupOf(kept!, other!), fields: { Text } }],
    });

    const { hint } = await t.refuses('mergeNotes', withText('{{c1::Paris}} is in {{c2::France}}'));
    expect(hint).toContain('c1');
    const { warnings } = await t.client.call(
      'mergeNotes',
      withText('{{c2::Paris}} is in {{c1::France}}'),
    );

    expect([await ratingsOf('card:1'), await ratingsOf('card:2')]).toEqual([[[3, 4]], [[2]]]);
    const isCopy = (await t.anki.cardIds('card:2'))[0] !== other!.cardId;
    expect(warnings).toEqual(isCopy ? [expect.stringContaining('1 review twice')] : undefined);
  });

  it('keeps flags, and warns if a suspended card outlives an active one', async () => {
    const [kept, other] = await t.anki.addAll('Deck', [DOG, DOG], REVERSED);
    await t.anki.rate(kept!.cards[0]!, 3, 4);
    await t.anki.rate(other!.cards[1]!, 1);
    await t.anki.do('suspend', { cards: [other!.cards[1]] });
    await t.anki.setCard(other!.cards[0]!, { flags: 1 });
    await t.anki.setCard(kept!.cards[1]!, { flags: 2 });

    const { warnings } = await t.doesAndUndoes('mergeNotes', { groups: [groupOf(kept!, other!)] });

    expect(warnings[0]).toContain(`Card 2 of note ${kept!.noteId} stays suspended`);
    expect(await t.anki.cardIds('(card:1 flag:1) or (card:2 flag:2 is:suspended)')).toHaveLength(2);
  });

  it('does not delete text that was written after the dry run', async () => {
    const [a, b] = await t.anki.addAll('Deck', [DOG, { ...DOG, Back: 'hound' }]);
    const args = { groups: [groupOf(a!, b!)], confirmDeletion: true };
    await t.client.call('mergeNotes', { ...args, dryRun: true });
    await t.anki.do('updateNoteFields', {
      note: { id: b!.noteId, fields: { Back: 'my mnemonic' } },
    });

    expect((await t.refuses('mergeNotes', args)).error).toContain('my mnemonic');
  });

  it('takes over the reverse card of a removed note, if that was the studied one', async () => {
    const kept = await t.anki.add('Deck', DOG, REVERSED);
    const other = await t.anki.add('Other', DOG, REVERSED);
    await t.anki.rate(kept.cards[0]!, 3, 3, 3, 4);
    await t.anki.rate(kept.cards[1]!, 1);
    await t.anki.rate(other.cards[1]!, 2, 4);
    const { due, interval, type } = await t.anki.card(other.cards[1]!);

    const { merged } = await t.doesAndUndoes('mergeNotes', { groups: [groupOf(kept, other)] });

    expect(merged).toMatchObject([
      { kept: kept.noteId, cardsRemoved: 2, cardsMoved: 1, reviewsLost: 1 },
    ]);
    const [reverse, ...more] = await t.anki.cardIds('card:2');
    expect(more).toEqual([]);
    expect(await t.anki.card(reverse!)).toMatchObject({
      note: kept.noteId,
      deckName: 'Deck',
      due,
      interval,
      type,
    });
    expect(await t.anki.ratings(reverse!)).toEqual([2, 4]);
    expect(await t.anki.ratings(kept.cards[0]!)).toEqual([3, 3, 3, 4]);
  });

  it('deletes no card when an undo that met a review is repeated, or forced', async () => {
    const [a, b, c, d] = await t.anki.addAll('Deck', [DOG, DOG, 'cat', 'cat'], REVERSED);
    const e = await t.anki.add('Deck', 'eel', OPTIONAL);
    const f = await t.anki.add(
      'Deck',
      { Front: 'eel', Back: 'answer', 'Add Reverse': 'y' },
      OPTIONAL,
    );
    for (const kept of [a!, c!, e]) await t.anki.rate(kept.cardId, 3, 4);
    for (const other of [b!, d!, f]) await t.anki.rate(other.cards[1]!, 4);
    const before = await t.anki.essence();
    const groups = [groupOf(a!, b!), groupOf(c!, d!), groupOf(e, f)];
    const { changeId } = await t.client.call('mergeNotes', { groups });
    await t.anki.rate((await t.anki.cardIds('perro card:2'))[0]!, 1);
    await t.anki.do('updateNoteFields', {
      note: { id: e.noteId, fields: { 'Add Reverse': 'yes' } },
    });

    await t.client.call('undoChange', { changeId });
    const partly = await t.anki.essence();
    expect(await ratingsOf('perro card:2')).toEqual(expect.arrayContaining([[4], [4, 1]]));
    await t.client.call('undoChange', { changeId });
    expect(await t.anki.essence()).toEqual(partly);

    await t.client.call('undoChange', { changeId, force: true });
    expect(await t.anki.essence()).toEqual(before);
  });

  it('takes over a card that a filled field calls for', async () => {
    const kept = await t.anki.add('Deck', DOG, OPTIONAL);
    const other = await t.anki.add('Deck', { ...DOG, 'Add Reverse': 'y' }, OPTIONAL);
    await t.anki.rate(kept.cardId, 3, 4);
    await t.anki.rate(other.cards[1]!, 4);

    const { merged } = await t.doesAndUndoes('mergeNotes', { groups: [groupOf(kept, other)] });

    expect(merged).toMatchObject([{ cardsRemoved: 1, cardsMoved: 1, reviewsLost: 0 }]);
    expect(await ratingsOf('card:2')).toEqual([[4]]);
  });

  it('matches cloze cards by what they hide, and counts a deletion as text', async () => {
    const [kept, swapped, more] = await t.anki.addAll(
      'Deck',
      [
        '{{c1::Paris}} is in {{c2::France}}',
        '{{c2::Paris}} is in {{c1::France}}',
        'Paris {{c1::is in}} France',
      ].map((Text) => ({ Text })),
      'Cloze',
    );
    await t.anki.rate(kept!.cards[0]!, 3, 4);
    await t.anki.rate(swapped!.cards[0]!, 4);

    expect((await t.refuses('mergeNotes', { groups: [groupOf(kept!, more!)] })).error).toContain(
      '{{c1::is in}}',
    );
    await t.doesAndUndoes('mergeNotes', { groups: [groupOf(kept!, swapped!)] });

    expect(await ratingsOf(`nid:${kept!.noteId} card:2`)).toEqual([[4]]);
  });

  it('merges notes of different types, and asks before a studied card goes with no successor', async () => {
    const basic = await t.anki.add('Deck', DOG);
    const both = await t.anki.add('Deck', DOG, REVERSED);
    const word = await t.anki.add(
      'Deck',
      { Word: 'perro', Meaning: 'dog', Example: 'Mi perro' },
      await t.anki.addNoteType(['Word', 'Meaning', 'Example'], '{{Word}}', '{{Meaning}}'),
    );
    await t.anki.rate(basic.cardId, 3, 4);
    await t.anki.rate(both.cards[1]!, 4);

    expect((await t.refuses('mergeNotes', { groups: [groupOf(basic, both)] })).error).toContain(
      '1 studied card',
    );
    expect((await t.refuses('mergeNotes', { groups: [groupOf(basic, word)] })).error).toBe(
      `This would lose Example of note ${word.noteId} ("Mi perro").`,
    );
    const groups = [
      { ...groupOf(basic, both, word), keep: both.noteId, fields: { Back: 'dog<br>Mi perro' } },
    ];
    const { merged } = await t.doesAndUndoes('mergeNotes', { groups });

    expect(merged).toMatchObject([{ kept: both.noteId, reviewsLost: 0, textLost: [] }]);
    expect([await ratingsOf('card:1'), await ratingsOf('card:2')]).toEqual([[[3, 4]], [[4]]]);
  });

  it('keeps the note that it is told to, once the reviews that this costs are accepted', async () => {
    const [studied, fresh] = await t.anki.addAll('Deck', [DOG, DOG]);
    await t.anki.rate(studied!.cardId, 3, 4);
    const groups = [{ ...groupOf(studied!, fresh!), keep: fresh!.noteId }];

    expect((await t.refuses('mergeNotes', { groups })).error).toContain('2 reviews');
    const { merged } = await t.doesAndUndoes('mergeNotes', { groups, confirmDeletion: true });

    expect(merged).toMatchObject([{ kept: fresh!.noteId, reviewsLost: 2 }]);
    expect(await t.anki.noteIds()).toEqual([fresh!.noteId]);
  });

  it('takes a group of findDuplicates that lists only its first notes', async () => {
    await t.anki.addAll('Deck', Array(22).fill(DOG));

    await t.client.call('mergeNotes', { groups: (await t.client.call('findDuplicates')).groups });

    expect(await t.anki.noteIds()).toHaveLength(1);
  });

  it('refuses groups that make no sense, and merges none of the others', async () => {
    const [a, b, c, d] = (await t.anki.addAll('Deck', [DOG, DOG, DOG, DOG])).map(
      ({ noteId }) => noteId,
    );
    for (const [bad, error] of [
      [{ notes: [c, c] }, 'only one note'],
      [{ notes: [b, c] }, 'two groups'],
      [{ notes: [c, 5] }, 'no note 5'],
      [{ notes: [c, d], keep: a }, 'not among'],
      [{ notes: [c, d], fields: { Side: 'x' } }, 'no field'],
      [{ notes: [c, d], fields: { Front: '' } }, 'is empty'],
    ] as const)
      expect((await t.refuses('mergeNotes', { groups: [{ notes: [a, b] }, bad] })).error).toContain(
        error,
      );
  });

  describe('with somebody else at work', () => {
    let other: Awaited<ReturnType<typeof interruptible>>;
    beforeAll(async () => (other = await interruptible(t.anki)));
    const edit = (id: number, Back: string) =>
      t.anki.do('updateNoteFields', { note: { id, fields: { Back } } });

    it.each(MOMENTS)(
      'spares a note that is edited %s, and merges the other groups',
      async (moment) => {
        const [a, b, c, d] = await t.anki.addAll('Deck', [DOG, DOG, 'cat', 'cat']);
        other.meanwhile(moment, () => edit(b!.noteId, 'theirs'));

        const result = await other.client.call('mergeNotes', {
          groups: [groupOf(a!, b!), groupOf(c!, d!)],
        });

        expect(result).toMatchObject({
          merged: [{ removed: [d!.noteId] }],
          conflicts: [{ noteId: b!.noteId }],
        });
        expect(await t.anki.noteIds('back:theirs')).toHaveLength(1);
      },
    );

    it.each(MOMENTS)('spares the copy if the kept note is deleted %s', async (moment) => {
      const [a, b] = await t.anki.addAll('Deck', [DOG, DOG]);
      other.meanwhile(moment, () => t.anki.do('deleteNotes', { notes: [a!.noteId] }));

      expect((await other.client.fails('mergeNotes', { groups: [groupOf(a!, b!)] })).code).toBe(
        'conflict',
      );
      expect(await t.anki.noteIds('front:perro')).toHaveLength(1);
    });

    it('leaves the cards of both notes if the removed one is studied meanwhile', async () => {
      const [a, b] = await t.anki.addAll('Deck', [DOG, DOG], REVERSED);
      await t.anki.rate(a!.cards[0]!, 3, 4);
      await t.anki.rate(b!.cards[1]!, 3);
      other.meanwhile('after the plan', () => t.anki.rate(b!.cards[0]!, 3));

      expect((await other.client.fails('mergeNotes', { groups: [groupOf(a!, b!)] })).code).toBe(
        'conflict',
      );
      expect(await t.anki.cardIds('deck:Deck')).toEqual([...a!.cards, ...b!.cards].sort());
    });

    it.each(['text', 'tags'])(
      'deletes nothing if the kept note does not get the %s',
      async (what) => {
        const a = await t.anki.add('Deck', { ...DOG, Back: '' });
        const b = await t.anki.add('Deck', DOG, 'Basic', ['tag']);
        if (what === 'text') other.meanwhile('after the plan', () => edit(a.noteId, 'theirs'));
        else
          other.proxy.once('addTags', ({ actions, forward }) => {
            actions.find(({ action }) => action === 'addTags')!.params = {};
            return forward();
          });

        await other.client.fails('mergeNotes', { groups: [groupOf(a, b)] });

        expect(await t.anki.noteIds()).toEqual([a.noteId, b.noteId]);
      },
    );
  });
});

it('moves a card over AnkiConnect while all review cards are in a filtered deck', async () => {
  const file = scratchCollection();
  await withLibrary(
    file,
    `for ord in (0, 1):
    note = col.new_note(col.models.by_name("${REVERSED}"))
    note.fields = ["perro", "dog"]
    col.add_note(note, col.decks.id("Deck"))
    col.sched.set_due_date([note.cards()[ord].id], "5!")
col.sched.rebuild_filtered_deck(col.decks.new_filtered("Cram"))`,
  );
  const anki = await TestAnki.start({ file, classic: true });
  const client = await connect({ ANKI_CONNECT_URL: anki.url });
  const notes = await anki.noteIds();

  await client.call('mergeNotes', { groups: [{ notes }] });
  expect(await anki.cardIds(`nid:${notes[0]} deck:Deck prop:due=5`)).toHaveLength(2);

  await client.call('undoChange');
  expect(await anki.noteIds('deck:Deck prop:due=5')).toHaveLength(2);
});

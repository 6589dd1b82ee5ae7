import { setTimeout as sleep } from 'node:timers/promises';
import { onEachBackend, onEngine } from '../support/backends';

onEachBackend((t) => {
  describe('findNotes', () => {
    it('gives a readable preview of each match', async () => {
      const fields = {
        Front: 'H<sub>2</sub>O<img src="w.png">',
        Back: `<div>water</div>${'x'.repeat(500)}`,
      };
      const { noteId } = await t.anki.add('Science::Chemistry', fields, 'Basic', ['wet']);
      await t.anki.add('Science', 'other');

      const { notes, ...rest } = await t.client.call('findNotes', { query: 'water' });
      const backOnly = await t.client.call('findNotes', { query: 'water', fields: 'back' });

      expect(rest).toEqual({ success: true, noteIds: [noteId], count: 1, hasMore: false });
      expect(notes).toEqual([
        {
          noteId,
          deck: 'Science::Chemistry',
          tags: ['wet'],
          text: expect.stringMatching(/^H₂O\[image: w.png\] \| water \/ x{50,99}…$/),
        },
      ]);
      expect(backOnly.notes[0].text).toMatch(/^water/);
    });

    it('states the deck and tags that a long list shares once', async () => {
      const words = Array.from({ length: 40 }, (_, i) => `word${i}`);
      const [first] = await t.anki.addAll('Spanish::Words', words, 'Basic', ['a1']);
      const other = await t.anki.add('Welsh', 'wordy');

      const { unlessStated, notes } = await t.client.call('findNotes', {
        query: 'word*',
        limit: 99,
      });

      expect(unlessStated).toEqual({ deck: 'Spanish::Words', tags: ['a1'] });
      expect([notes[0], notes[40]]).toEqual([
        { noteId: first!.noteId, text: expect.stringMatching(/^word0/) },
        { noteId: other.noteId, text: expect.stringMatching(/^wordy/), deck: 'Welsh', tags: [] },
      ]);
    });

    it("names the deck of each note's first card, among many decks", async () => {
      const decks = ['Default', 'A', 'A::B', 'A::B::C', 'D', 'E*', 'F "G"', 'H_', 'I'];
      for (const deck of decks) await t.anki.add(deck, 'word');
      const { cards } = await t.anki.add('A', 'word', 'Basic (and reversed card)');
      await t.anki.do('changeDeck', { cards: [cards[0]], deck: 'I' });

      const { notes } = await t.client.call('findNotes', { query: 'word' });

      expect(notes.map(({ deck }) => deck)).toEqual([...decks, 'I']);
    });

    it('sorts and pages', async () => {
      const [a, b, c] = (await t.anki.addAll('Deck', ['a', 'b', 'c'])).map(({ noteId }) => noteId);
      // Anki keeps the time of a change in seconds.
      await sleep(1100);
      await t.anki.do('updateNoteFields', { note: { id: b, fields: { Back: 'later' } } });
      const find = (args) => t.client.call('findNotes', { query: 'deck:Deck', ...args });

      expect(await find({ limit: 1, offset: 1 })).toMatchObject({
        noteIds: [b],
        count: 3,
        hasMore: true,
      });
      expect((await find({ sort: '-created' })).noteIds).toEqual([c, b, a]);
      expect((await find({ sort: 'modified' })).noteIds).toEqual([a, c, b]);
    });

    it('keeps all the ids of a page when its previews do not fit', async () => {
      await t.anki.addAll(
        'Deck',
        Array.from({ length: 300 }, (_, i) => `${i} ${'long '.repeat(30)}`),
      );

      const result = await t.client.call('findNotes', { query: 'long', limit: 1000 });

      expect(result.noteIds).toHaveLength(300);
      expect(result.hint).toContain(`first ${result.notes.length} of notes`);
    });

    it('explains a search that is wrong, or that finds nothing for a reason', async () => {
      await t.anki.add('Spanish', 'hola');
      const hintFor = async (query) => (await t.client.call('findNotes', { query })).hint;

      expect(await t.refuses('findNotes', { query: '(open' })).toMatchObject({
        code: 'invalidInput',
        error: expect.stringMatching(/^[^\u2068]*closing bracket/),
      });
      expect(await hintFor('deck:Spansih')).toContain('"Spanish"');
      expect(await hintFor('deck:Spanish sort:added')).toContain('sort argument');
      expect(await hintFor('deck:Spanish adiós')).toBeUndefined();
    });
  });

  describe('notesInfo', () => {
    it('gives fields as they are stored, and counts unknown ids as not found', async () => {
      const { noteId, cards } = await t.anki.add(
        'Deck',
        { Front: '<b>a</b> &amp;', Back: 'b' },
        'Basic',
        ['t'],
      );

      expect(
        await t.client.call('notesInfo', { notes: [noteId, 123, noteId], fields: ['FRONT'] }),
      ).toEqual({
        success: true,
        count: 1,
        notFound: 1,
        notFoundIds: [123],
        notes: [
          {
            noteId,
            modelName: 'Basic',
            tags: ['t'],
            cards,
            mod: expect.any(Number),
            fields: { Front: { value: '<b>a</b> &amp;', order: 0 } },
          },
        ],
      });
      expect((await t.refuses('notesInfo', { notes: [noteId], fields: ['Bakc'] })).hint).toContain(
        'Front, Back',
      );
    });

    it('gives fewer notes rather than shorter ones', async () => {
      const Back = 'x'.repeat(10_000);
      const added = await t.anki.addAll(
        'Deck',
        ['a', 'b', 'c'].map((Front) => ({ Front, Back })),
      );

      const result = await t.client.call('notesInfo', { notes: added.map(({ noteId }) => noteId) });

      expect(result.notes.map(({ fields }) => fields.Back.value)).toEqual([Back, Back]);
      expect(result).toMatchObject({ count: 3, hasMore: true });
    });

    it('lets a very long field be read in parts, and refuses to write a part back', async () => {
      const Back = Array.from({ length: 9000 }, (_, i) => `"${i}🌱`).join('');
      const { noteId } = await t.anki.add('Deck', { Front: 'a', Back });
      const read = async (from) =>
        (await t.client.call('notesInfo', { notes: noteId, fields: 'Back', from })).notes[0].fields
          .Back.value;

      let whole = '';
      for (let from: string | undefined = '0'; from;) {
        const [text, next] = (await read(from)).split(/\[cut at character (\d+)/);
        whole += text;
        from = next;
      }

      expect(whole).toBe(Back);
      const { error } = await t.refuses('updateNoteFields', {
        note: { id: noteId, fields: { Back: await read(0) } },
      });
      expect(error).toContain('marker');
    });
  });

  it('keeps a note with thousands of tags within the size of a result', async () => {
    const tags = Array.from({ length: 2000 }, (_, i) => `subject::topic${i}`);
    const { noteId } = await t.anki.add('Deck', 'a', 'Basic', tags);

    const { notes, hint } = await t.client.call('notesInfo', { notes: [noteId] });

    expect(hint).toContain(`Only ${notes[0].tags.length} of 2000 tags`);
  });

  describe('updateNoteFields', () => {
    it('changes the given fields alone, and counts only those that differ', async () => {
      const { noteId } = await t.anki.add('Deck', { Front: 'a', Back: 'b' }, 'Basic', ['kept']);
      const note = { id: noteId, fields: { front: 'a', back: 'cafe\u0301\r\nnew' } };

      const preview = await t.client.call('updateNoteFields', { note, dryRun: true });
      const result = await t.client.call('updateNoteFields', { note });
      const repeat = await t.client.call('updateNoteFields', { note });

      expect(result).toEqual({
        success: true,
        noteId,
        updatedFields: ['Back'],
        fieldCount: 1,
        modelName: 'Basic',
        converted: ['line breaks'],
      });
      expect(preview).toEqual({ ...result, dryRun: true, samples: [expect.any(Object)] });
      expect(repeat.fieldCount).toBe(0);
      expect(await t.anki.note(noteId)).toMatchObject({
        fields: { Front: 'a', Back: 'café<br>new' },
        tags: ['kept'],
      });
    });

    it.each([
      [{ Back: 'new', Bakc: 'lost' }, 'no field "Bakc"'],
      [{ Front: '<br>' }, 'is empty'],
      [{}, 'No field'],
    ])('refuses %j whole', async (fields, reason) => {
      const { noteId } = await t.anki.add('Deck', 'a');

      expect(
        (await t.refuses('updateNoteFields', { note: { id: noteId, fields } })).error,
      ).toContain(reason);
    });

    it('names an unknown note', async () => {
      const failure = await t.refuses('updateNoteFields', {
        note: { id: 123, fields: { Back: 'a' } },
      });

      expect(failure).toMatchObject({ code: 'notFound', error: expect.stringContaining('123') });
    });

    it('says when an edit leaves a reverse card with a blank front', async () => {
      const { noteId } = await t.anki.add('Deck', 'a', 'Basic (and reversed card)');

      const { warnings } = await t.client.call('updateNoteFields', {
        note: { id: noteId, fields: { Back: '' } },
      });

      expect(warnings).toEqual([expect.stringMatching(/Card 2.*empty card/)]);
    });

    it('says when an edit leaves an empty cloze card', async () => {
      const { noteId } = await t.anki.add('Deck', { Text: '{{c1::a}} {{c2::b}}' }, 'Cloze');

      const { warnings } = await t.client.call('updateNoteFields', {
        note: { id: noteId, fields: { Text: '{{c1::a}} b' } },
      });

      expect(warnings).toEqual([expect.stringMatching(/c2.*empty card/)]);
      expect((await t.anki.note(noteId)).fields.Text).toBe('{{c1::a}} b');
    });
  });

  describe('deleteNotes', () => {
    it('counts what was deleted, not what was sent', async () => {
      const doomed = await t.anki.add(
        'Deck',
        { Front: 'a', Back: 'b' },
        'Basic (and reversed card)',
      );
      const kept = await t.anki.add('Deck', 'kept');

      const result = await t.client.call('deleteNotes', {
        notes: [doomed.noteId, doomed.noteId, 123],
        confirmDeletion: true,
      });

      expect(result).toEqual({
        success: true,
        deletedCount: 1,
        deletedNoteIds: [doomed.noteId],
        cardsDeleted: 2,
        notFoundCount: 1,
      });
      expect(await t.anki.noteIds()).toEqual([kept.noteId]);
    });

    it('takes a search, and previews it', async () => {
      await t.anki.addAll('Old', ['a', 'b']);
      const kept = await t.anki.add('Deck', 'kept');

      expect(await t.client.call('deleteNotes', { query: 'deck:Old', dryRun: true })).toMatchObject(
        { dryRun: true, deletedCount: 2 },
      );
      expect(await t.anki.noteIds()).toHaveLength(3);
      await t.client.call('deleteNotes', { query: 'deck:Old', confirmDeletion: 'true' });
      expect(await t.anki.noteIds()).toEqual([kept.noteId]);
    });

    it.each([
      [{ query: 'deck:Deck' }, 'confirmationRequired'],
      [{ query: 'deck:Deck', confirmDeletion: 'false' }, 'confirmationRequired'],
      [{ query: ' ', confirmDeletion: true }, 'invalidInput'],
      [{ confirmDeletion: true }, 'invalidInput'],
      [{ notes: [1], query: 'deck:Deck', confirmDeletion: true }, 'invalidInput'],
    ])('refuses %j', async (args, code) => {
      await t.anki.add('Deck', 'a');

      expect((await t.refuses('deleteNotes', args)).code).toBe(code);
    });
  });
});

onEngine((t) => {
  it('findNotes names the filtered deck that a card lies in', async () => {
    await t.anki.addAll('Home', ['borrowed word', 'other word']);
    await t.client.call('filteredDeck', { deck: 'Cram', action: 'save', query: 'borrowed' });

    const { notes } = await t.client.call('findNotes', { query: 'word' });

    expect(notes.map(({ deck }) => deck)).toEqual(['Cram', 'Home']);
  });
});

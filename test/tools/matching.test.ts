import { onEachBackend } from '../support/backends';
import { pdf, saved } from '../support/documents';
import { idsOf } from '../support/meaning';

onEachBackend((t) => {
  const match = async (topic: string, more = {}) =>
    (await t.client.call('matchNotes', { topics: [topic], ...more })).topics[0];

  it('ranks notes by their words as a reader sees them, and says that meaning is off', async () => {
    const Text = 'The {{c1::<b>kid</b>ney::organ}} filters&nbsp;blood <img src="lung.png">';
    const cloze = await t.anki.add('Deck', { Text }, 'Cloze');
    const [blood] = await t.anki.addAll('Deck', ['Blood groups', 'The lung']);

    const result = await t.client.call('matchNotes', {
      topics: ['How kidneys filter the blood', 'organ img png'],
    });

    expect(result).toMatchObject({ byMeaning: 0, hint: expect.stringContaining('words alone') });
    expect(result.topics.map(idsOf)).toEqual([[cloze.noteId, blood!.noteId], []]);
    expect(result.topics[0].notes[0].text).toBe('The kidney filters blood');
  });

  it('reads any script', async () => {
    const pairs = Object.entries({
      腎臓は血液をろ過する: '腎臓の働き',
      心脏有四个腔: '心脏的结构',
      'Митохондрия производит энергию': 'функции митохондрии',
      'La fotosíntesis': 'FOTOSINTESIS',
      กรุงเทพเป็นเมืองหลวง: 'เมืองหลวงของไทย',
      كِتَاب: 'كتاب',
      'H<sub>2</sub>O': 'h2o',
    });
    const notes = await t.anki.addAll(
      'Deck',
      pairs.map(([front]) => front),
    );

    const { topics } = await t.client.call('matchNotes', {
      topics: pairs.map(([, topic]) => topic),
      limit: 1,
    });

    expect(topics.flatMap(idsOf)).toEqual(notes.map(({ noteId }) => noteId));
  });

  it('keeps to a deck and a search, and gives the state of each note', async () => {
    const [fresh, learning, review, suspended] = await t.anki.addAll('A::B', [
      'x 1',
      'x 2',
      'x 3',
      'x 4',
    ]);
    const mixed = await t.anki.add('A', { Text: '{{c1::x}} {{c2::5}}' }, 'Cloze', ['mine']);
    await t.anki.add('Other', 'x 6', 'Basic', ['mine']);
    await t.anki.rate(learning!.cardId, 1);
    await t.anki.rate(review!.cardId, 4);
    await t.anki.do('suspend', { cards: [suspended!.cardId, mixed.cardId] });

    const { notes } = await match('x', { deck: 'a', limit: 10 });

    expect(Object.fromEntries(notes.map(({ noteId, state }) => [state, { noteId }]))).toEqual(
      Object.fromEntries(
        Object.entries({ new: fresh, learning, review, suspended, mixed }).map(([state, note]) => [
          state,
          { noteId: note!.noteId },
        ]),
      ),
    );
    expect(idsOf(await match('x', { deck: 'A', query: 'tag:none1 or tag:mine' }))).toEqual([
      mixed.noteId,
    ]);
  });

  it('follows edits and deletions made in Anki, even within a second', async () => {
    const [edited, deleted] = await t.anki.addAll('Deck', ['walrus', 'walrus tusk']);
    expect((await match('walrus')).notes).toHaveLength(2);

    await t.anki.do('updateNoteFields', {
      note: { id: edited!.noteId, fields: { Front: 'otter' } },
    });
    await t.anki.do('deleteNotes', { notes: [deleted!.noteId] });

    expect(idsOf(await match('walrus'))).toEqual([]);
    expect(idsOf(await match('otter'))).toEqual([edited!.noteId]);
  });

  it('fits 30 pages in one result, and says where to go on if there are more', async () => {
    await t.anki.addAll(
      'Deck',
      [1, 2, 3, 4, 5].map((n) => `heart ${n} ${'and a long note '.repeat(30)}`),
    );
    const path = saved(
      'book.pdf',
      pdf(
        Array.from(
          { length: 120 },
          (_, at) =>
            `Part ${'x'.repeat(at % 9)} on the heart, and many other things besides\nchapter ${at * 7}`,
        ),
      ),
    );

    const some = await t.client.call('matchNotes', { path, pages: '11-40' });
    const all = await t.client.call('matchNotes', { path });

    expect(some.topics.map(({ notes }) => notes.length)).toEqual(Array(30).fill(5));
    expect([some.topics[0].page, some.hasMore, all.hasMore]).toEqual([11, undefined, true]);
    expect(all.hint).toContain(`pages from ${all.topics.length + 1} on`);
  });

  it.each([
    [{}, /either topics, or path/],
    [{ topics: ['a'], path: 'a.pdf' }, /either topics, or path/],
    [{ topics: Array(101).fill('a') }, /100/],
    [{ topics: ['a'], deck: 'Nope' }, /Nope/],
  ])('refuses bad request %#', async (request, reason) => {
    expect((await t.client.fails('matchNotes', request)).error).toMatch(reason);
  });

  describe('adding', () => {
    /** Each note is written as `front = back`, or is a cloze. */
    const noteOf = (text: string) => {
      const [Front, Back] = text.split(' = ');
      return Back === undefined
        ? { modelName: 'Cloze', fields: { Text: text } }
        : { modelName: 'Basic', fields: { Front, Back } };
    };
    const addBeside = async (pairs: string[][]) => {
      const older: number[] = [];
      for (const { modelName, fields } of pairs.map(([old]) => noteOf(old!)))
        older.push((await t.anki.add('Deck', fields, modelName)).noteId);
      const notes = pairs.map(([, fresh]) => noteOf(fresh!));
      const request = {
        deckName: 'Deck',
        modelName: 'Basic',
        notes,
        format: 'html',
        allowDuplicate: true,
      };
      const preview = await t.client.call('addNotes', { ...request, dryRun: true });
      const { results, created } = await t.client.call('addNotes', request);
      const similar = results.map(({ similarTo }) => similarTo);
      expect([created, preview.results.map(({ similarTo }) => similarTo)]).toEqual([
        pairs.length,
        similar,
      ]);
      return { older, similar };
    };

    it('names a note of any type that says nearly the same', async () => {
      const { older, similar } = await addBeside([
        ['{{c1::Paris}} is the capital city of France', 'What is the capital of France? = Paris'],
        [
          'Which nerve innervates the deltoid? = Axillary',
          'The deltoid is innervated by the {{c1::axillary}} nerve',
        ],
        [
          'Antidote for opioid overdose? = <b>Naloxone</b><br><br>It wears off in an hour, so watch the patient',
          'Name the antidote to opioid overdoses = naloxone',
        ],
        ['el perro = the dog', 'dog = el perro'],
        ['der Hund = dog', 'Hund = the dog'],
        ['to eat = comer', 'comer = eat'],
        ['中国的首都是什么？ = 北京', '中国的首都是{{c1::北京}}'],
        ['英国の首都は？ = ロンドン', '英国の首都は{{c1::ロンドン}}です'],
        ['日本の首都は{{c1::東京}}', '{{c1::日本}}の首都は東京。'],
      ]);

      expect(similar).toEqual(older);
    });

    it('raises no alarm where a word, number, sign or picture changes the fact', async () => {
      const { similar } = await addBeside([
        [
          'ECG sign of severe hyperkalemia? = Arrhythmia',
          'ECG sign of severe hypokalemia? = Arrhythmia',
        ],
        [
          'Type I hypersensitivity is mediated by {{c1::antibodies}}',
          'Type II hypersensitivity is mediated by {{c1::antibodies}}',
        ],
        ['Hepatitis A virus has a {{c1::vaccine}}', 'Hepatitis B virus has a {{c1::vaccine}}'],
        [
          'Heparin does cross the human {{c1::placenta}}',
          "Heparin doesn't cross the human {{c1::placenta}}",
        ],
        ['Insulin ↑ serum {{c1::potassium}} levels', 'Insulin ↓ serum {{c1::potassium}} levels'],
        ['Resting potential of a neuron? = -70 mV', 'Resting potential of a neuron? = 70 mV'],
        [
          'Which bone is this? <img src="a.png"> = Femur',
          'Which bone is this? <img src="b.png"> = Femur',
        ],
        ['Convert Celsius to Kelvin = Use 273', 'Convert Kelvin to Celsius = Use 273'],
        ['Cortisol inhibits {{c1::ACTH}} release', 'ACTH inhibits {{c1::cortisol}} release'],
        [
          'Commonest cause of bacterial meningitis in neonates? = Streptococcus',
          'Commonest cause of bacterial meningitis? = Streptococcus',
        ],
        ['What is 5 - 3? = 2', 'What is 5 - 2? = 3'],
        ['Renin is raised by {{c1::aldosterone}}', 'Renin raises {{c1::aldosterone}}'],
        [
          'Largest planet of the solar system? = Jupiter',
          'Second largest planet of the solar system? = Jupiter',
        ],
        ['{{c1::鲸鱼}}是哺乳动物', '{{c1::鲸鱼}}不是哺乳动物'],
        ['bank = Ufer', 'bank = Bank'],
      ]);

      expect(similar.map((id, at) => id && at).filter((at) => at !== undefined)).toEqual([]);
    });

    it('tells of it for one note too, and forgets a note that was edited', async () => {
      const { noteId } = await t.anki.add('Deck', { Text: 'Bees make {{c1::honey}}' }, 'Cloze');
      const request = { deckName: 'Deck', ...noteOf('What do bees make? = Honey'), dryRun: true };

      expect(await t.client.call('addNote', request)).toMatchObject({
        similarTo: noteId,
        similarText: 'Bees make honey',
      });
      await t.anki.do('updateNoteFields', {
        note: { id: noteId, fields: { Text: 'Bees make {{c1::wax}}' } },
      });
      expect((await t.client.call('addNote', request)).similarTo).toBeUndefined();
    });
  });
});

import { onEachBackend } from '../support/backends';

onEachBackend((t) => {
  const groups = async (request = {}) => (await t.client.call('findDuplicates', request)).groups;
  /** Each note is written as `front = back`, or is a cloze. */
  const nearGroupsOf = async (...notes: string[]) => {
    for (const note of notes) {
      const [Front, Back] = note.split(' = ');
      if (Back === undefined) await t.anki.add('Deck', { Text: note }, 'Cloze');
      else await t.anki.add('Deck', { Front, Back });
    }
    return (await groups({ near: true })).map(({ noteIds }) => noteIds.length);
  };

  it('groups equal texts, and with near also variants', async () => {
    const texts = [
      'the mitochondrion',
      '<b>the mitochondrion</b>',
      'The Mitocondrión!',
      'the nucleus',
    ];
    const ids = (await t.anki.addAll('Deck', texts)).map(({ noteId }) => noteId);

    expect(await groups()).toMatchObject([{ text: 'the mitochondrion', noteIds: ids.slice(0, 2) }]);
    expect(await groups({ near: true })).toMatchObject([{ noteIds: ids.slice(0, 3) }]);
    expect(await groups({ field: 'back' })).toMatchObject([{ text: 'answer', noteIds: ids }]);
    expect((await t.refuses('findDuplicates', { field: 'Nope' })).hint).toContain('Front, Back');
  });

  it("shows each note's answer, deck and reviews", async () => {
    const animal = await t.anki.add('Zoo', { Front: 'seal', Back: 'an <b>animal</b>' });
    const stamp = await t.anki.add('Office', { Front: 'seal', Back: 'a stamp' });
    await t.anki.rate(animal.cardId, 1, 3);
    await t.anki.do('setDueDate', { cards: stamp.cards, days: '3' });

    expect((await groups())[0].notes).toEqual([
      { noteId: animal.noteId, front: 'seal', back: 'an animal', deck: 'Zoo', reviews: 2 },
      { noteId: stamp.noteId, front: 'seal', back: 'a stamp', deck: 'Office', reviews: 0 },
    ]);
  });

  it.each([
    ['ECG signs of hyperkalemia = peaked T waves', 'ECG signs of hypokalemia = U waves'],
    ['Main risk of hyperkalemia = arrhythmia', 'Main risk of hypokalemia = arrhythmia'],
    ['Type I hypersensitivity = IgE', 'Type II hypersensitivity = IgG'],
    ['Is hepatitis B chronic? = it can be', 'Is hepatitis C chronic? = it can be'],
    ['el papá = the dad', 'el papa = the pope'],
    ['Polish = from Poland', 'polish = to make shiny'],
    ['el gato = the cat', 'el gatos = the cats'],
    ['la amiga = female friend', 'la amigo = friend'],
    ['Is this lesion a typical one? = benign', 'Is this lesion atypical one? = not benign'],
    ['the ileum = <img src="gut.png">', 'the ilium = <img src="hip.png">'],
    ['{{c1::Abduction}} is done by this muscle', '{{c1::Adduction}} is done by this muscle'],
  ])('near keeps apart %j and %j', async (a, b) => {
    expect(await nearGroupsOf(a, b)).toEqual([]);
  });

  it.each([
    [
      'What is the capital of Australia? = Canberra',
      'What is the capitol of Australa = Canberra, ACT',
    ],
    ['el árbol = the tree [sound:a.mp3]', 'El arbol = The tree. [sound:b.mp3]'],
    ['Mitochondrion = makes the energy', 'mitochondrion? = makes the enrgy'],
    ['The {{c1::mitochondrion}} makes ATP', 'The mitocondrion makes {{c1::ATP::fuel}}.'],
  ])('near groups %j and %j', async (a, b) => {
    expect(await nearGroupsOf(a, b)).toEqual([2]);
  });

  it('near finds the true pair beside a lookalike', async () => {
    expect(await nearGroupsOf('el papa = pope', 'el papá = dad', 'El papá! = Dad')).toEqual([2]);
  });
});

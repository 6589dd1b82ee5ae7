import { onEachBackend } from '../support/backends';
import { colouredPng, pptx, saved } from '../support/documents';
import { DISTRACTORS, TARGETS } from '../support/medical-notes';

const COVERED = TARGETS.slice(0, 28);
const EXTRA = 'Often asked together with its differential, its complications and its management. ';
const PICTURE = colouredPng(320, 240, [200, 30, 30]);

onEachBackend((t) => {
  it('takes a lecture of 30 slides to unsuspended and new cards in four calls', async () => {
    const premade = await t.anki.addAll('Premade', [
      ...[...TARGETS.map(({ fields }) => fields), ...DISTRACTORS.slice(0, 100)].map(
        ({ Front, Back }) => ({
          Front,
          Back: `${Back}<br><br>${EXTRA.repeat(3)}`,
        }),
      ),
    ]);
    await t.anki.do('suspend', { cards: premade.map(({ cardId }) => cardId) });
    const path = saved(
      'lecture.pptx',
      pptx([
        ...COVERED.map(({ sharingATerm, fields }) => ({
          title: sharingATerm,
          text: [fields.Back],
        })),
        { title: 'Brugada pattern', text: ['Coved ST elevation in V1'], pictures: [PICTURE] },
        { title: 'Takotsubo cardiomyopathy', text: ['Apical ballooning after grief'] },
      ]),
    );

    const { pages } = await t.client.call('readDocument', { path });
    const { topics, hasMore } = await t.client.call('matchNotes', { path, deck: 'Premade' });
    // This stands in for a model, which knows the right note when it sees it among the candidates.
    const covering = topics.map(({ notes }, at) =>
      notes.find(({ text }) => text.startsWith(COVERED[at]?.fields.Front.slice(0, 55))),
    );
    await t.client.call('unsuspend', { notes: covering.flatMap((note) => note?.noteId ?? []) });
    const { results } = await t.client.call('addNotes', {
      deckName: 'Lecture',
      createDeck: true,
      modelName: 'Basic',
      notes: pages
        .filter((_, at) => !covering[at])
        .map(({ page, text, pictures }) => ({
          fields: { Front: text.split('\n')[0], Back: text.trim().split('\n').at(-1) },
          media: pictures > 0 ? [{ field: 'Back', path, page }] : undefined,
        })),
    });

    expect([topics.length, hasMore]).toEqual([30, undefined]);
    expect(topics[0]).toMatchObject({ page: 1, notes: { 0: { state: 'suspended' } } });
    expect((await t.anki.noteIds('deck:Premade -is:suspended')).sort()).toEqual(
      premade.slice(0, 28).map(({ noteId }) => noteId),
    );
    expect(await t.anki.noteIds('deck:Lecture')).toHaveLength(2);
    const { fields } = await t.anki.note(results[0].noteId);
    expect(await t.anki.file(/<img src="(.*?)"/.exec(fields.Back)![1]!)).toEqual(PICTURE);
  });
});

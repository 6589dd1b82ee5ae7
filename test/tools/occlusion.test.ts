import { onEachBackend } from '../support/backends';
import { png } from '../support/files';

const mask = (shape: string, number = 1) => `{{c${number}::image-occlusion:${shape}}}`;
const RECT = mask('rect:left=.1:top=.2:width=.3:height=.1:oi=1');
const GOOD = { Occlusion: RECT, Image: '<img src="kidney.png">' };
const TARGET = { deckName: 'Default', modelName: 'Image Occlusion' };

onEachBackend((t) => {
  beforeEach(() => t.anki.store('kidney.png', png()));

  it.each([
    [{ Image: '' }, /needs a picture/],
    [{ Image: 'kidney.png' }, /needs a picture/],
    [{ Image: '<img src="liver.png">' }, /"liver.png" is not in/],
    [{ Occlusion: '{{c1::Glomerulus}}' }, /"Glomerulus".*not a mask/],
    [{ Occlusion: `${RECT}{{c2::Tubule}}` }, /"Tubule".*not a mask/],
    [{ Occlusion: 'Glomerulus' }, /needs a mask/],
    [{ Occlusion: mask('rect:left=300:top=40:width=80:height=20') }, /not a mask/],
    [{ Occlusion: mask('rect:left=.1:top=abc:width=.2:height=.2') }, /not a mask/],
    [{ Occlusion: mask('rect:left=.1:top=.1:width=0:height=.2') }, /not a mask/],
    [{ Occlusion: mask('star:left=.1:top=.1:width=.2:height=.2') }, /not a mask/],
    [{ Occlusion: mask('polygon:left=.1:top=.1:points=.1,.1 .2,.2') }, /not a mask/],
  ])('refuses to add an image occlusion note with %j, or to edit one so', async (flaw, cause) => {
    const fields = { ...GOOD, ...flaw };
    expect((await t.refuses('addNote', { ...TARGET, fields })).error).toMatch(cause);

    const { noteId: id } = await t.anki.add('Deck', GOOD, 'Image Occlusion');
    expect((await t.refuses('updateNoteFields', { note: { id, fields: flaw } })).error).toMatch(
      cause,
    );
  });

  it('adds one with every shape, and its picture in the same call', async () => {
    const Occlusion = [
      RECT,
      mask('ellipse:left=0:top=.3:rx=.08:ry=.03', 2),
      mask('polygon:left=.5:top=.5:points=.5,.5 .6,.5 0.55,1', 3),
      mask('text:left=.4:top=.02:text=a\\:b:scale=1', 0),
    ].join('<br>');
    const media = [{ field: 'Image', data: png(5).toString('base64'), filename: 'new.png' }];

    await t.client.call('addNote', { ...TARGET, fields: { Occlusion }, media });

    expect(await t.anki.cardIds('deck:*')).toHaveLength(3);
  });

  it('refuses masks in a note type that cannot draw them', async () => {
    const request = { ...TARGET, modelName: 'Cloze', fields: { Text: RECT + GOOD.Image } };

    expect((await t.refuses('addNote', request)).hint).toContain('Image Occlusion');
  });

  it('lets the header of a note that is broken already be edited', async () => {
    const broken = { Occlusion: '{{c1::x}}', Image: '<img src="gone.png">' };
    const { noteId: id } = await t.anki.add('Deck', broken, 'Image Occlusion');

    await t.client.call('updateNoteFields', { note: { id, fields: { Header: 'Kidney' } } });

    expect((await t.anki.note(id)).fields.Header).toBe('Kidney');
  });
});

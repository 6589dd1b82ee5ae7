import { MagickFormat } from '@imagemagick/magick-wasm';
import { onEachBackend } from '../support/backends';
import { saved } from '../support/documents';
import { png, wav } from '../support/files';
import { flag, seen } from '../support/pictures';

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

  describe('addImageOcclusion', () => {
    const box = { left: 0.6, top: 0.6, width: 0.3, height: 0.2 };
    const request = { deckName: 'Default', picture: { filename: 'kidney.png' }, masks: [box] };
    const storedPicture = async (noteId: number) => {
      const name = /src="(.*?)"/.exec((await t.anki.note(noteId)).fields.Image)![1]!;
      return { name, ...seen({ data: (await t.anki.file(name))!.toString('base64') }) };
    };

    it('makes a card for each mask or group, and shows them on the picture', async () => {
      const masks = [
        { ...box, group: 7 },
        { left: 0, top: 0.5, width: 0.4, height: 0.5, shape: 'ellipse' },
        { left: 0.55, top: 0, width: 0.45, height: 0.2, group: 7 },
      ];
      const bytes = flag(MagickFormat.Jpeg);
      const args = {
        ...{ deckName: 'Anatomy::Kidney', createDeck: true, tags: ['renal'], masks },
        ...{ picture: { path: saved('flag.jpg', bytes) }, header: '**a** < b', backExtra: 'c' },
      };
      const before = await t.anki.snapshot();

      const preview = await t.client.raw('addImageOcclusion', { ...args, dryRun: true });
      expect(await t.anki.snapshot()).toEqual(before);
      const result = await t.doesAndUndoes('addImageOcclusion', args);

      expect(preview.data).toEqual({ ...result, noteId: null, cardIds: [], dryRun: true });
      expect(result.masks.map(({ group }) => group)).toEqual([1, 1, 2]);
      const { at, size } = seen(preview.media[0]);
      expect([at(0.62, 0.7), at(0.05, 0.75), at(0.01, 0.98), at(0.2, 0.2), size]).toEqual([
        ...['other', 'other', 'blue', 'red'],
        [800, 400],
      ]);
      const note = await t.anki.note((await t.anki.noteIds())[0]!);
      expect(note).toMatchObject({ modelName: 'Image Occlusion', tags: ['renal'] });
      expect(note.fields).toMatchObject({
        Occlusion: [
          mask('rect:left=.6:top=.6:width=.3:height=.2:oi=1'),
          mask('rect:left=.55:top=0:width=.45:height=.2:oi=1'),
          mask('ellipse:left=0:top=.5:rx=.2:ry=.25:oi=1', 2),
          '',
        ].join('<br>'),
        Image: '<img src="flag.jpg">',
        Header: '<b>a</b> &lt; b',
        'Back Extra': 'c',
      });
      expect(await t.anki.cardIds('deck:Anatomy::Kidney')).toHaveLength(result.cardsAdded);
      expect([result.cardsAdded, await t.anki.file('flag.jpg')]).toEqual([2, bytes]);
    });

    it('refuses the same masks on the same picture, but not on another', async () => {
      const { noteId } = await t.client.call('addImageOcclusion', request);

      expect(await t.refuses('addImageOcclusion', request)).toMatchObject({
        code: 'duplicate',
        error: expect.stringContaining(String(noteId)),
      });
      const picture = { data: flag(MagickFormat.WebP).toString('base64') };
      const other = await t.client.call('addImageOcclusion', { ...request, picture });
      expect((await t.refuses('addImageOcclusion', { ...request, picture })).code).toBe(
        'duplicate',
      );
      const hideOne = await t.client.call('addImageOcclusion', { ...request, hideAll: false });
      await t.client.call('addImageOcclusion', { ...request, allowDuplicate: true });

      expect(other.warnings).toBeUndefined();
      expect(hideOne.warnings).toEqual([expect.stringContaining(`other masks, in note ${noteId}`)]);
      expect((await t.anki.note(hideOne.noteId)).fields.Occlusion).not.toContain('oi=');
      expect(await t.anki.noteIds()).toHaveLength(4);
    });

    it.each([
      [{ masks: [box, { left: 120, top: 40, width: 80, height: 20 }] }, /masks\[1\].*outside/],
      [{ masks: [{ ...box, width: 0.5 }] }, /outside/],
      [{ masks: [{ ...box, top: -0.1 }] }, /outside/],
      [{ masks: [{ ...box, height: 0.00001 }] }, /empty/],
      [{ masks: [] }, /Nothing was named/],
      [{ picture: {} }, /needs one of/],
      [{ picture: { filename: 'liver.png' } }, /no media file/],
      [{ picture: { data: wav().toString('base64') } }, /not a picture/],
      [{ picture: { data: png().subarray(0, 40).toString('base64') } }, /damaged/],
      [{ deckName: 'Defualt' }, /no deck/],
    ])('refuses %j', async (flaw, cause) => {
      expect((await t.refuses('addImageOcclusion', { ...request, ...flaw })).error).toMatch(cause);
    });

    it('stores an upright, opaque picture that the mask editor opens', async () => {
      const add = async (name: string, content: Buffer | string) => {
        const picture = { path: saved(name, content) };
        return storedPicture(
          (await t.client.call('addImageOcclusion', { ...request, picture })).noteId,
        );
      };
      const jpeg = flag(MagickFormat.Jpeg);
      const turn = 'ffe10022457869660000 4d4d002a00000008 0001 011200030000000100060000 00000000';
      const exif = Buffer.from(turn.replaceAll(' ', ''), 'hex');
      const svg = (fill: string) =>
        `<svg viewBox="0 0 300 100"><rect width="100" height="100" fill="${fill}"/></svg>`;

      const photo = await add(
        'a.jpg',
        Buffer.concat([jpeg.subarray(0, 2), exif, jpeg.subarray(2)]),
      );
      const [dark, pale] = [await add('b.svg', svg('#000')), await add('c.svg', svg('#fff'))];
      const wide = await add('d.png', flag(MagickFormat.Png, { width: 6400, height: 100 }));

      expect([photo.size, photo.at(0.75, 0.25)]).toEqual([[100, 200], 'red']);
      expect([dark.name, dark.at(0.9, 0.5), pale.at(0.9, 0.5)]).toEqual(['b.png', 'white', 'dark']);
      expect(wide.size).toEqual([3200, 50]);
    });
  });
});

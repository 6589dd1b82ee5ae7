import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ColorSpace, ImageMagick, Interlace, MagickFormat } from '@imagemagick/magick-wasm';
import { onEachBackend } from '../support/backends';
import { png, scratchFolder, wav } from '../support/files';
import { flag, seen } from '../support/pictures';
import { startSite } from '../support/web';

const svg = (content: string) =>
  Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg" width="200" height="100">${content}</svg>`);

/** A JPEG that is stored on its side, with the EXIF that says so. */
function turnedJpeg() {
  const jpeg = flag(MagickFormat.Jpeg, { change: (image) => image.rotate(-90) });
  const exif =
    '\xff\xe1\0\x22Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0';
  return Buffer.concat([jpeg.subarray(0, 2), Buffer.from(exif, 'latin1'), jpeg.subarray(2)]);
}

const site = startSite();

onEachBackend((t) => {
  const retrieve = async (filename: string, bytes: Buffer) => {
    await t.anki.store(filename, bytes);
    return t.client.raw('retrieveMediaFile', { filename });
  };
  const show = (card_id: number, show_answer = false) =>
    t.client.raw('present_card', { card_id, show_answer });

  describe('a picture', () => {
    it.each<[string, () => Buffer]>([
      ['a.tif', () => flag(MagickFormat.Tiff)],
      ['a.bmp', () => flag(MagickFormat.Bmp)],
      ['a.avif', () => flag(MagickFormat.Avif)],
      ['really-a-bmp.png', () => flag(MagickFormat.Bmp)],
      ['turned.jpg', turnedJpeg],
      [
        'cmyk.jpg',
        () => flag(MagickFormat.Jpeg, { change: (i) => (i.colorSpace = ColorSpace.CMYK) }),
      ],
    ])(
      '%s arrives converted and upright, and its file is reported as it is',
      async (name, make) => {
        const bytes = make();

        const { data, media } = await retrieve(name, bytes);

        const { size, at } = seen(media[0]);
        expect([size, at(0.2, 0.2), at(0.8, 0.2), at(0.2, 0.8)]).toEqual([
          [200, 100],
          'red',
          'blue',
          'blue',
        ]);
        expect(media[0].mimeType).toMatch(/^image\/(png|jpeg)$/);
        expect(media[0].data).not.toBe(bytes.toString('base64'));
        expect([data.bytes, data.warnings]).toEqual([bytes.length, undefined]);
        expect([undefined, bytes.toString('base64')]).toContain(data.data);
      },
    );

    it.each([MagickFormat.Jpeg, MagickFormat.Png, MagickFormat.Gif, MagickFormat.WebP])(
      'that is a small %s goes untouched',
      async (format) => {
        const bytes = flag(format);

        expect((await retrieve('a', bytes)).media[0].data).toBe(bytes.toString('base64'));
      },
    );

    it("shares a result's room with the card's other files", async () => {
      const large = { width: 2000, height: 1000, grain: 60 };
      const files = {
        'photo.jpg': flag(MagickFormat.Jpeg, {
          ...large,
          change: (i) => (i.settings.interlace = Interlace.Plane),
        }),
        'scan.png': flag(MagickFormat.Png, { ...large, width: 800, height: 400 }),
        'icon.png': png(),
        'word.wav': wav(100_000),
      };
      const folder = await t.anki.do('getMediaDirPath');
      for (const [name, bytes] of Object.entries(files)) writeFileSync(join(folder, name), bytes);
      const front = '<img src=photo.jpg><img src=scan.png><img src=icon.png>[sound:word.wav]';

      const { data, media } = await show((await t.anki.add('Deck', front)).cardId);

      expect(Math.min(files['photo.jpg'].length, files['scan.png'].length)).toBeGreaterThan(
        600_000,
      );
      expect([media.length, data.warnings]).toEqual([4, undefined]);
      expect(media.map(({ data }) => data).join('').length).toBeLessThanOrEqual(750_000);
      for (const { size, at } of media.slice(0, 2).map(seen)) {
        expect([size[0]! <= 1568, size[0]! >= 700, at(0.2, 0.2), at(0.8, 0.8)]).toEqual([
          true,
          true,
          'red',
          'blue',
        ]);
      }
      expect(media[2].data).toBe(png().toString('base64'));
    });

    it.each([
      ['black', 'white'],
      ['white', 'dark'],
    ])('that is an SVG has its %s text, on %s', async (ink, paper) => {
      const { media } = await retrieve(
        'a.svg',
        svg(`<text y="60" font-size="50" fill="${ink}">Aorta</text>`),
      );

      expect(seen(media[0]).at(0.95, 0.95)).toBe(paper);
      expect(seen(media[0]).row(0.5)).toContain(ink);
    });

    it('that is an SVG gets what it embeds, and no file or address', async () => {
      const path = join(scratchFolder(), 'private.png');
      writeFileSync(path, flag(MagickFormat.Png));
      const embedded = `data:image/png;base64,${flag(MagickFormat.Png).toString('base64')}`;
      const images = [embedded, path, `file://${path}`, `${site.url}/a.png`].map(
        (href, index) => `<image href="${href}" x="${index * 50}" width="50" height="25"/>`,
      );

      const { at } = seen((await retrieve('a.svg', svg(images.join('')))).media[0]);

      expect([0.05, 0.3, 0.55, 0.8].map((x) => at(x, 0.05))).toEqual([
        'red',
        'white',
        'white',
        'white',
      ]);
      expect(site.requests).toEqual([]);
    });

    it('that is animated shows its frames side by side', async () => {
      const frames = [
        flag(MagickFormat.Miff),
        flag(MagickFormat.Miff, { change: (i) => i.flip() }),
      ];
      const gif = ImageMagick.readCollection(Buffer.concat(frames), (all) =>
        all.write(MagickFormat.Gif, (data) => Buffer.from(data)),
      );

      const { data, media } = await retrieve('a.gif', gif);

      const { size, at } = seen(media[0]);
      expect([size, at(0.1, 0.2), at(0.6, 0.2), at(0.6, 0.8)]).toEqual([
        [400, 100],
        'red',
        'blue',
        'red',
      ]);
      expect(data.warnings).toEqual([expect.stringContaining('animation')]);
    });

    it('that is damaged or has too many pixels is named, and the others arrive', async () => {
      const vast = png();
      vast.writeUInt32BE(20_000, 16);
      vast.writeUInt32BE(5_001, 20);
      await t.anki.store('vast.png', vast);
      await t.anki.store('cut.png', flag(MagickFormat.Png, { grain: 60 }).subarray(0, 5000));
      await t.anki.store('a.bmp', flag(MagickFormat.Bmp));
      const front = '<img src=vast.png><img src=cut.png><img src=a.bmp>';

      const { data, media } = await show((await t.anki.add('Deck', front)).cardId);

      expect(media).toHaveLength(1);
      expect(data.warnings).toEqual([
        expect.stringMatching(/vast.png has 20000 × 5001 pixels.*100 megapixels/),
        expect.stringContaining('cut.png is damaged'),
      ]);
    });
  });

  describe('an image occlusion', () => {
    const RECT = 'c1::image-occlusion:rect:left=.1:top=.1:width=.3:height=.3';
    const add = async (
      shapes: string[],
      bytes = flag(MagickFormat.Png, { width: 400, height: 400 }),
    ) => {
      await t.anki.store('the aorta.png', bytes);
      const Occlusion = shapes.map((shape) => `{{${shape}}}`).join('<br>');
      const fields = { Occlusion, Image: '<img src="the%20aorta.png">', Header: 'Heart' };
      return (await t.anki.add('Deck', fields, 'Image Occlusion')).cards[0]!;
    };

    it('has every shape drawn, and on the back the asked ones opened', async () => {
      const cardId = await add(
        [
          RECT,
          'c1::image-occlusion:ellipse:left=.6:top=.1:rx=.15:ry=.1',
          'c2::image-occlusion:polygon:left=.1:top=.6:points=.5,.5 .8,.5 .5,.8',
          'c3::image-occlusion:rect:left=.9:top=.5:width=.3:height=.1:angle=2500:fill=#00ff00',
          'c0::image-occlusion:text:left=.5:top=.85:text=a <b & c:scale=1:fs=.1',
        ].map((shape) => `${shape}:oi=1`),
      );
      const places = {
        rect: [0.12, 0.12],
        ellipse: [0.63, 0.2],
        besideEllipse: [0.61, 0.11],
        polygon: [0.15, 0.65],
        besidePolygon: [0.35, 0.85],
        turned: [0.85, 0.75],
        notTurned: [0.95, 0.55],
        underText: [0.52, 0.96],
      } as const;
      const coloursOf = ({ at }) => Object.values(places).map(([x, y]) => at(x, y));

      const [front, back] = [await show(cardId), await show(cardId, true)];

      // Anki 24.11 knows no angle or fill, and leaves them out of the card.
      const isTurned = (await t.anki.card(cardId)).question.includes('data-angle');
      const third = isTurned ? ['green', 'blue'] : ['blue', 'other'];
      const rest = ['blue', 'other', 'blue', ...third, 'white'];
      expect(coloursOf(seen(front.media[0]))).toEqual(['asked', 'asked', ...rest]);
      expect(coloursOf(seen(back.media[0]))).toEqual(['red', 'blue', ...rest]);
      expect(seen(back.media[0]).at(0.6, 0.2)).toBe('red');
      expect(front.data.card.front).toBe(
        'Heart\n[masked image: what is under the 2 red masks marked "?" (25% from the left, 25% from the top; 75% from the left, 20% from the top)?]',
      );
      expect(front.text).not.toContain('aorta');
      expect(back.data.card.back).toContain('the answer is in the red outline');
      expect([front.media.length, back.media.length]).toEqual([1, 1]);
    });

    it('that hides one leaves the others open', async () => {
      const cardId = await add([
        RECT,
        'c2::image-occlusion:rect:left=.6:top=.6:width=.3:height=.3',
      ]);

      const { at } = seen((await show(cardId)).media[0]);

      expect([at(0.12, 0.12), at(0.7, 0.7)]).toEqual(['asked', 'blue']);
    });

    it.each<[string, string, Buffer]>([
      ['lies beside it', 'c1::image-occlusion:rect:left=300:top=20:width=50:height=9', png()],
      ['has no size', 'c1::image-occlusion:rect:left=.1:top=.1:width=abc', png()],
      ['cannot be drawn on it', RECT, png().fill(0, 41, 50)],
    ])('is withheld from a question if its mask %s', async (_, shape, bytes) => {
      const { data, media, text } = await show(await add([shape], bytes));

      expect(media).toEqual([]);
      expect(data.warnings).toEqual([expect.stringMatching(/^The masked picture/)]);
      expect(text).not.toContain('aorta');
    });

    it('of the add-on has its SVG laid over the picture, or is withheld', async () => {
      const other = '<rect x="120" y="60" width="60" height="30" fill="#ffeba2"/>';
      const asked = '<rect class="qshape" x="20" y="10" width="60" height="30" fill="#00f"/>';
      const side = (mask: string) =>
        `<div id="io-overlay">{{${mask}}}</div><div id="io-original">{{Image}}</div>`;
      const css = '#io-original { visibility: hidden }';
      const type = await t.anki.addNoteType(['Image', 'Q', 'A'], side('Q'), side('A'), css);
      const fields = { Image: '<img src=a.png>', Q: '<img src=q.svg>', A: '<img src=a.svg>' };
      const { cardId } = await t.anki.add('Deck', fields, type);
      await t.anki.store('a.png', flag(MagickFormat.Png, { width: 400, height: 200 }));
      expect((await show(cardId)).media).toEqual([]);
      await t.anki.store('q.svg', svg(other + asked));
      await t.anki.store('a.svg', svg(other));

      const sides = [await show(cardId), await show(cardId, true)];

      expect(
        sides.map(({ media }) => media.map(seen).map(({ at }) => [at(0.2, 0.2), at(0.8, 0.8)])),
      ).toEqual([[['asked', 'other']], [['red', 'other']]]);
    });
  });
});

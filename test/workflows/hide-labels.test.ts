import { MagickFormat } from '@imagemagick/magick-wasm';
import { TestAnki } from '../support/anki';
import { onEachBackend, onEngine } from '../support/backends';
import { connect } from '../support/client';
import { type Diagram, DIAGRAMS, drawn, fits, paper } from '../support/diagrams';
import { pdf, pdfJpeg, pdfText, saved } from '../support/documents';
import { png, scratchCollection, withLibrary } from '../support/files';
import { seen } from '../support/pictures';

const cardsOf = ({ masks }) => masks.map(({ group, label }) => `${group} ${label}`);

onEachBackend((t) => {
  it('hides the labels of a diagram in one call, and undoes that', async () => {
    const { bytes, labels } = drawn(DIAGRAMS['a dark slide']);
    const picture = { path: saved('neuron.png', bytes) };

    const { masks } = await t.doesAndUndoes('addImageOcclusion', {
      ...{ deckName: 'Neurons', createDeck: true, picture, allLabels: true },
    });

    const { fields, cards } = await t.anki.note((await t.anki.noteIds('deck:Neurons'))[0]!);
    const stored = [...fields.Occlusion.matchAll(/left=(.+?):top=(.+?):width=(.+?):height=(.+?):/g)]
      .map((found) => found.map(Number))
      .map(([, left, top, width, height]) => ({ left, top, width, height }));
    expect(labels.filter((label) => !stored.some((mask) => fits(mask, label)))).toEqual([]);
    expect(masks.map(({ label }) => label).sort()).toEqual(labels.map(({ text }) => text).sort());
    expect(cards).toHaveLength(labels.length);
    expect([fields.Image, await t.anki.files()]).toEqual([
      '<img src="neuron.png">',
      ['neuron.png'],
    ]);
  });
});

onEngine((t) => {
  const preview = (picture: object, wanted: object = { allLabels: true }) =>
    t.client.raw('addImageOcclusion', { deckName: 'Default', picture, ...wanted, dryRun: true });
  const find = async (picture: object, wanted?: object) => (await preview(picture, wanted)).data;
  const dataOf = ({ bytes }: { bytes: Buffer }) => ({ data: bytes.toString('base64') });
  const plain = (labels: Diagram['labels'], more?: Partial<Diagram>) =>
    drawn({ size: [600, 400], fontSize: 18, drawing: paper('#fff'), labels, ...more });

  it.each(Object.entries(DIAGRAMS))('finds the labels of %s, and no more', async (_, diagram) => {
    const { bytes, labels } = drawn(diagram);

    const { masks } = await find(dataOf({ bytes }));

    const hidden = labels.filter((label) => masks.some((mask) => fits(mask, label)));
    expect(hidden.length / labels.length).toBeGreaterThanOrEqual(0.9);
    expect(masks.filter((mask) => !labels.some((label) => fits(mask, label)))).toEqual([]);
  });

  it('finds named labels in any spelling, at each of their places, and not their neighbours', async () => {
    const picture = plain([
      ['Écorce cérébrale', 30, 40],
      ['Valve', 30, 100],
      ['Valve', 400, 100],
      ['Valve leaflet', 30, 160],
      ['Efferent arteriole', 30, 220],
      ['Left atrium', 400, 220],
      ['Type II', 30, 280],
      ['Type III', 400, 280],
      ['Pressure', 0, 0, 'transform="translate(300 300) rotate(-90)"'],
      ['Q', 30, 350],
    ]);
    const labels = [
      'ECORCE CEREBRALE',
      'valve',
      'Afferent arteriole',
      'atrium',
      'type II',
      'Pressure',
      'Q',
    ];

    const result = await find(dataOf(picture), { labels });

    const groupOf = (label) => result.masks.find((mask) => fits(mask, label))?.group;
    expect(picture.labels.map((label) => groupOf(label) ?? 0)).toEqual([
      1, 2, 2, 0, 0, 0, 4, 0, 5, 6,
    ]);
    expect(cardsOf(result)).toContain('3 atrium');
    expect(result.notFound).toEqual(['Afferent arteriole']);
    expect(result.notHidden).toEqual(
      expect.arrayContaining(['Efferent arteriole', 'Valve leaflet']),
    );
  });

  it('finds short codes, as on a spine', async () => {
    const column = ['Atlas', 'C2', 'C7', 'T1', 'T12', 'L1', 'L5', 'Coccyx'];
    const picture = plain(
      [
        ...column.map((text, row): Diagram['labels'][0] => [text, 300, 30 + 48 * row]),
        ['IL-1', 60, 200],
      ],
      { fontSize: 14 },
    );

    const { masks } = await find(dataOf(picture));

    expect(picture.labels.filter((label) => !masks.some((mask) => fits(mask, label)))).toEqual([]);
    expect(masks).toHaveLength(picture.labels.length);
  });

  it('finds a name with a Greek letter, and takes no number for a name', async () => {
    const picture = plain([
      ['TNF-α', 30, 40],
      ['L1', 30, 200],
      ['11', 300, 300],
    ]);

    const { masks } = await find(dataOf(picture), { labels: ['TNF-α', 'L1'] });

    const isHidden = (label) => masks.some((mask) => fits(mask, label));
    expect(picture.labels.map(isHidden)).toEqual([true, true, false]);
  });

  it('lets a given mask take the place of a found one', async () => {
    const picture = plain([
      ['Aorta', 30, 40],
      ['Vein', 30, 300],
    ]);
    const masks = [{ left: 0, top: 0, width: 0.3, height: 0.2 }];

    const result = await find(dataOf(picture), { allLabels: true, masks });

    expect(cardsOf(result)).toEqual(['1 undefined', '2 Vein']);
  });

  it('reads white text on nothing, in an SVG and in a PNG', async () => {
    const picture = plain([['Aorta', 30, 40, 'fill="#fff"']], { drawing: '' });

    for (const bytes of [picture.bytes, Buffer.from(picture.svg)]) {
      const { masks } = await find(dataOf({ bytes }));
      expect(masks.map((mask) => fits(mask, picture.labels[0]!))).toEqual([true]);
    }
  });

  it('says that it cannot read another script', async () => {
    const picture = dataOf(plain([['Желудочек', 30, 40]]));

    expect(await find(picture, { labels: ['Желудочек'] })).toMatchObject({
      code: 'notFound',
      hint: expect.stringContaining('not other scripts'),
    });
  });

  describe('on a PDF page', () => {
    const draw = [
      pdfText('The nephron', 50, 750, 24),
      pdfText('Proximal convoluted', 50, 650) + pdfText('tubule', 50, 636),
      pdfText('Cortex', 400, 650) + pdfText('Medulla', 400, 636),
      pdfText('Loop of', 50, 300) + pdfText('Henle', 50, 286),
      pdfText('Urea', 400, 300) + pdfText('Water', 442, 300),
      pdfText('Blood is filtered in the glomerulus, and most of it is taken back.', 50, 100),
      pdfText('12', 550, 30),
    ].join('');

    it('joins the lines of a label, and leaves the title and the prose', async () => {
      const result = await find({ path: saved('a.pdf', pdf([{ draw }])), page: 1 });

      expect(result.masks.map(({ label }) => label).sort()).toEqual([
        ...['Cortex', 'Loop of Henle', 'Medulla', 'Proximal convoluted tubule', 'Urea', 'Water'],
      ]);
      expect(result.notHidden).toEqual(['The nephron', expect.stringMatching(/^Blood/), '12']);
    });

    it('warns of an answer that the front still shows', async () => {
      const text = pdfText('Glomerulus', 400, 500) + pdfText('Filter', 50, 500);
      const picture = { path: saved('a.pdf', pdf([{ draw: draw + text }])), page: 1 };

      const { warnings } = await find(picture, { allLabels: true, header: 'The **cortex**' });

      expect(warnings).toEqual([
        expect.stringContaining('in the header: Cortex.'),
        expect.stringContaining('on the picture: Glomerulus.'),
      ]);
    });

    it('refuses a page of too many words, however few its lines', async () => {
      const lines = Array.from({ length: 20 }, (_, row) =>
        pdfText('ab '.repeat(160), 10, 700 - 3 * row, 2),
      );
      const path = saved('a.pdf', pdf([{ draw: lines.join('') }]));

      expect((await find({ path, page: 1 })).error).toContain('over 3000 words');
    });

    it.each([0, 90])('leaves no ink of a crop unhidden, turned by %i°', async (rotate) => {
      const path = saved('a.pdf', pdf([{ draw, rotate }]));
      const crop = rotate
        ? { left: 0.3, top: 0, width: 0.2, height: 1 }
        : { left: 0, top: 0.5, width: 1, height: 0.2 };
      const labels = ['loop of', 'Henle', 'Urea', 'Water', 'Cortex'];

      const { data, media } = await preview({ path, page: 1, crop }, { labels });

      expect(data.notFound).toEqual(['Cortex']);
      const { size, row } = seen(media[0]);
      const isInMask = (x: number, y: number) =>
        data.masks.some(
          ({ left, top, width, height }) =>
            Math.abs(x - left - width / 2) < width / 2 + 2 / size[0]! &&
            Math.abs(y - top - height / 2) < height / 2 + 2 / size[1]!,
        );
      const ink = Array.from({ length: 60 }, (_, step) => step / 60).flatMap((y) =>
        row(y).filter((colour, x) => colour !== 'white' && !isInMask(x / size[0]!, y)),
      );
      expect(ink).toEqual([]);
    });

    it('also reads the labels in its pictures', async () => {
      const { bytes } = plain([['Glomerulus', 30, 40]], {
        drawing: paper('#fdd'),
        format: MagickFormat.Jpeg,
      });
      const figure = pdfJpeg(bytes, 100, 400, 600, 400) + pdfText('Capsule', 200, 450);
      const path = saved('a.pdf', pdf([{ draw: figure + pdfText('Outside', 200, 100) }]));

      expect(cardsOf(await find({ path, page: 1, picture: 1 }))).toEqual([
        '1 Glomerulus',
        '2 Capsule',
      ]);
    });
  });
});

describe("Anki's own note type", () => {
  const request = {
    ...{ deckName: 'Bilder', createDeck: true, header: 'Niere', backExtra: 'Mehr' },
    picture: { data: png().toString('base64') },
    masks: [
      { left: 0.1, top: 0.2, width: 0.3, height: 0.4 },
      { left: 0.5, top: 0, width: 0.5, height: 0.25, shape: 'ellipse' },
    ],
  };
  const TYPE = 'kind = next(m for m in col.models.all() if m["originalStockKind"] == 6)';
  async function serving(change: string) {
    const file = scratchCollection();
    await withLibrary(file, `${TYPE}\n${change}`, { language: 'de' });
    const anki = await TestAnki.start({ file, classic: true });
    return { file, anki, client: await connect({ ANKI_CONNECT_URL: anki.url }) };
  }

  it("is found when translated and rearranged, and Anki's library reads the masks back", async () => {
    const { file, anki, client } = await serving(`
col.models.reposition_field(kind, kind["flds"][3], 1)
col.models.update_dict(kind)
namesake = col.models.copy(col.models.all()[0], add=False)
col.models.add_dict({**namesake, "name": "Image Occlusion"})`);

    const { noteId } = await client.call('addImageOcclusion', request);
    await anki.stop();

    const read = await withLibrary(
      file,
      `note = col.get_image_occlusion_note(${noteId}).note
shapes = sorted([o.ordinal, s.shape, {p.name: float(p.value) for p in s.properties}] for o in note.occlusions for s in o.shapes)
result = [shapes, note.header, note.back_extra, note.image_data.hex(), note.occlude_inactive]`,
    );
    expect(read).toEqual([
      [
        [1, 'rect', { left: 0.1, top: 0.2, width: 0.3, height: 0.4, oi: 1 }],
        [2, 'ellipse', { left: 0.5, top: 0, rx: 0.25, ry: 0.125, oi: 1 }],
      ],
      ...['Niere', 'Mehr', png().toString('hex'), true],
    ]);
  });

  it('is asked for, with the way to add it, if the collection lacks it', async () => {
    const { anki, client } = await serving('col.models.remove(kind["id"])');

    const { hint } = await client.fails('addImageOcclusion', request);

    expect(hint).toContain('Manage Note Types');
    expect([await anki.noteIds(), await anki.files()]).toEqual([[], []]);
  });
});

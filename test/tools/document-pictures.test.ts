import { createServer } from 'node:http';
import { onEachBackend, onEngine } from '../support/backends';
import { colouredPng, docx, pdf, pdfImage, pdfText, pptx, saved } from '../support/documents';
import { seen } from '../support/pictures';
import { listen } from '../support/proxy';

const [RED, GREEN, BLUE] = [
  [255, 0, 0],
  [0, 255, 0],
  [0, 0, 255],
];
const STRIPES = colouredPng(300, 100, RED, GREEN, BLUE);
const LOGO = { bytes: colouredPng(20, 20, GREEN), side: 0.1 };
const SLIDES = pptx([
  { title: 'Whole', pictures: [LOGO, STRIPES] },
  { title: 'Cropped', pictures: [LOGO, { bytes: STRIPES, crop: 'l="34000" b="-5000"' }] },
  { title: 'Two', pictures: [LOGO, STRIPES, colouredPng(3136, 100, BLUE)] },
  { title: 'None', pictures: [LOGO] },
]);

onEachBackend(
  (t) => {
    it("puts slides' pictures on cards, and fetches the deck once", async () => {
      let requests = 0;
      const site = await listen(createServer((_, response) => response.end((requests++, SLIDES))));
      const url = `${site}/Heart%20Lecture.pptx`;
      const notes = [{ page: 1 }, { page: 3, picture: 1 }].map((choice, index) => ({
        fields: { Front: `question ${index}` },
        media: [{ field: 'Back', url, ...choice }],
      }));

      const { results } = await t.doesAndUndoes('addNotes', {
        deckName: 'Default',
        modelName: 'Basic',
        notes,
      });

      expect(results).toMatchObject([{ status: 'created' }, { status: 'created' }]);
      const [first] = await t.anki.noteIds('"question 0"');
      expect(decodeURI((await t.anki.note(first!)).fields.Back)).toContain(
        '<img src="heart lecture-1.png"',
      );
      expect(await t.anki.file('heart lecture-3-1.png')).toEqual(STRIPES);
      expect(requests).toBe(1);
    });
  },
  { MEDIA_ALLOWED_HOSTS: '127.0.0.1' },
);

onEngine((t) => {
  const stored = async (source: object) => {
    const { filename } = await t.client.call('storeMediaFile', {
      filename: 'figure.jpg',
      deleteExisting: true,
      ...source,
    });
    const { size, at } = seen({ data: (await t.anki.file(filename))!.toString('base64') });
    const corners = [0.01, 0.99].flatMap((x) => [at(x, 0.01), at(x, 0.99)]);
    return { filename, size, at, corners: new Set(corners) };
  };

  it('stores a picture as the slide crops it, at a sensible size, and named for its type', async () => {
    const path = saved('slides.pptx', SLIDES);
    const cropped = await stored({ path, page: 2 });
    expect([cropped.filename, cropped.size, cropped.corners]).toEqual([
      'figure.png',
      [198, 100],
      new Set(['green', 'blue']),
    ]);
    const crop = { left: 0.6, top: 0, width: 0.4, height: 1 };
    expect((await stored({ path, page: 2, crop })).corners).toEqual(new Set(['blue']));
    expect((await stored({ path, page: 3, picture: 2 })).size).toEqual([1568, 50]);
    expect((await stored({ path: saved('a.png', STRIPES), crop })).size).toEqual([120, 100]);
  });

  it('draws a PDF page, a part of it, or one of its pictures, the way up that it is shown', async () => {
    const clipped = `q 300 0 300 400 re W n ${pdfImage('0000ff', 0, 0, 600, 400)} Q`;
    const draw = pdfImage('ff0000', 0, 600, 300, 200) + clipped + pdfText('Figure', 50, 500);
    const path = saved('a.pdf', pdf([{ draw }, { draw, rotate: 90 }]));

    const page = await stored({ path, page: 1 });
    expect([page.size, page.at(0.2, 0.1), page.at(0.8, 0.9)]).toEqual([
      [1176, 1568],
      'red',
      'blue',
    ]);
    expect((await stored({ path, page: 2 })).at(0.9, 0.2)).toBe('red');
    const corner = await stored({
      path,
      page: 1,
      crop: { left: 0, top: 0, width: 0.4, height: 0.2 },
    });
    expect(corner.corners).toEqual(new Set(['red']));
    const turned = await stored({ path, page: 2, picture: 2 });
    expect([turned.size, turned.corners]).toEqual([[800, 600], new Set(['blue'])]);
  });

  it("takes a Word file's picture from its page", async () => {
    const body =
      '<w:p><w:r><w:br w:type="page"/><w:drawing><pic:blipFill><a:blip r:embed="image"/></pic:blipFill></w:drawing></w:r></w:p>';
    const path = saved('a.docx', docx(body, { image: STRIPES }));
    expect((await stored({ path, page: 2 })).size).toEqual([300, 100]);
  });

  it('says what to pass for a picture that cannot be told', async () => {
    const path = saved('slides.pptx', SLIDES);
    for (const [choice, reason] of [
      [{}, /pass page/],
      [{ picture: 1 }, /Pass page/],
      [{ page: 0 }, /no page 0.*4 pages/],
      [{ page: 3 }, /has 2 pictures.*from 1 to 2/],
      [{ page: 1, picture: 2 }, /has 1 picture/],
      [{ page: 4 }, /has 0 pictures.*PDF/],
      [{ page: 1, crop: { left: 10, top: 10, width: 200, height: 50 } }, /shares from 0 to 1/],
    ] as const) {
      const { error, hint } = await t.refuses('storeMediaFile', {
        filename: 'a',
        path,
        ...choice,
      });
      expect(`${error} ${hint}`).toMatch(reason);
    }
  });

  it("shows slides' pictures without the logo, and a scan's pages a few at a time", async () => {
    const slides = await t.client.raw('readDocument', {
      path: saved('a.pptx', SLIDES),
      pages: '2-4',
      show: true,
    });
    expect(slides.data.shown).toEqual([
      { page: 2, picture: 1 },
      { page: 3, picture: 1 },
      { page: 3, picture: 2 },
    ]);
    expect(slides.media.map((image) => seen(image).at(0.1, 0.5))).toEqual(['green', 'red', 'blue']);

    const scans = [1, 2, 3, 4, 5].map((n) => ({ draw: pdfImage(`ff000${n}`, 0, 0, 600, 800) }));
    const scan = await t.client.raw('readDocument', {
      path: saved('a.pdf', pdf(scans)),
      show: true,
    });
    expect([scan.media.length, seen(scan.media[3]).at(0.5, 0.5), scan.data.next]).toEqual([
      4,
      'red',
      { pages: '5' },
    ]);
  });
});

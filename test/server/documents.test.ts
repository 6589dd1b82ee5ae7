import { truncateSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect, connectOverHttp, type TestClient } from '../support/client';
import {
  colouredPng,
  docx,
  pdf,
  pdfImage,
  pdfText,
  pptx,
  saved,
  shape,
  slideParagraph,
  wordRun,
  zip,
} from '../support/documents';
import { listen } from '../support/proxy';

let client: TestClient;
/** Reading a document needs no Anki. This also stands for a site that wants a login. */
let site: string;
beforeAll(async () => {
  site = await listen(
    createServer((_, response) => response.end('<!DOCTYPE html><title>Sign in</title>')),
  );
  client = await connect({ ANKI_CONNECT_URL: site, MEDIA_ALLOWED_HOSTS: '127.0.0.1' });
});

const read = (bytes: Buffer, more = {}) =>
  client.call('readDocument', { path: saved('lecture', bytes), ...more });
const textsOf = async (bytes: Buffer) => (await read(bytes)).pages.map(({ text }) => text);

describe('slides', () => {
  const run = (text: string, attributes = '', font = '') =>
    `<a:r><a:rPr ${attributes}>${font}</a:rPr><a:t>${text}</a:t></a:r>`;

  it('come in the order shown, with titles first, notes, and hidden ones marked', async () => {
    const footer = shape(slideParagraph('Autumn term'), 'ftr');
    const result = await read(
      pptx([
        { title: 'Heart', text: ['A < B & C'], notes: 'In the exam', xml: footer },
        { title: 'Old', hidden: true },
        { pictures: [colouredPng(2, 2, [0, 0, 0])] },
      ]),
    );
    expect(result).toMatchObject({
      pageCount: 3,
      hasMore: false,
      pages: [
        { page: 1, text: 'Heart\nA < B & C\n[Speaker notes]\nIn the exam', pictures: 0 },
        { page: 2, text: 'Old', hidden: true },
        { page: 3, text: '', pictures: 1 },
      ],
      warnings: [expect.stringMatching(/only pictures.*: 3/)],
    });
  });

  it('keep scripts, symbols, numbers, groups, tables, SmartArt, charts and equations', async () => {
    const numbered = (text: string) =>
      `<a:p><a:pPr lvl="1"><a:buAutoNum type="alphaLcPeriod"/></a:pPr>${run(text)}</a:p>`;
    const cell = (text: string) => `<a:tc><a:txBody>${slideParagraph(text)}</a:txBody></a:tc>`;
    const point = (id: number, text: string) =>
      `<pt modelId="${id}"><t>${slideParagraph(text)}</t></pt>`;
    const series = (name: string, ...values: string[]) =>
      `<${name}>${values.map((value, index) => `<pt idx="${index}"><v>${value}</v></pt>`).join('')}</${name}>`;
    const term = (text: string) => `<m:r><m:t>${text}</m:t></m:r>`;
    const equation = `<a:p><a14:m><m:oMath>${term('𝐸=')}<m:f><m:num>${term('1')}</m:num><m:den>${term('2')}</m:den></m:f>${term('𝑚')}<m:sSup><m:e>${term('𝑣')}</m:e><m:sup>${term('2')}</m:sup></m:sSup></m:oMath></a14:m></a:p>`;
    const slides = pptx([
      {
        xml: shape(
          `<a:p>${run('10')}${run('9', 'baseline="30000"')}${run(' CO')}${run('2', 'baseline="-25000"')}${run(' \uf0e0 5 ', '', '<a:sym typeface="Wingdings"/>')}${run('m', '', '<a:latin typeface="Symbol"/>')}${run('g')}</a:p>`,
        ),
      },
      { xml: `<p:grpSp><p:grpSp>${shape(numbered('one') + numbered('two'))}</p:grpSp></p:grpSp>` },
      {
        xml: `<p:graphicFrame><a:tbl><a:tr>${cell('Drug')}${cell('Dose')}</a:tr><a:tr>${cell('')}${cell('5')}</a:tr></a:tbl></p:graphicFrame>`,
      },
      {
        xml: '<p:graphicFrame><dgm:relIds r:dm="diagramData"/></p:graphicFrame><p:graphicFrame><c:chart r:id="chart"/></p:graphicFrame>',
        related: {
          diagramData: `<dataModel><pt modelId="0" type="doc"/>${point(1, 'Second') + point(2, 'First') + point(3, 'Below')}<cxn srcId="0" destId="1" srcOrd="1"/><cxn srcId="0" destId="2" srcOrd="0"/><cxn srcId="2" destId="3" srcOrd="0"/></dataModel>`,
          chart: `<chartSpace><ser>${series('tx', 'Pulse') + series('cat', 'Rest', 'Run') + series('val', '60', '150')}</ser></chartSpace>`,
        },
      },
      {
        xml: `<mc:AlternateContent><mc:Choice>${shape(equation)}</mc:Choice><mc:Fallback>${shape(slideParagraph('picture'))}</mc:Fallback></mc:AlternateContent>`,
      },
    ]);
    expect(await textsOf(slides)).toEqual([
      '10⁹ CO₂ → 5 μg',
      '  a. one\n  b. two',
      'Drug | Dose\n | 5',
      '- First\n  - Below\n- Second\n | Rest | Run\nPulse | 60 | 150',
      'E=(1/2)mv²',
    ]);
  });
});

describe('a PDF', () => {
  it('keeps scripts, and mends ligatures and hyphenation, also on a rotated page', async () => {
    const scripts =
      'BT /F 12 Tf 50 700 Td (4 x 10) Tj /F 8 Tf 4 Ts (9) Tj /F 12 Tf 0 Ts (/L of H) Tj /F 8 Tf -2 Ts (2) Tj /F 12 Tf 0 Ts (O) Tj ET\n';
    const isotope = 'BT /F 8 Tf 50 600 Td 4 Ts (14) Tj /F 12 Tf 0 Ts (C decays) Tj ET';
    const pages = [
      { draw: scripts + isotope },
      { draw: `0 1 -1 0 800 0 cm ${scripts}`, rotate: 90 },
      'The \x01rst mito-\nchondria of a T-\ncell die.',
    ];
    expect(await textsOf(pdf(pages))).toEqual([
      '4 x 10⁹/L of H₂O\n¹⁴C decays',
      '4 x 10⁹/L of H₂O',
      'The first mitochondria\nof a T-cell\ndie.',
    ]);
  });

  it('reads the m of the Symbol font as μ', async () => {
    const draw = 'BT /F 12 Tf 50 700 Td (5 ) Tj /S 12 Tf (m) Tj /F 12 Tf (g) Tj ET';
    expect(await textsOf(pdf([{ draw }]))).toEqual(['5 μg']);
  });

  it('reads columns downwards, and tables across', async () => {
    const across = (rows: string[][]) => ({
      draw: rows
        .map(
          ([left, right], row) =>
            pdfText(left!, 50, 700 - 14 * row) + pdfText(right!, 320, 700 - 14 * row),
        )
        .join(''),
    });
    const left = [
      'The heart has four chambers and',
      'pumps the blood through two',
      'circuits in a steady rhythm.',
    ];
    const right = [
      'The lungs take up the oxygen',
      'that the body needs and give',
      'off its carbon dioxide again.',
    ];
    const table = [
      ['Drug', 'Use'],
      ['aspirin', 'clots'],
      ['atenolol', 'pressure'],
    ];
    expect(
      await textsOf(pdf([across(left.map((line, row) => [line, right[row]!])), across(table)])),
    ).toEqual([[...left, ...right].join('\n'), 'Drug | Use\naspirin | clots\natenolol | pressure']);
  });

  it('keeps the rows of a table whose cells wrap or are empty', async () => {
    const rows = [
      ['Drug', 'Site', 'Potassium'],
      ['Furosemide', 'Thick ascen-\nding limb', 'Falls'],
      ['Thiazide', '', 'Falls'],
      ['Amiloride and\ntriamterene', 'Duct', 'Rises a\nlittle'],
      ['Take care'],
    ];
    const draw = rows
      .flatMap((cells, row) =>
        cells.flatMap((cell, column) =>
          cell
            .split('\n')
            .map((line, at) => pdfText(line, 50 + 170 * column, 700 - 40 * row - 14 * at)),
        ),
      )
      .join('');
    expect(await textsOf(pdf([{ draw }]))).toEqual([
      rows.map((cells) => cells.join(' | ').replace('-\n', '').replaceAll('\n', ' ')).join('\n'),
    ]);
  });

  it('counts a figure that stays for several pages, but not a logo', async () => {
    const base = pdfText('Text', 50, 700) + pdfImage('00ff00', 500, 700, 60, 60);
    const figure = { draw: base + pdfImage('ff0000', 50, 100, 400, 300) };
    expect(
      (await read(pdf([figure, figure, { draw: base }]))).pages.map(({ pictures }) => pictures),
    ).toEqual([1, 1, 0]);
  });
});

describe('a Word file', () => {
  const paragraph = (content: string, properties = '') =>
    `<w:p><w:pPr>${properties}</w:pPr>${content}</w:p>`;
  const RENDERED = '<w:r><w:lastRenderedPageBreak/></w:r>';

  it('has its pages where Word had them', async () => {
    const cell = (text: string) => `<w:tc>${paragraph(RENDERED + wordRun(text))}</w:tc>`;
    const body = [
      paragraph(wordRun('one') + RENDERED + wordRun('two') + '<w:r><w:br w:type="page"/></w:r>'),
      paragraph(RENDERED + wordRun('three'), '<w:sectPr/>'),
      paragraph(wordRun('still three'), '<w:sectPr><w:type w:val="continuous"/></w:sectPr>'),
      paragraph(wordRun('four')),
      `<w:tbl><w:tr>${cell('five') + cell('5')}</w:tr></w:tbl><w:sectPr/>`,
    ];
    expect(await textsOf(docx(body.join('')))).toEqual([
      'one',
      'two',
      'three\nstill three',
      'four',
      'five | 5',
    ]);
  });

  it('reads with changes accepted, and with lists, footnotes and text boxes', async () => {
    const item = (text: string, level: number) =>
      paragraph(wordRun(text), `<w:numPr><w:ilvl w:val="${level}"/><w:numId w:val="1"/></w:numPr>`);
    const level = (depth: number, format: string, text: string) =>
      `<lvl ilvl="${depth}"><numFmt val="${format}"/><lvlText val="${text}"/></lvl>`;
    const box = `<w:txbxContent>${paragraph(wordRun('Boxed'))}</w:txbxContent>`;
    const body = [
      paragraph(
        `${wordRun('Give ')}<w:del><w:r><w:delText>50</w:delText></w:r></w:del><w:ins>${wordRun('10')}</w:ins>${wordRun('9', '<w:vertAlign w:val="superscript"/>')}${wordRun('secret', '<w:vanish/>')}<w:r><w:footnoteReference w:id="7"/></w:r>`,
      ),
      item('First', 0) + item('Inner', 1) + item('Second', 0),
      paragraph(
        `<w:r><mc:AlternateContent><mc:Choice>${box}</mc:Choice><mc:Fallback>${box}</mc:Fallback></mc:AlternateContent></w:r>`,
      ),
    ];
    const related = {
      footnotes: `<footnotes><footnote id="7">${paragraph(wordRun('Cells'))}</footnote></footnotes>`,
      numbering: `<numbering><abstractNum abstractNumId="0">${level(0, 'upperRoman', '%1.') + level(1, 'lowerLetter', '%2)')}</abstractNum><num numId="1"><abstractNumId val="0"/></num></numbering>`,
    };
    expect(await textsOf(docx(body.join(''), related))).toEqual([
      'Give 10⁹[^1]\nI. First\n  a) Inner\nII. Second\nBoxed\n[^1]: Cells',
    ]);
  });

  it('is cut into pages of the usual length if it records none, and says so', async () => {
    const text = Array.from({ length: 12 }, (_, n) => `${n} ${'word '.repeat(180)}end`).join('\n');
    const { pages, warnings } = await read(docx([text]));
    expect([pages.length, pages.map((page) => page.text).join('\n')]).toEqual([4, text]);
    expect(warnings).toEqual([expect.stringContaining('may differ')]);
  });
});

describe('paging', () => {
  it('skips nothing, also within a page that is longer than a result', async () => {
    const texts = [
      'short',
      'say "😀" '.repeat(7000).trim(),
      'left out',
      '😀'.repeat(15_000),
      ...Array(6).fill('x'.repeat(9000)),
    ];
    const path = saved('long.pptx', pptx(texts.map((text) => ({ text: [text] }))));
    const joined: string[] = [];
    for (let next = { pages: '4-99, 1-2' }; next;) {
      const result = await client.call('readDocument', { path, ...next });
      for (const { page, text } of result.pages) joined[page - 1] = (joined[page - 1] ?? '') + text;
      expect(result.hasMore).toBe('next' in result);
      next = result.next;
    }
    expect([...joined]).toEqual(texts.with(2, undefined));
  });

  it('sees that a file was saved again', async () => {
    const path = saved('a.pdf', pdf(['old']));
    await client.call('readDocument', { path });
    writeFileSync(path, pdf(['new']));
    expect((await client.call('readDocument', { path })).pages[0].text).toBe('new');
  });
});

describe('a refusal names its cause', () => {
  const compound = (stream: string) =>
    Buffer.concat([Buffer.from('d0cf11e0a1b11ae1', 'hex'), Buffer.from(stream, 'utf16le')]);
  const key = `<${'ab'.repeat(32)}>`;
  const encrypted = pdf(
    ['secret'],
    `/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${key} /U ${key} >>`,
  );
  const bomb = pptx([{ title: 'a' }]);
  bomb.writeUInt32LE(2 ** 31, bomb.lastIndexOf('PK\x01\x02') + 24);

  it.each([
    ['a scan', pdf([{ draw: pdfImage('cccccc', 0, 0, 600, 800) }]), /no text.*scan.*show: true/],
    ['a PDF with a password', encrypted, /password/],
    ['an Office file with a password', compound('EncryptedPackage'), /password/],
    ['an old Office file', compound('PowerPoint Document'), /old Office format.*Export/],
    ['Keynote', zip({ 'Index/Document.iwa': '' }), /Keynote.*Export/],
    ['half a PDF', pdf(['text']).subarray(0, 60), /damaged or cut off/],
    ['half a deck', pptx([{ title: 'a' }]).subarray(0, 500), /damaged or cut off/],
    ['an empty file', Buffer.alloc(0), /is empty/],
    ['any other file', Buffer.from('private'), /not a PDF, PPTX or DOCX/],
    ['too many pages', pdf(Array(2001).fill('a')), /limit of 2000 pages/],
    ['too much to unpack', bomb, /Unpacked.*limit of 1024 MB/],
  ])('for %s', async (_, bytes, reason) => {
    const { error, hint } = await client.fails('readDocument', { path: saved('a.pdf', bytes) });
    expect(`${error} ${hint}`).toMatch(reason);
  });

  it('for a request that cannot be met', async () => {
    const [path, huge] = [saved('a.pdf', pdf(['a', 'b'])), saved('huge.pdf', '')];
    truncateSync(huge, 201 * 1024 * 1024);
    for (const [request, reason] of [
      [{ path: huge }, /limit of 200 MB/],
      [{ url: `${site}/lecture.pdf` }, /login page/],
      [{ path, url: site }, /either path or url/],
      [{ path, pages: '3' }, /no page 3.*2 pages/],
      [{ path, pages: '1,'.repeat(2001) }, /2001 ranges, and the limit is 2000/],
      [{ path, pages: '2-1' }, /not a page or a range/],
      [{ path, from: 5 }, /only 1 char/],
    ] as const)
      expect((await client.fails('readDocument', request)).error).toMatch(reason);
  });

  it('for a path or a private address that comes over the network', async () => {
    const remote = await connectOverHttp({ ANKI_CONNECT_URL: site });
    const path = saved('a.pdf', pdf(['a']));
    expect((await remote.fails('readDocument', { path })).code).toBe('disabled');
    expect((await remote.fails('readDocument', { url: site })).error).toMatch(
      /not a public address/,
    );
  });
});

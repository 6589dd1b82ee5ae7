import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { strToU8, zipSync } from 'fflate';
import { onEngine } from '../support/backends';
import { scratchFolder } from '../support/files';

const folder = scratchFolder();
const RELATION = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
/** A cell's `s` is the place of its number format here. */
const FORMATS = ['General', '0%', '0.00', 'yyyy-mm-dd', '00000', 'h:mm', '#,##0 &quot;km&quot;'];
const STRINGS = [
  '<t>żółw &amp; co</t>',
  '<r><t>H</t></r><r><rPr><vertAlign val="subscript"/></rPr><t>2</t></r><r><t>O</t></r>',
  '<t>漢字</t><rPh sb="0" eb="2"><t>カンジ</t></rPh>',
  '<t>two_x000D_\nlines</t>',
];

const text = (value: string) => `<c t="inlineStr"><is><t>${value}</t></is></c>`;
const shared = (index: number) => `<c t="s"><v>${index}</v></c>`;
const number = (value: number, style = 0) => `<c s="${style}"><v>${value}</v></c>`;
const row = (...cells: string[]) =>
  `<row>${cells.map((cell) => (cell.startsWith('<') ? cell : text(cell))).join('')}</row>`;

/** Writes a workbook whose sheets have these rows. */
function workbook(sheets: Record<string, string[]>) {
  const names = Object.keys(sheets);
  const relations = (...parts: string[][]) =>
    `<Relationships>${parts.map(([type, target], at) => `<Relationship Id="r${at}" Type="${RELATION}/${type}" Target="${target}"/>`).join('')}</Relationships>`;
  const formats = FORMATS.map(
    (code, at) => `<numFmt numFmtId="${164 + at}" formatCode="${code}"/>`,
  );
  const parts = {
    '_rels/.rels': relations(['officeDocument', 'xl/workbook.xml']),
    'xl/workbook.xml': `<workbook><sheets>${names.map((name, at) => `<sheet name="${name}" r:id="r${at}"/>`).join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': relations(
      ...names.map((_, at) => ['worksheet', `sheet${at}.xml`]),
      ['styles', 'styles.xml'],
      ['sharedStrings', '/xl/strings.xml'],
    ),
    'xl/styles.xml': `<styleSheet><numFmts>${formats.join('')}</numFmts><cellXfs>${FORMATS.map((_, at) => `<xf numFmtId="${164 + at}"/>`).join('')}</cellXfs></styleSheet>`,
    'xl/strings.xml': `<sst>${STRINGS.map((string) => `<si>${string}</si>`).join('')}</sst>`,
    ...Object.fromEntries(
      Object.values(sheets).map((rows, at) => [
        `xl/sheet${at}.xml`,
        `<worksheet><sheetData>${rows.join('')}</sheetData></worksheet>`,
      ]),
    ),
  };
  const files = Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)]);
  writeFileSync(join(folder, 'book.xlsx'), zipSync(Object.fromEntries(files)));
  return { path: 'book.xlsx', deckName: 'Default' };
}

onEngine(
  (t) => {
    const held = async () =>
      (await t.anki.essence()).notes.map(({ fields }) => [fields.Front.value, fields.Back.value]);

    it('takes the cells of a workbook as they are displayed', async () => {
      const cells = [
        [shared(0), 'żółw &amp; co'],
        [shared(1), 'H<sub>2</sub>O'],
        [shared(2), '漢字'],
        [shared(3), 'two<br>lines'],
        [number(0.25, 1), '25%'],
        [number(1.5, 2), '1.50'],
        [number(45351, 3), '2024-02-29'],
        [number(501, 4), '00501'],
        [number(0.75, 5), '18:00'],
        [number(40075, 6), '40,075 km'],
        [number(0.1 + 0.2), '0.3'],
        [number(9780306406157), '9780306406157'],
        ['<c t="b"><v>1</v></c>', 'TRUE'],
        ['<c t="str"><f>UPPER("a")</f><v>A</v></c>', 'A'],
      ] as const;
      const rows = cells.map(([cell], at) => row(`n${at + 10}`, cell));
      const request = workbook({ Words: [row('My words'), row('Front', 'Back'), ...rows] });

      expect(await t.previewsAndDoes('importNotes', request)).toMatchObject({
        detected: { type: 'xlsx', sheet: 'Words', linesWithNoCard: [1] },
      });
      expect((await held()).map(([, back]) => back)).toEqual(cells.map(([, shown]) => shown));
    });

    it('reads the first sheet, or the one that is named', async () => {
      const request = workbook({ One: [row('a', 'b')], Two: [row('c', 'd')] });

      const { warnings } = await t.client.call('importNotes', request);
      expect([warnings, await held()]).toEqual([[expect.stringContaining('Two')], [['a', 'b']]]);
      await t.client.call('importNotes', { ...request, sheet: 'two' });
      expect(await held()).toHaveLength(2);
      expect((await t.refuses('importNotes', { ...request, sheet: 'Twoo' })).hint).toContain('Two');
    });

    it('lists the rows that are hidden, or show no value', async () => {
      const request = workbook({
        One: [
          row('a', 'b'),
          row('c', '<c t="e"><v>#N/A</v></c>'),
          row('d', '<c><f>A1</f></c>'),
          row('e', 'f').replace('<row>', '<row hidden="1">'),
        ],
      });

      expect(await t.client.call('importNotes', request)).toMatchObject({
        problems: [{ line: 2, reason: expect.stringContaining('#N/A') }, { line: 3 }],
        detected: { linesWithNoCard: [4] },
      });
      expect(await held()).toEqual([['a', 'b']]);
    });

    it.each([
      [[], /is empty/],
      [[row('a', 'b', 'c')], /3 columns are/],
      [[row('a', shared(99))], /not a readable/],
    ])('refuses a sheet with the rows %j', async (rows, reason) => {
      expect((await t.refuses('importNotes', workbook({ One: rows }))).error).toMatch(reason);
    });
  },
  { MEDIA_IMPORT_DIR: folder },
);

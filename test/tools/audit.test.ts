import {
  copyFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join, resolve } from 'node:path';
import { TestAnki, uniqueName } from '../support/anki';
import { onEachBackend } from '../support/backends';
import { connect } from '../support/client';
import { png, scratchCollection, scratchFolder, wav, withLibrary } from '../support/files';
import { makePackage } from '../support/packages';
import { FAULTY, type Planted, SOUND, TYPES } from '../support/planted-faults';

const CHECKS =
  'emptyCards brokenCloze rawMarkup missingMedia answerInQuestion tooLong sameQuestion leeches confusable';
const NOTHING = Object.fromEntries(
  CHECKS.split(' ').map((check) => [check, { count: 0, noteIds: [], samples: [] }]),
);

onEachBackend((t) => {
  const audit = (args = {}) => t.client.call('auditNotes', args);

  /** Gives each note's id. */
  async function plant(notes: Planted[]): Promise<number[]> {
    const names = new Map<string, string>();
    for (const [key, type] of Object.entries(TYPES))
      names.set(key, await t.anki.addNoteType(...type));
    const types = notes.map(({ type = 'Basic' }) => names.get(type) ?? type);
    const fieldNames = await t.anki.doAll(
      ...types.map((modelName) => ['modelFieldNames', { modelName }] as const),
    );
    const named = (texts: string[], at: number) =>
      Object.fromEntries(texts.map((text, index) => [fieldNames[at][index], text]));
    const ids = await t.anki.doAll(
      ...notes.map(({ fields, was, tags }, at) => {
        // AnkiConnect refuses a cloze outside a cloze type, so such text goes in by an edit.
        const first = was ?? fields.map((text) => (notes[at]!.type === 'hidden' ? 'a' : text));
        const note = { deckName: 'Default', modelName: types[at], fields: named(first, at), tags };
        return ['addNote', { note: { ...note, options: { allowDuplicate: true } } }] as const;
      }),
    );
    const infos = await t.anki.do('notesInfo', { notes: ids });
    await t.anki.doAll(
      ...notes.flatMap(({ fields, deck = 'Deck', card = {} }, at) => {
        const values = {
          keys: Object.keys(card),
          newValues: Object.values(card),
          warning_check: true,
        };
        return [
          ['changeDeck', { cards: infos[at].cards, deck }],
          ['updateNoteFields', { note: { id: ids[at], fields: named(fields, at) } }],
          ['setSpecificValueOfCard', { card: infos[at].cards[0], ...values }],
        ] as const;
      }),
    );
    return ids;
  }

  /** Runs Anki's library on a copy of the collection and its media, since its checks write. */
  async function inCopy(code: string) {
    const media = await t.anki.do('getMediaDirPath');
    const [file, copy] = [media.replace(/media$/, 'anki2'), scratchCollection()];
    copyFileSync(file, copy);
    if (existsSync(`${file}-wal`)) copyFileSync(`${file}-wal`, `${copy}-wal`);
    cpSync(media, copy.replace(/anki2$/, 'media'), { recursive: true });
    return withLibrary(copy, code);
  }

  it('finds every planted fault, none in the notes that only look faulty, and changes nothing', async () => {
    for (const name of ['a.png', 'b.png']) await t.anki.store(name, png());
    for (const name of ['a.mp3', 'b.mp3']) await t.anki.store(name, wav());
    const notes = [...FAULTY, ...SOUND];
    const ids = await plant(notes);
    const before = await t.anki.snapshot();

    const { checks, ...rest } = await audit({ deck: 'Deck' });

    const listing = (at: number) =>
      CHECKS.split(' ').filter((check) => checks[check].noteIds.includes(ids[at]));
    expect(
      notes.map(({ fields }, at) => `${fields.join('|').slice(0, 70)}: ${listing(at)}`),
    ).toEqual(
      notes.map(({ fields, faults = [] }) => `${fields.join('|').slice(0, 70)}: ${faults}`),
    );
    expect(rest).toMatchObject({
      notesChecked: notes.length,
      missingMedia: ['gone.mp3', 'gone.png'],
      unusedMedia: [],
      hasMore: false,
    });
    expect(checks.emptyCards.cardIds.sort()).toEqual(
      await inCopy(
        'result = sorted(c for note in col.get_empty_cards().notes for c in note.card_ids)',
      ),
    );
    expect(checks.leeches.samples.slice(0, 2).map(({ problem }) => problem)).toEqual([
      '“Driest desert?” was forgotten 12 times.',
      '“[image: b.png]” was forgotten 10 times.',
    ]);
    expect(
      (await audit({ checks: ['sameQuestion'] })).checks.sameQuestion.samples.at(-1).problem,
    ).toBe('“avocat” is answered by “lawyer” and by “avocado”.');
    expect(checks.sameQuestion.samples[0]).toEqual({
      noteIds: checks.sameQuestion.noteIds.slice(0, 2),
      problem: '“What is the capital of Australia?” is answered by “Canberra” and by “Sydney”.',
    });
    expect(await t.anki.snapshot()).toEqual(before);
  });

  it("reports the media that Anki's own check does, and unused files of the whole collection", async () => {
    const drawnAsSvg = await makePackage(
      join(scratchFolder(), 'svg.apkg'),
      `kind = col.models.copy(col.models.by_name("Basic"))
kind["latexsvg"] = True
col.models.update_dict(kind)
add(["[$]x[/$]", ""], note_type=kind["name"])`,
      { legacy: true },
    );
    await t.anki.do('importPackage', { path: drawnAsSvg });
    await t.anki.addAll('Deck', [
      `<IMG alt="a > b" SRC='used.png'><img src=bare.png width=2><img src="Case.png">`,
      '<audio src="lost.ogg"></audio><video><source src="lost.mp4"></video><object data="lost.svg">',
      '<img src="a%20b.png"><img src="100%.png"><img src="a&amp;b.png">[sound:R&notes.mp3][sound:c&amp;d.mp3]',
      '<img src="caf\u00e9.png"><img src="nin\u0303o.png"><img src="no&nbsp;break.png">[sound:what?.mp3]',
      '<img src="_kept.png"><img src="_lost.png"><img src="empty.png"><img src="folder">[SOUND:loud.mp3]',
      '<img src="HTTPS://example.org/a.png">[sound:http://example.org/a.mp3]<a href="linked.pdf">a</a>',
      `<img src="data:image/png;base64,${png().toString('base64')}"><img src=".dotted.png">`,
      '[latex]a<br>b &lt; <b>c</b>[/latex] [$]x &amp; y[/$] [$$]x & y&nbsp;[/$$] [LaTeX]d<div>e</div>[/latex]',
    ]);
    await t.anki.add(
      'Deck',
      { Text: '[$]{{c1::a::hint}} + {{c2::b}}[/$] {{c3::[$]c[/$]}}' },
      'Cloze',
    );
    await t.anki.addAll('Other', [
      '<img src="elsewhere.png"><img src="lost-elsewhere.png">',
      '[$]z[/$]',
    ]);
    await t.anki.addNoteType(['A'], '{{A}}<img src="logo.png"><img src="_absent.png">', '{{A}}');
    const folder = await t.anki.do('getMediaDirPath');
    const drawn = await inCopy(
      'result = [n for nid in col.find_notes("deck:Other") for n in col.media.files_in_str(col.get_note(nid).mid, col.get_note(nid).fields[0]) if "latex" in n]',
    );
    const files =
      'used.png|bare.png|case.png|a b.png|100%.png|a&b.png|R&notes.mp3|c&d.mp3|cafe\u0301.png|ni\u00f1o.png|no break.png|' +
      'what.mp3|_kept.png|_spare.js|loud.mp3|linked.pdf|.dotted.png|.DS_Store|elsewhere.png|logo.png|spare.png';
    for (const name of [...files.split('|'), ...drawn]) writeFileSync(join(folder, name), png());
    writeFileSync(join(folder, 'empty.png'), '');
    mkdirSync(join(folder, 'folder'));

    try {
      // The first run moves an inline picture into a file, and lists that file as missing.
      const [missing, unused, noteIds] = await inCopy(`col.media.check()
found = col.media.check()
result = [sorted(found.missing), sorted(found.unused), sorted(found.missing_media_notes)]`);
      const whole = await audit({ checks: ['missingMedia'], limit: 100 });
      const ofDeck = await audit({ deck: 'Deck', limit: 100 });

      expect(missing).toEqual(
        expect.arrayContaining(['a%20b.png', expect.stringMatching(/^latex.*svg$/)]),
      );
      expect([whole.missingMedia, whole.unusedMedia]).toEqual([missing, unused]);
      expect(whole.checks.missingMedia.noteIds).toEqual(noteIds);
      expect(whole.warnings).toEqual([expect.stringMatching(/keep them: logo.png\.$/)]);
      expect([drawn.length, ofDeck.unusedMedia]).toEqual([1, unused]);
      expect(ofDeck.missingMedia).not.toContain('lost-elsewhere.png');
    } finally {
      for (const name of readdirSync(folder)) rmSync(join(folder, name), { recursive: true });
    }
  });

  it('counts all, and pages through more than fits without skipping any', async () => {
    const fronts = Array.from(
      { length: 260 },
      (_, at) => `<img src="${'long'.repeat(20)}${at}.png">`,
    );
    const added = await t.anki.addAll('Deck', fronts);

    const pages = [await audit({ checks: ['missingMedia'], limit: 1000 })];
    while (pages.at(-1).hasMore)
      pages.push(
        await audit({ checks: ['missingMedia'], limit: 1000, offset: pages.at(-1).nextOffset }),
      );

    expect(pages.length).toBeGreaterThan(1);
    expect(pages[0]).toMatchObject({
      hint: expect.stringContaining('begin again at 0'),
      checks: { missingMedia: { count: 260 } },
      missingMediaCount: 260,
    });
    expect(pages.flatMap(({ checks }) => checks.missingMedia.noteIds)).toEqual(
      added.map(({ noteId }) => noteId),
    );
    expect(pages.flatMap(({ checks }) => checks.missingMedia.samples)).toHaveLength(260);
    expect(new Set(pages.flatMap(({ missingMedia }) => missingMedia)).size).toBe(260);
  });

  it('finds a cloze in the extra field of a cloze type that has a script', async () => {
    const modelName = uniqueName('Type');
    const Front = '{{edit:cloze:Text}}<script>let shown;</script>';
    const cardTemplates = [{ Name: 'Cloze', Front, Back: '{{cloze:Text}}{{Extra}}' }];
    const inOrderFields = ['Text', 'Extra'];
    await t.anki.do('createModel', { modelName, inOrderFields, cardTemplates, isCloze: true });
    await plant([
      { type: modelName, fields: ['{{c1::Gout}} hurts', '{{c2::urate}}'], was: ['{{c1::a}}'] },
    ]);

    expect((await audit()).checks.brokenCloze.samples).toMatchObject([
      { problem: 'Extra: “{{c2::urate}}” shows as typed: this is not a cloze field.' },
    ]);
  });

  it('reads past long runs of signs that are never closed', async () => {
    const ids = await plant(
      ['[$]', '[', '<', 'あ'].map((sign) => ({
        type: 'readings',
        fields: [`[/$] <img src="gone.png"> ${sign.repeat(40_000)}`, 'a'],
        was: ['a', 'b'],
      })),
    );

    expect((await audit()).checks.missingMedia.noteIds).toEqual(ids);
  });

  it('checks only what is selected, and says when that is nothing', async () => {
    const { noteId } = await t.anki.add('Deck::Child', 'a **bold** word', 'Basic', ['x']);
    await t.anki.add('Other', 'another **bold** word', 'Basic', ['y']);

    expect(await audit({ deck: 'deck', query: 'tag:x or tag:y', checks: ['rawMarkup'] })).toEqual({
      success: true,
      notesChecked: 1,
      checks: {
        rawMarkup: {
          count: 1,
          noteIds: [noteId],
          samples: [{ noteIds: [noteId], problem: 'Front: “**bold**” shows as typed.' }],
        },
      },
      hasMore: false,
    });
    expect(await audit({ query: 'deck:Othre' })).toMatchObject({
      notesChecked: 0,
      hint: expect.stringContaining('Other'),
    });
    expect((await t.refuses('auditNotes', { deck: 'Othre' })).hint).toContain('Other');
    expect((await t.refuses('auditNotes', { checks: ['typos'] })).error).toContain('rawMarkup');
  });

  const samples = process.env.ANKI_TEST_PACKAGES;
  (samples ? it : it.skip)("raises no false alarm on Anki's own test packages", async () => {
    for (const name of ['diffmodels2-1', 'diffmodels2-2', 'media', 'update1', 'update2']) {
      await t.client.call('importNotes', { path: resolve(samples!, `${name}.apkg`) });
      expect(await audit()).toMatchObject({ notesChecked: 1, checks: NOTHING, unusedMedia: [] });
      await t.anki.empty();
    }
  });
});

it('raises no false alarm on the sample collection', async () => {
  const file = scratchCollection();
  const count = await withLibrary(
    file,
    'from anki_mcp_engine.sample.build import fill_sample\nfill_sample(col)\nresult = col.note_count()',
  );
  const client = await connect({ ANKI_CONNECT_URL: (await TestAnki.start({ file })).url });

  expect(await client.call('auditNotes')).toMatchObject({
    notesChecked: count,
    checks: NOTHING,
    unusedMedia: [],
  });
});

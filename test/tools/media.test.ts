import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onEachBackend } from '../support/backends';
import { png, scratchFolder, wav } from '../support/files';
import { startSite } from '../support/web';

const folder = scratchFolder();
const site = startSite();
const base64 = (bytes: Buffer) => bytes.toString('base64');
const onDisk = (name: string, bytes: Buffer) => (
  writeFileSync(join(folder, name), bytes),
  join(folder, name)
);
const basic = { deckName: 'Default', modelName: 'Basic' };

onEachBackend(
  (t) => {
    const store = (filename: string, source: object) =>
      t.client.call('storeMediaFile', { filename, ...source });

    describe('storeMediaFile', () => {
      it.each([
        ['data', () => ({ data: base64(png()) })],
        ['a data URI', () => ({ data: `data:image/png;base64,${base64(png())}` })],
        ['a path', () => ({ path: onDisk('cat.png', png()) })],
        ['a URL that redirects', () => ({ url: `${site.url}/redirect?to=/My Cat.php` })],
      ])('stores %s, and gives the name that Anki has', async (_, source) => {
        const result = await t.previewsAndDoes('storeMediaFile', {
          filename: 'Cafe\u0301 Cat',
          ...source(),
        });

        expect(result).toEqual({ success: true, filename: 'café cat.png' });
        expect(await t.anki.files()).toEqual(['café cat.png']);
        expect(await t.anki.file('café cat.png')).toEqual(png());
      });

      it('stores a name from an address as a card will look for it', async () => {
        const stored = async (name) => (await store(name, { data: base64(png()) })).filename;

        expect([await stored('my%20scan.png'), await stored('5%.png')]).toEqual([
          'my scan.png',
          '5%.png',
        ]);
        expect((await t.anki.files()).sort()).toEqual(['5%.png', 'my scan.png']);
        await t.refuses('storeMediaFile', { filename: '..%2Fa.png', data: base64(png()) });
      });

      it('keeps the name of a sound, which Anki does not decode', async () => {
        await store('my%20song.wav', { data: base64(wav()) });

        expect(await t.anki.files()).toEqual(['my%20song.wav']);
      });

      it('keeps two pictures that want one name, and each only once', async () => {
        const names: string[] = [];
        for (const padding of [0, 1, 0, 1])
          names.push((await store('a.png', { data: base64(png(padding)) })).filename);

        expect(names).toEqual(['a.png', expect.stringMatching(/^a-\w+\.png$/), 'a.png', names[1]]);
        expect([await t.anki.file('a.png'), await t.anki.file(names[1]!)]).toEqual([png(), png(1)]);
        expect(await t.anki.files()).toHaveLength(2);
      });

      it('replaces a file when told to', async () => {
        await t.anki.store('_style.css', Buffer.from('old'));

        const { replaced } = await t.previewsAndDoes('storeMediaFile', {
          filename: '_style.css',
          data: btoa('new'),
          deleteExisting: true,
        });

        expect(replaced).toBe(true);
        expect(`${await t.anki.file('_style.css')}`).toBe('new');
      });

      it('stores a file of 20 MB', async () => {
        const sound = wav(20_000_000);

        await store('long.wav', { path: onDisk('long.wav', sound) });

        expect((await t.anki.file('long.wav'))!.equals(sound)).toBe(true);
      });

      it.each([
        [{ filename: '../a.png' }, 'no folder'],
        [{ filename: 'con.png' }, 'cannot store'],
        [{ data: 'not base64!' }, 'not base64'],
        [{ data: undefined }, 'exactly one'],
        [{ path: 'a.png' }, 'exactly one'],
      ])('refuses %j', async (flaw, reason) => {
        const { error, hint } = await t.refuses('storeMediaFile', {
          filename: 'a.png',
          data: base64(png()),
          ...flaw,
        });

        expect(`${error} ${hint}`).toContain(reason);
      });
    });

    it('lists files by pattern and in pages', async () => {
      for (const name of ['b.png', 'a.png', 'png.wav']) await t.anki.store(name, png());
      const list = (args: object) => t.client.call('getMediaFilesNames', args);

      expect(await list({ pattern: '*.PNG', limit: 1 })).toEqual({
        success: true,
        files: ['a.png'],
        count: 2,
        hasMore: true,
        nextOffset: 1,
      });
      expect((await list({ pattern: 'png', offset: 1 })).files).toEqual(['b.png', 'png.wav']);
      expect((await list({ pattern: '../*' })).files).toEqual([]);
    });

    describe('retrieveMediaFile', () => {
      it.each([
        ['a.png', png(500_000), 'image', 'image/png'],
        ['a.wav', wav(20_000), 'audio', 'audio/wav'],
      ])('gives %s as content and not as text', async (filename, bytes, type, mimeType) => {
        await t.anki.store(filename, bytes);

        const { data, media } = await t.client.raw('retrieveMediaFile', {
          filename: filename.toUpperCase(),
        });

        expect(data).toEqual({ success: true, filename, found: true, bytes: bytes.length });
        expect(media).toEqual([{ type, mimeType, data: base64(bytes) }]);
      });

      it('gives a small file as data, names one that is too large, and does not invent one', async () => {
        await t.anki.store('_a.css', Buffer.from('b {}'));
        await t.anki.store('big.wav', wav(600_000));
        const get = (filename: string) => t.client.call('retrieveMediaFile', { filename });

        expect((await get('_a.css')).data).toBe(btoa('b {}'));
        expect((await get('big.wav')).warnings).toEqual([expect.stringMatching(/big.wav.*750 kB/)]);
        expect(await get('none.png')).toEqual({
          success: true,
          filename: 'none.png',
          found: false,
        });
      });
    });

    describe('deleteMediaFile', () => {
      it('deletes a file that nothing uses, once', async () => {
        await t.anki.store('a.png', png());
        await t.anki.add('Deck', '<img src="banana.png"> <img src="aXpng">');

        await t.previewsAndDoes('deleteMediaFile', { filename: 'a.png' });

        expect(await t.anki.files()).toEqual([]);
        expect((await t.refuses('deleteMediaFile', { filename: 'a.png' })).code).toBe('notFound');
      });

      it.each([
        ['a b.png', () => t.anki.add('Deck', '<img src="a%20b.png">')],
        ['r&b (1).mp3', () => t.anki.add('Deck', '[sound:r&amp;b (1).mp3]')],
        [
          '_font.ttf',
          () => t.anki.addNoteType(['A'], '{{A}}', '{{A}}', 'a { src: url(_font.ttf) }'),
        ],
      ])('asks before it deletes %s, which is in use', async (filename, use) => {
        await t.anki.store(filename, png());
        await use();

        expect((await t.refuses('deleteMediaFile', { filename })).code).toBe(
          'confirmationRequired',
        );
        await t.client.call('deleteMediaFile', { filename, confirmDeletion: true });
        expect(await t.anki.files()).toEqual([]);
      });
    });

    describe('media on a note', () => {
      it('is stored and shown, even as the whole front', async () => {
        await t.anki.store('my cat.png', png(5));
        const media = [
          { field: 'front', url: `${site.url}/My Cat.php` },
          { field: 'Back', path: onDisk('R&B.wav', wav()) },
        ];

        const { noteId, cardIds } = await t.client.call('addNote', {
          ...basic,
          fields: { Back: 'cat' },
          media,
        });

        expect((await t.anki.note(noteId)).fields).toEqual({
          Front: expect.stringMatching(/^<img src="my cat-\w+\.png">$/),
          Back: 'cat[sound:r&amp;b.wav]',
        });
        const shown = await t.client.raw('present_card', {
          card_id: cardIds[0],
          show_answer: true,
        });
        expect(shown.media.map(({ data }) => data)).toEqual([base64(wav()), base64(png())]);
      });

      it('is shown although its name holds an escape', async () => {
        const media = [{ field: 'Front', data: base64(png()), filename: 'a%2520b.png' }];

        const { noteId } = await t.client.call('addNote', { ...basic, fields: {}, media });

        expect(await t.anki.files()).toEqual(['a%20b.png']);
        expect((await t.anki.note(noteId)).fields.Front).toBe('<img src="a%2520b.png">');
      });

      it('is stored only for the notes of a batch that are added', async () => {
        await t.anki.add('Deck', 'twin');
        const sound = (filename: string, size: number) => [
          { field: 'Back', filename, data: base64(wav(size)) },
        ];
        const notes = [
          { fields: { Front: 'one' }, media: sound('a.wav', 8) },
          { fields: { Front: 'two' }, media: sound('a.wav', 9) },
          { fields: { Front: 'twin' }, media: sound('skipped.wav', 8) },
          { fields: { Nope: 'x' }, media: sound('refused.wav', 8) },
          {
            fields: { Front: 'gone' },
            media: [...sound('stray.wav', 8), { field: 'Back', url: `${site.url}/none.png` }],
          },
        ];

        const { results } = await t.client.call('addNotes', { ...basic, notes });

        const files = await t.anki.files();
        expect(results.map(({ status }) => status)).toEqual([
          'created',
          'created',
          'skipped',
          'failed',
          'failed',
        ]);
        expect(files).toEqual([expect.stringMatching(/^a-/), 'a.wav']);
        expect((await t.anki.note(results[1].noteId)).fields.Back).toBe(`[sound:${files[0]}]`);
      });

      it("is added by an edit, in the peer's form too, and only once", async () => {
        const { noteId } = await t.anki.add('Deck', 'a');
        const audio = [
          { url: `${site.url}/meow.wav`, filename: 'cat.wav', fields: ['Front', 'Back'] },
        ];
        const request = {
          note: { id: noteId, fields: { Front: 'b' }, audio },
          media: [{ field: 'Back', data: base64(png()), filename: 'cat.png' }],
        };

        await t.previewsAndDoes('updateNoteFields', request);
        const repeat = await t.client.call('updateNoteFields', request);

        expect(repeat.fieldCount).toBe(0);
        expect((await t.anki.note(noteId)).fields).toEqual({
          Front: 'b[sound:cat.wav]',
          Back: 'answer[sound:cat.wav]<img src="cat.png">',
        });
        expect(await t.anki.files()).toEqual(['cat.png', 'cat.wav']);
      });

      it('that answers 404, or is for a note that is refused, leaves nothing behind', async () => {
        const { noteId } = await t.anki.add('Deck', 'a');
        const picture = [{ url: `${site.url}/none.png`, filename: 'a.png', fields: ['Back'] }];
        const sound = (field: string) => [{ field, url: `${site.url}/meow.wav` }];

        expect(
          (
            await t.refuses('updateNoteFields', {
              note: { id: noteId, fields: { Front: 'b' }, picture },
            })
          ).error,
        ).toContain('404');
        expect(
          (await t.refuses('addNote', { ...basic, fields: { Front: 'a' }, media: sound('Back') }))
            .code,
        ).toBe('duplicate');
        expect(
          (await t.refuses('addNote', { ...basic, fields: { Front: 'b' }, media: sound('Bakc') }))
            .hint,
        ).toContain('Front, Back');
      });
    });
  },
  { MEDIA_IMPORT_DIR: folder, MEDIA_ALLOWED_HOSTS: '127.0.0.1' },
);

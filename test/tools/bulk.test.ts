import { onEachBackend } from '../support/backends';
import { png } from '../support/files';

onEachBackend((t) => {
  it('updateNotes edits fields, tags and media, and lists only what failed', async () => {
    const [a, b, c, d] = (
      await t.anki.addAll('Deck', ['a', 'b', 'c', 'd'], 'Basic', ['old::child'])
    ).map(({ noteId }) => noteId);
    const media = [{ field: 'Back', data: png().toString('base64'), filename: 'p.png' }];
    const notes = [
      { id: a, fields: { front: 'A' }, addTags: ['new'], removeTags: ['old'], media },
      { id: b, fields: { Front: 'b' } },
      { id: c, fields: { Bakc: 'x' }, addTags: ['new'] },
      { id: d, fields: { Front: '' } },
      { id: 123, addTags: ['new'] },
    ];

    const result = await t.previewsAndDoes('updateNotes', { notes });

    expect(result).toMatchObject({ success: true, updated: 1, unchanged: 1, failed: 3 });
    expect(result.results.map(({ noteId }) => noteId)).toEqual([c, d, 123]);
    expect(await t.anki.note(a!)).toMatchObject({
      fields: { Front: 'A', Back: 'answer<img src="p.png">' },
      tags: ['new'],
    });
    expect(await t.anki.noteIds('tag:new')).toEqual([a]);
  });

  describe('replaceInNotes', () => {
    it('fixes a typo in 328 notes in one small call, and one call takes it back', async () => {
      await t.anki.addAll(
        'Deck',
        Array.from({ length: 330 }, (_, i) => (i < 328 ? `recieve ${i}` : `other ${i}`)),
      );

      const result = await t.client.call('replaceInNotes', {
        query: 'deck:Deck',
        find: 'recieve',
        replace: 'receive',
      });

      expect(result).toMatchObject({
        matched: 328,
        updated: 328,
        replacements: 328,
        samples: { 0: { field: 'Front', before: 'recieve 0', after: 'receive 0' } },
      });
      expect(JSON.stringify(result).length).toBeLessThan(1000);
      expect(await t.anki.noteIds('receive')).toHaveLength(328);
      expect(await t.client.call('undoChange')).toMatchObject({ restored: 328, conflicts: [] });
      expect(await t.anki.noteIds('recieve')).toHaveLength(328);
    });

    it.each([
      [
        '<b class="b">b</b><img src="b.png">[sound:b.mp3]',
        { find: 'b', replace: 'x<' },
        '<b class="b">x&lt;</b><img src="b.png">[sound:b.mp3]',
      ],
      ['R&amp;D&nbsp;lab &lt;amp', { find: '&D lab', replace: '$1' }, 'R$1 &lt;amp'],
      ['<i>Ab</i> ab', { find: 'ab', replace: 'c', matchCase: false }, '<i>c</i> c'],
      [
        '<i>to go</i> to be',
        { find: '^to (\\w+)', replace: '$1 \\1 $$', regex: true },
        '<i>go go $</i> to be',
      ],
      ['<i>a</i>', { find: '<(/?)i>', replace: '<$1em>', regex: true, inHtml: true }, '<em>a</em>'],
    ])('in %j, %j gives %j', async (Front, request, after) => {
      const { noteId } = await t.anki.add('Deck', { Front, Back: Front });

      await t.previewsAndDoes('replaceInNotes', { notes: [noteId], fields: ['front'], ...request });

      expect((await t.anki.note(noteId)).fields).toEqual({ Front: after, Back: Front });
    });

    it('keeps the signs of a cloze, and says what it left', async () => {
      const { noteId } = await t.anki.add('Deck', { Text: 'c1 {{c1::c1}} c<b>1</b> C1' }, 'Cloze');

      const { warnings } = await t.client.call('replaceInNotes', {
        notes: [noteId],
        find: 'c1',
        replace: 'x',
      });

      expect((await t.anki.note(noteId)).fields.Text).toBe('x {{c1::x}} c<b>1</b> C1');
      expect(warnings).toEqual([
        expect.stringContaining('edge are left: 1'),
        expect.stringContaining('letter case are left: 1'),
      ]);
    });

    it.each([
      [{ find: '(', regex: true }, /regular expression/],
      [{ find: '(a+)+$', regex: true }, /2 seconds/],
      [{ find: '(a)', replace: '$2', regex: true }, /group 2/],
      [{ find: '.+', regex: true }, /first field/],
      [{ find: 'a', fields: ['Nope'] }, /Front, Back/],
    ])('refuses %j', async (request, reason) => {
      await t.anki.add('Deck', `${'a'.repeat(40)}!`);

      const { error, hint } = await t.refuses('replaceInNotes', {
        query: 'deck:*',
        replace: '',
        ...request,
      });

      expect(`${error} ${hint}`).toMatch(reason);
    });
  });
});

import { onEachBackend } from '../support/backends';
import { linesSeen } from '../support/reader';

const r = String.raw;
const basic = { deckName: 'Default', modelName: 'Basic' };

onEachBackend((t) => {
  const stored = async (noteId: number) => (await t.anki.note(noteId)).fields.Front;
  const edit = (id: number, Front: string, format?: string) =>
    t.client.call('updateNotes', { notes: [{ id, fields: { Front } }], format });

  /** Adds the text as a note, and edits another note to hold it. Both must store the same. */
  async function addedAndEdited(Front: string) {
    const added = await t.client.call('addNote', { ...basic, fields: { Front } });
    const { noteId, cardId } = await t.anki.add('Default', 'old');
    await edit(noteId, Front);
    const html = await stored(noteId);
    expect(await stored(added.noteId)).toBe(html);
    return { html, lines: linesSeen((await t.anki.card(cardId)).question) };
  }

  it.each([
    '3. oculomotor\n4. trochlear\n6. abducens',
    '+ charge: proton\n- charge: electron',
    'if x:\n    y()',
    'Future<Report>',
    'first\nsecond',
  ])('the card shows %j as it was typed', async (text) => {
    expect((await addedAndEdited(text)).lines).toEqual(text.split('\n'));
  });

  it.each([
    ['one <b>two</b>\nthree', 'one <b>two</b><br>three'],
    ['**to eat**', '<b>to eat</b>'],
    ['## Verbs\n*ser* and **estar**', '<h2>Verbs</h2><i>ser</i> and <b>estar</b>'],
    ['[Anki](https://apps.ankiweb.net)', '<a href="https://apps.ankiweb.net">Anki</a>'],
    ['H$^+$/K$^+$ ATPase', r`H\(^+\)/K\(^+\) ATPase`],
  ])('%j is stored as %j', async (text, html) => {
    expect((await addedAndEdited(text)).html).toBe(html);
  });

  it('a quiz reads a list with the numbers that were typed', async () => {
    const fields = { Front: '0. none\n1. one', Back: 'x' };

    const { cardIds } = await t.client.call('addNote', { ...basic, fields });

    const { card } = await t.client.call('present_card', { card_id: cardIds[0] });
    expect(card.front).toBe(fields.Front);
  });

  it('a Markdown table becomes a table', async () => {
    const { lines } = await addedAndEdited('| ion | charge |\n|---|---|\n| **Na** | + |');

    expect(lines).toEqual(['│ion│charge', '│Na│+']);
  });

  it('a field that is read and written back stays, and one word changes alone', async () => {
    const odd = '<div>**raw** `old` $x$ & <T></div>\n- one\n- two  <font color=red>cat';
    const { noteId } = await t.anki.add('Default', odd);
    const { notes } = await t.client.call('notesInfo', { notes: [noteId] });
    const read: string = notes[0].fields.Front.value;

    expect(await edit(noteId, read)).toMatchObject({ updated: 0, unchanged: 1 });
    await edit(noteId, read.replace('one', 'uno'));
    expect(await stored(noteId)).toBe(odd.replace('one', 'uno'));
    await edit(noteId, `${odd.replace('one', 'uno')}\n**new**`);
    expect(await stored(noteId)).toBe(`${odd.replace('one', 'uno')}<br><b>new</b>`);
  });

  it('format html stores an edit exactly, text shows it exactly, and markdown converts it all', async () => {
    const { noteId } = await t.anki.add('Default', 'old');

    await edit(noteId, '**a**\n<T>', 'html');
    expect(await stored(noteId)).toBe('**a**\n<T>');
    await edit(noteId, '**a**\n<T>', 'markdown');
    expect(await stored(noteId)).toBe('<strong>a</strong><br>&lt;T&gt;');
    await edit(noteId, '**a** <b>b</b>', 'text');
    expect(await stored(noteId)).toBe('**a** &lt;b&gt;b&lt;/b&gt;');
  });

  it('the result names what was converted', async () => {
    const fields = { Front: 'The <producer> sends $x$', Back: 'costs $5 and $10' };

    const { noteId: id, converted } = await t.client.call('addNote', { ...basic, fields });
    const edited = await t.client.call('updateNoteFields', {
      note: { id, fields: { Back: '**new**' } },
    });

    expect([converted.sort(), edited.converted]).toEqual([['escaping', 'maths'], ['bold']]);
  });
});

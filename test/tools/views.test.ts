import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { VIEW_KEY } from '@/mcp/kit/views';
import { uniqueName } from '../support/anki';
import { onEachBackend } from '../support/backends';

// What a host gets. test/browser/ runs the views themselves.
onEachBackend((t) => {
  const forView = async (name: string, args: object = {}) => {
    const { content, _meta } = await t.client.mcp.callTool({ name, arguments: { ...args } });
    expect(content).toEqual([{ type: 'text', text: '{"success":true}' }]);
    return _meta!['anki-mcp/view'] as any;
  };

  it('a host without views can quiz from reviewInChat', async () => {
    const [first, second] = await t.anki.addAll('Deck', ['one', 'two']);

    const { data, text } = await t.client.raw('reviewInChat', { deck: 'Deck' });
    const { next } = await t.client.call('rate_card', {
      card_id: data.card.cardId,
      rating: 4,
      next: true,
    });

    expect(data).toMatchObject({ counts: { new: 2 }, card: { front: 'one' } });
    expect(text).not.toContain('answer');
    expect(next.cardId).toBe(second!.cardId);
    expect(await t.anki.ratings(first!.cardId)).toEqual([4]);
  });

  it('a model that calls a helper, and guesses its key, sees no answer', async () => {
    await t.anki.add('Deck', { Front: 'Peru?', Back: 'Lima' });

    expect((await forView('viewCard')).card.back).toBe('Lima');
    expect((await t.client.raw('viewCard', { key: 'view' })).text).not.toContain('Lima');
    expect(JSON.stringify(await t.client.mcp.listTools())).not.toContain(VIEW_KEY);
  });

  it('each view is one page under 1 MB, and its helpers are for apps only', async () => {
    const { tools } = await t.client.mcp.listTools();
    const having = (key: string) => tools.filter(({ _meta }: any) => _meta?.ui?.[key]) as any[];

    expect(having('visibility').map(({ name, _meta }) => [name, _meta.ui.visibility])).toEqual(
      ['viewCard', 'viewMedia', 'viewCharts'].map((name) => [name, ['app']]),
    );
    expect(having('resourceUri').map(({ name }) => name)).toEqual([
      'reviewInChat',
      'studyReport',
      'planExam',
    ]);
    for (const { _meta } of having('resourceUri')) {
      const { contents } = await t.client.mcp.readResource({ uri: _meta.ui.resourceUri });
      const [{ mimeType, text }] = contents as any;
      expect(mimeType).toBe('text/html;profile=mcp-app');
      expect(text).toMatch(/^<!doctype html>/);
      expect(Buffer.byteLength(text)).toBeLessThan(1_000_000);
    }
  });

  it.each([
    ['{{type:Back}}', { expected: 'café au lait', ignoresAccents: false }],
    ['{{type:nc:Back}}', { expected: 'café au lait', ignoresAccents: true }],
    ['{{type:cloze:Text}}', { expected: 'a, c', ignoresAccents: false }],
  ])('%s expects %j', async (tag, typeIn) => {
    const modelName = uniqueName('Typed');
    const cardTemplates = [
      { Name: 'Card', Front: `{{cloze:Text}} ${tag}`, Back: '{{cloze:Text}}' },
    ];
    await t.anki.do('createModel', {
      modelName,
      inOrderFields: ['Text', 'Back'],
      cardTemplates,
      isCloze: true,
    });
    const Text = '{{c1::<b>a</b>::hint}} {{c2::b}} {{c1::c}}';
    await t.anki.add('Deck', { Text, Back: 'café<br>au&nbsp;lait [sound:a.mp3]' }, modelName);

    expect((await forView('viewCard')).card.typeIn).toEqual(typeIn);
  });

  it('viewMedia gives only files of the media folder, up to 10 MB', async () => {
    const folder = await t.anki.do('getMediaDirPath');
    writeFileSync(join(folder, 'huge.bin'), Buffer.alloc(10 * 2 ** 20 + 1));

    expect((await t.client.fails('viewMedia', { filename: '../collection.anki2' })).code).toBe(
      'invalidInput',
    );
    expect((await t.client.fails('viewMedia', { filename: 'gone.png' })).code).toBe('notFound');
    expect((await t.client.fails('viewMedia', { filename: 'huge.bin' })).error).toContain('10 MB');
  });
});

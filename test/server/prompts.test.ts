import { TestAnki } from '../support/anki';
import { connectOverHttp, ERAS, type TestClient } from '../support/client';
import { deadAddress } from '../support/proxy';

let anki: TestAnki;
beforeAll(async () => {
  anki = await TestAnki.start({ key: 'the-secret' });
  await anki.add('Languages::Spanish', 'a', 'Basic', ['verbs']);
  await anki.add('Spa days', 'b');
});

describe.each(ERAS)('in the %s protocol', (era) => {
  let client: TestClient;
  beforeAll(async () => {
    client = await connectOverHttp(
      { ANKI_CONNECT_URL: anki.url, ANKI_CONNECT_API_KEY: 'the-secret' },
      era,
    );
  });
  const promptText = async (name: string, args?: Record<string, string>) =>
    ((await client.mcp.getPrompt({ name, arguments: args })).messages[0]!.content as any).text;
  const read = async (uri: string) =>
    ((await client.mcp.readResource({ uri })).contents[0] as any).text;

  it('prompts and instructions name only tools and arguments that exist', async () => {
    const { prompts } = await client.mcp.listPrompts();
    const listing = JSON.stringify(await client.mcp.listTools());
    const texts = [
      client.mcp.getInstructions(),
      ...(await Promise.all(prompts.map(({ name }) => promptText(name)))),
    ];

    expect(prompts.map(({ name }) => name).sort()).toEqual([
      'anki_review',
      'cover_lecture',
      'fix_leeches',
      'make_cards',
      'prepare_for_exam',
      'tidy_deck',
      'twenty_rules',
    ]);
    for (const text of texts) {
      const names: string[] = text.match(/\b[a-z]+(_[a-z]+|[A-Z][a-z]+)+\b/g);
      expect(names.filter((name) => !listing.includes(`"${name}"`))).toEqual([]);
    }
  });

  it("a prompt carries the user's choices", async () => {
    expect(await promptText('make_cards', { deck: 'Spanish', tag: '', material: 'ser' })).toMatch(
      /\n\ndeck: Spanish\nmaterial: ser$/,
    );
  });

  it('resources give the guides, and tell no secret', async () => {
    const { resources } = await client.mcp.listResources();

    expect(await read('anki://guide/cloze')).toBe(
      (await client.call('ankiStatus', { help: 'cloze' })).guide,
    );
    expect(JSON.parse(await read('system://info'))).toMatchObject({
      name: 'anki-mcp',
      readOnly: 'off',
    });
    expect(resources).toHaveLength(5);
    for (const { uri } of resources) expect(await read(uri)).not.toContain('the-secret');
    await expect(read('anki://guide/nope')).rejects.toThrow('anki://guide/nope');
  });

  it.each([
    ['deck', 'SPA', ['Spa days', 'Languages::Spanish']],
    ['noteType', 'clo', ['Cloze']],
    ['tag', '', ['verbs']],
    ['material', '', []],
  ])('completes %s from %j', async (name, value, values) => {
    const { completion } = await client.mcp.complete({
      ref: { type: 'ref/prompt', name: 'make_cards' },
      argument: { name, value },
    });

    expect(completion.values).toEqual(values);
  });

  it('the server has an icon', () => {
    expect(client.mcp.getServerVersion()!.icons).toMatchObject([
      { src: expect.stringMatching(/^data:image/) },
    ]);
  });
});

it('completes guide topics, and no names, while Anki is closed', async () => {
  const { mcp } = await connectOverHttp({ ANKI_CONNECT_URL: await deadAddress() });
  const complete = async (name: string) =>
    (
      await mcp.complete({
        ref: { type: 'ref/resource', uri: 'anki://guide/{topic}' },
        argument: { name, value: 'se' },
      })
    ).completion.values;

  expect([await complete('topic'), await complete('deck')]).toEqual([['search'], []]);
});

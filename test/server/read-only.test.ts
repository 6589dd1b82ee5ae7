import { DECLARATIONS } from '@/mcp/catalog';
import { dateAfter } from '../../scripts/support/dates';
import { TestAnki } from '../support/anki';
import { connect, type TestClient } from '../support/client';
import { pptx, saved } from '../support/documents';
import { png } from '../support/files';

// What the contract allows, written out apart from the tools' own declarations.
const READS =
  `get_due_cards get_cards present_card findNotes notesInfo findCards areSuspended listDecks getTags
  getMediaFilesNames retrieveMediaFile modelNames modelFieldNames modelStyling modelTemplates
  deckStats collection_stats review_stats studyReport ankiStatus findDuplicates deckOptions listChanges
  readDocument matchNotes knownWords auditNotes planExam reviewInChat viewCard viewMedia viewCharts`.split(
    /\s+/,
  );
const WINDOW_READS = ['guiCurrentCard', 'guiSelectedNotes'];
const STUDY =
  `rate_card suspend unsuspend sync guiBrowse guiSelectCard guiDeckOverview guiDeckBrowser
  guiShowQuestion guiShowAnswer guiDeckReview guiAnswerCard`.split(/\s+/);

// Tools that take one of several arguments list none as required.
const NEEDED: Record<string, string[]> = {
  suspend: ['cards'],
  unsuspend: ['cards'],
  areSuspended: ['cards'],
  readDocument: ['path'],
  matchNotes: ['path'],
  knownWords: ['path', 'field', 'language'],
};

const NAMES = DECLARATIONS.map(({ name }) => name);
const everything = { ANKI_MCP_ENABLE: '*' };

describe.each([true, false])('classic: %s', (classic) => {
  let anki: TestAnki;
  let values: Record<string, unknown>;
  let tools: any[];

  beforeAll(async () => {
    anki = await TestAnki.start({ classic });
    await anki.store('a.png', png());
    const [{ noteId, cardId }, other] = (await anki.addAll(
      'Deck',
      ['<img src="a.png">', 'b'],
      'Basic',
      ['tag'],
    )) as any;
    await anki.do('setDueDate', { cards: [other.cardId], days: '0' });
    values = {
      ...{ card_id: cardId, cards: [cardId], notes: [noteId], rating: 3, query: 'deck:*' },
      ...{ deck: 'Deck', modelName: 'Basic', filename: 'a.png', start_date: '2020-01-01' },
      ...{ path: saved('a.pptx', pptx([{ title: 'b' }])), field: 'Front', language: 'en' },
      date: dateAfter(9),
    };
    ({ tools } = await (
      await connect({ ANKI_CONNECT_URL: anki.url, ...everything })
    ).mcp.listTools());
  });

  function call(client: TestClient, name: string) {
    const { required = NEEDED[name] ?? [] } =
      tools.find((tool) => tool.name === name)?.inputSchema ?? {};
    return client.raw(name, Object.fromEntries(required.map((key) => [key, values[key]])));
  }

  it.each([
    ['strict', [...READS, ...WINDOW_READS]],
    ['true', [...READS, ...WINDOW_READS, ...STUDY]],
  ])('READ_ONLY=%s lists what it allows, and blocks the rest', async (READ_ONLY, allowed) => {
    const client = await connect({ ANKI_CONNECT_URL: anki.url, READ_ONLY, ...everything });
    const before = await anki.snapshot();

    expect((await client.toolNames()).sort()).toEqual(allowed.toSorted());
    for (const name of NAMES.filter((name) => !allowed.includes(name))) {
      expect([name, (await call(client, name)).data]).toMatchObject([
        name,
        { code: 'readOnly', error: expect.stringContaining('read-only mode') },
      ]);
    }
    expect(await anki.snapshot()).toEqual(before);
  });

  it.each(['strict', 'false'])(
    'with READ_ONLY=%s, every read works and changes nothing',
    async (READ_ONLY) => {
      const client = await connect({ ANKI_CONNECT_URL: anki.url, READ_ONLY, ...everything });
      const before = await anki.snapshot();

      for (const name of READS)
        expect([name, (await call(client, name)).data.error]).toEqual([name, undefined]);

      expect(await anki.snapshot()).toEqual(before);
      expect(
        tools
          .filter(({ annotations }) => annotations.readOnlyHint)
          .map(({ name }) => name)
          .sort(),
      ).toEqual([...READS, ...WINDOW_READS].sort());
    },
  );

  it('READ_ONLY=true lets the user study', async () => {
    const client = await connect({ ANKI_CONNECT_URL: anki.url, READ_ONLY: 'true' });

    await call(client, 'suspend');
    expect(await anki.cardIds('is:suspended')).toEqual(values.cards);
    await call(client, 'unsuspend');
    await call(client, 'rate_card');

    expect(await anki.ratings(values.card_id as number)).toEqual([3]);
    expect((await call(client, 'sync')).data.error).toContain('not signed in');
  });
});

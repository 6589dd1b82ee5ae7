// The official client stands in for Claude Code and Codex, in cases that test/clients does not reach.
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { fullDescription } from '../api/description';
import { FakeAddon } from '../api/fake-addon';
import { TestAnki } from '../support/anki';
import { ERAS, startServer } from '../support/client';
import { atEnd, png, wav } from '../support/files';

/** Long enough for a person to read the question. */
const READING_MS = 1000;

let anki: TestAnki;
let url: string;
beforeAll(async () => {
  anki = await TestAnki.start({ classic: true });
  ({ url } = await startServer({ ANKI_CONNECT_URL: anki.url, ANKI_MCP_ENABLE: 'deleteDeck' }));
});
afterEach(() => anki.empty());

describe.each(ERAS)('in the %s protocol', (era) => {
  async function connectAs(name, answer = async () => 'cancel', server = url) {
    const mode = era === '2026' ? { pin: '2026-07-28' } : 'legacy';
    const client = new Client(
      { name, version: '1' },
      { capabilities: { elicitation: { form: {}, url: {} } }, versionNegotiation: { mode } },
    );
    client.setRequestHandler('elicitation/create', async () => ({ action: await answer() }));
    await client.connect(new StreamableHTTPClientTransport(new URL(server)));
    atEnd(() => client.close());
    // With the list, the client checks each result against its tool's output schema.
    await client.listTools();
    return (tool, args): Promise<any> => client.callTool({ name: tool, arguments: args });
  }

  describe('a client that cancels every question by itself', () => {
    it('can confirm a deletion', async () => {
      await anki.add('Spanish', 'hola');
      const call = await connectAs('another-client');

      const { structuredContent } = await call('deleteDeck', {
        deck: 'Spanish',
        confirmDeletion: true,
      });

      expect(structuredContent.warnings).toContainEqual(expect.stringContaining('was not asked'));
      expect(await anki.noteIds()).toEqual([]);
    });

    it('spares a note that was edited since, although the question starts the call over', async () => {
      const [{ noteId: id }] = await anki.addAll('Spanish', ['hola', 'adios']);
      const call = await connectAs('claude-code');
      await call('findNotes', { query: 'deck:*' });
      await anki.do('updateNoteFields', { note: { id, fields: { Back: 'my mnemonic' } } });

      const result = await call('deleteNotes', { query: 'deck:*', confirmDeletion: true });

      expect(await anki.noteIds()).toEqual([id]);
      expect(result.structuredContent.conflicts[0].reason).toContain('my mnemonic');
    });
  });

  it.each([
    ['a person who says no', 'decline', READING_MS, 'did not agree'],
    ['a person who closes the dialog', 'cancel', READING_MS, 'did not agree'],
    ['a client that is set to refuse, as Codex can be,', 'decline', 0, 'said no at once'],
  ])('%s stops a confirmed deletion', async (_, action, delay, reason) => {
    await anki.add('Spanish', 'hola');
    const call = await connectAs('claude-code', () => sleep(delay, action));

    const result = await call('deleteNotes', { query: 'hola', confirmDeletion: true });

    expect(result.structuredContent).toMatchObject({
      code: 'confirmationRequired',
      error: expect.stringContaining(reason),
    });
    expect(await anki.noteIds()).toHaveLength(1);
  });

  describe('Codex, which reads only structuredContent if there is any,', () => {
    it('gets a sound without it', async () => {
      await anki.store('a.wav', wav());
      const call = await connectAs('codex-mcp-client');

      const { content, structuredContent } = await call('retrieveMediaFile', { filename: 'a.wav' });

      expect(structuredContent).toBeUndefined();
      expect(content.map((block) => block.type)).toEqual(['text', 'audio']);
      expect(JSON.parse(content[0].text).success).toBe(true);
    });

    it('gets a picture from the api toolset without it', async () => {
      const addon = await FakeAddon.start(0, fullDescription());
      addon.answer = () => ({ result: { filename: 'a.png', data: png().toString('base64') } });
      const server = await startServer({
        ANKI_MCP_TOOLSETS: 'api',
        ANKI_CONNECT_URL: addon.url,
        ANKI_CONNECT_API_KEY: 'secret',
      });
      const call = await connectAs('codex-mcp-client', undefined, server.url);

      const { content, structuredContent } = await call('media_get', { filename: 'a.png' });

      expect([content[1].type, structuredContent]).toEqual(['image', undefined]);
    });
  });
});

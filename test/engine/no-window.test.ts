import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { TestAnki } from '../support/anki';
import { connect } from '../support/client';
import { scratchCollection } from '../support/files';
import { deadAddress } from '../support/proxy';

const noWindow = { code: 'unsupported', error: expect.stringContaining("desktop Anki's window") };

it('window tools are not listed for a collection file, and say why', async () => {
  const client = await connect({ ANKI_COLLECTION: scratchCollection() });

  expect((await client.toolNames()).filter((name) => name.startsWith('gui'))).toEqual([]);
  expect(await client.fails('guiDeckBrowser')).toMatchObject(noWindow);
});

it('an address with no window behind it says so before it looks for a card', async () => {
  const client = await connect({ ANKI_CONNECT_URL: (await TestAnki.start()).url });

  expect(await client.fails('guiSelectCard', { card: 123 })).toMatchObject(noWindow);
});

it('window tools are listed while Anki is closed, and cost few tokens', async () => {
  const variables = { ANKI_MCP_TOOLSETS: 'gui', ANKI_MCP_ENABLE: 'gui*' };
  const client = await connect({ ANKI_CONNECT_URL: await deadAddress(), ...variables });

  const { tools } = await client.mcp.listTools();
  const seen = tools.map(({ name, description, inputSchema }) => ({
    name,
    description,
    inputSchema,
  }));

  expect(seen).toHaveLength(13);
  expect(encode(JSON.stringify(seen)).length).toBeLessThan(750);
});

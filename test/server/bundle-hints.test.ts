import { existsSync } from 'node:fs';
import manifest from '../../manifest.json';
import { TestAnki } from '../support/anki';
import { connect } from '../support/client';
import { scratchCollection } from '../support/files';
import { deadAddress } from '../support/proxy';

const inBundle = (variables: object) =>
  connect({ ...manifest.server.mcp_config.env, ...variables });

describe('somebody with only the Claude Desktop bundle', () => {
  it('is given the add-on as a file, and the Anki that it needs', async () => {
    const anki = await TestAnki.start({ classic: true });
    const client = await inBundle({ ANKI_CONNECT_URL: anki.url });

    const { hint } = await client.fails('renameDeck', { deck: 'Default', newName: 'Other' });

    expect(existsSync(/open (.*\.ankiaddon)/.exec(hint)![1]!)).toBe(true);
    expect(hint).toContain('Anki 25.07');
    expect(hint).not.toContain('install-addon');
  });

  it('is sent to settings that the bundle has, and to no command', async () => {
    const variables = { ANKI_CONNECT_URL: await deadAddress(), ANKI_MCP_TOOLSETS: 'decks' };
    const limited = await inBundle({ ...variables, READ_ONLY: 'true' });
    const headless = await inBundle({ ANKI_COLLECTION: scratchCollection() });
    const { collection, enable, read_only, toolsets } = manifest.user_config;

    for (const [client, tool, { title }] of [
      [limited, 'listDecks', collection],
      [limited, 'deleteDeck', enable],
      [limited, 'createDeck', read_only],
      [limited, 'getTags', toolsets],
      [headless, 'sync', collection],
      [headless, 'guiBrowse', collection],
    ] as const) {
      const { hint } = await client.fails(tool);
      expect([tool, hint]).toEqual([tool, expect.stringContaining(`"${title}"`)]);
      expect(hint).not.toMatch(/--\w|"anki-mcp |[A-Z]_[A-Z]/);
    }
  });
});

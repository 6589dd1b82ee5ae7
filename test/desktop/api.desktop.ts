import { connect } from '../support/client';
import { Desktop } from './desktop';

it('raw commands run in the background of desktop Anki, as one undo step', async () => {
  const desktop = await Desktop.start();
  const { anki } = desktop;
  const client = await connect({ ANKI_CONNECT_URL: anki.url, ANKI_MCP_TOOLSETS: 'api' });
  const notes = ['a', 'b', 'a'].map((Front) => ({
    noteType: { name: 'Basic' },
    deck: { name: 'Raw' },
    fields: { Front },
  }));
  const commands = [
    { method: 'decks.create', params: { name: 'Raw' } },
    { method: 'notes.createMany', params: { notes } },
  ];

  await client.call('api_execute', { commands });

  expect(await anki.noteIds('deck:Raw')).toHaveLength(2);
  expect((await desktop.menu()).undo).toBe('Undo Api Execute (anki-mcp)');
  await desktop.pressUndo();
  expect([await anki.noteIds(), await anki.deckNames()]).toEqual([[], ['Default']]);
});

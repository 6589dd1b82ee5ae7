import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from '../support/client';
import { scratchCollection, scratchFolder } from '../support/files';

it('installs on first use, with progress, when two servers start at once', async () => {
  const ANKI_MCP_HOME = scratchFolder();
  const start = () => connect({ ANKI_MCP_HOME, ANKI_COLLECTION: scratchCollection() });
  const clients = await Promise.all([start(), start()]);
  expect(readdirSync(ANKI_MCP_HOME)).toEqual([]);
  const messages = new Set<string>();

  const onprogress = ({ message }) => messages.add(message);
  const options = { onprogress, resetTimeoutOnProgress: true };
  const results = await Promise.all(clients.map((client) => client.call('listDecks', {}, options)));

  expect(results).toMatchObject([{ total: 1 }, { total: 1 }]);
  expect([...messages]).toEqual([expect.stringContaining('Installing')]);
  expect(readdirSync(join(ANKI_MCP_HOME, 'python'))).toHaveLength(1);
});

it('says what to install when there is no Python', async () => {
  const ANKI_MCP_HOME = scratchFolder();
  const client = await connect({
    ANKI_MCP_HOME,
    ANKI_COLLECTION: scratchCollection(),
    PATH: scratchFolder(),
  });

  expect(await client.fails('listDecks')).toMatchObject({
    error: expect.stringContaining('Python 3.10'),
    hint: expect.stringContaining('python.org'),
  });
  expect(readdirSync(join(ANKI_MCP_HOME, 'python'))).toEqual([]);
});

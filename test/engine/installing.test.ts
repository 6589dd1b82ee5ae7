import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from '../support/client';
import { scratchCollection, scratchFolder } from '../support/files';

it('installs on first use, with progress, when two servers start at once', async () => {
  const ANKI_MCP_HOME = scratchFolder();
  const start = () => connect({ ANKI_MCP_HOME, ANKI_COLLECTION: scratchCollection() });
  const clients = await Promise.all([start(), start()]);
  expect(readdirSync(ANKI_MCP_HOME)).toEqual([]);
  const messages: string[][] = [[], []];

  const results = await Promise.all(
    clients.map((client, index) => {
      const onprogress = ({ message }) => messages[index]!.push(message);
      return client.call('listDecks', {}, { onprogress, resetTimeoutOnProgress: true });
    }),
  );

  expect(results).toMatchObject([{ total: 1 }, { total: 1 }]);
  for (const [first, ...later] of messages) {
    expect(first).toContain("Installing Anki's library");
    expect(later.filter((message) => !/^(Setting|Downloading).*\(\d+ s\)$/.test(message))).toEqual(
      [],
    );
  }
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

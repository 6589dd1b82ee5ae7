import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { loadConfig } from '@/config/config';

it('defaults to desktop Anki, on loopback, with our add-on first', () => {
  expect(loadConfig({}, {})).toMatchObject({
    host: '127.0.0.1',
    port: 3000,
    backend: 'desktop',
    readOnly: 'off',
    desktopUrls: ['http://127.0.0.1:8767', 'http://127.0.0.1:8765'],
  });
});

it('lets a flag win over its variable, unless it is blank or a placeholder', () => {
  const variables = {
    PORT: '1',
    HOST: '::1',
    READ_ONLY: 'strict',
    ANKI_CONNECT_API_KEY: '${user_config.key}',
  };

  const config = loadConfig(
    { port: '2', host: ' ', readOnly: '${user_config.read_only}' },
    variables,
  );

  expect(config).toMatchObject({ port: 2, host: '::1', readOnly: 'strict', apiKey: undefined });
});

it.each([
  ['true', 'on'],
  ['1', 'on'],
  ['TRUE', 'on'],
  ['false', 'off'],
  ['0', 'off'],
  ['', 'off'],
])('reads READ_ONLY=%s as %s', (READ_ONLY, mode) => {
  expect(loadConfig({}, { READ_ONLY }).readOnly).toBe(mode);
});

it.each([
  [{ collection: '~/a.anki2' }, 'embedded', join(homedir(), 'a.anki2'), false],
  [{ backend: 'embedded' }, 'embedded', resolve('/data/collection/collection.anki2'), false],
  [{ backend: 'auto' }, 'auto', resolve('/data/sample/collection.anki2'), true],
  [{ backend: 'auto', collection: '/a.anki2' }, 'auto', resolve('/a.anki2'), false],
])('%j runs the engine on the right file', (flags, backend, file, isSample) => {
  expect(loadConfig({ ...flags, home: '/data' }, {})).toMatchObject({
    backend,
    engineCollection: { file, isSample },
  });
});

it.each([
  [undefined, undefined],
  ['https://Relay.example/', 'wss://relay.example'],
  ['ws://localhost:3000', 'ws://localhost:3000'],
])('reads the relay %s as %s', (TUNNEL_SERVER_URL, relay) => {
  expect(loadConfig({}, { TUNNEL_SERVER_URL }).tunnel).toBe(relay);
});

it.each([
  ['PORT', '70000'],
  ['READ_ONLY', 'maybe'],
  ['ANKI_CONNECT_URL', 'localhost:8765'],
  ['ANKI_CONNECT_URL', 'http://me:hunter2@127.0.0.1'],
  ['ANKI_CONNECT_TIMEOUT', '-1'],
  ['ANKI_MCP_TOOLSETS', 'study,nope'],
  ['ANKI_MCP_BACKEND', 'cloud'],
  ['LOG_LEVEL', 'loud'],
  ['TUNNEL_SERVER_URL', 'ws://relay.example'],
  ['TUNNEL_SERVER_URL', 'wss://me:hunter2@relay.example'],
  ['ANKI_MCP_PUBLIC_URL', 'http://127.0.0.1.example'],
  ['ANKI_MCP_PUBLIC_URL', 'https://anki.example/mcp'],
  ['ANKI_MCP_PASSPHRASE', 'hunter2'],
  ['ANKI_MCP_AUTH_TOKEN', 'hunter2 too'],
])('names %s when it is %s, without repeating the value', (variable, value) => {
  expect(() => loadConfig({}, { [variable]: value })).toThrow(
    new RegExp(`^Bad value for ${variable}: (?!.*hunter2).+$`),
  );
});

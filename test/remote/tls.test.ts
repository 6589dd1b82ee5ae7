import { TestAnki } from '../support/anki';
import { ERAS } from '../support/client';
import { scratchFolder, scratchHome } from '../support/files';
import { launch, run, until } from '../support/program';
import { approveDevice, FormBrowser, type Login } from './support/browser';
import { ChatApp, note } from './support/chat-app';
import { addAccount, launchRelay } from './support/programs';
import { fetchTrusting, makeCertificate, startTlsProxy } from './support/tls';

const certificate = makeCertificate();
/** The computer with Anki. It is signed in, and trusts the proxy's certificate. */
const computer = { ANKI_MCP_HOME: scratchHome(), NODE_EXTRA_CA_CERTS: certificate.file };

let anki: TestAnki;
let proxy: Awaited<ReturnType<typeof startTlsProxy>>;
let relayUrl: string;
let ana: Login;
beforeAll(async () => {
  // For the browser and the chat app. The programs under test use Node's own.
  globalThis.fetch = fetchTrusting(certificate);
  proxy = await startTlsProxy(certificate);
  relayUrl = proxy.url.replace('https', 'wss');
  const variables = { ANKI_MCP_HOME: scratchFolder(), ANKI_MCP_PUBLIC_URL: proxy.url };
  let relay;
  [anki, relay] = await Promise.all([TestAnki.start({ classic: true }), launchRelay(variables)]);
  proxy.target = relay.url;
  ana = await addAccount('ana', variables);

  const login = launch(['--login', relayUrl], computer);
  await approveDevice(new FormBrowser(), await login.printed(/open (\S+)/), ana);
  expect((await login.ended).stdout).toContain(`Signed in at ${relayUrl} as ana.`);
});
beforeEach(() => {
  proxy.present(certificate);
  proxy.paths.length = 0;
});

const launchTunnel = () => launch(['--tunnel', relayUrl, '-a', anki.url], computer);

it('a chat app adds a note through a relay behind TLS', async () => {
  const tunnel = launchTunnel();
  const address = await tunnel.printed(/connector:\s+(\S+)/);
  const app = await ChatApp.allowed(address, ana);

  for (const era of ERAS) await (await app.connect(era)).call('addNote', note(era));

  expect(new URL(address).origin).toBe(proxy.url);
  const notes = await Promise.all((await anki.noteIds()).map((id) => anki.note(id)));
  expect(notes.map(({ fields }) => fields.Front)).toEqual(ERAS);
  tunnel.child.kill();
  await tunnel.ended;
});

it('a sign-in refuses a trusted certificate that is for another name', async () => {
  const other = makeCertificate('DNS:other.example');
  proxy.present(other);

  const { code, stderr } = await run(['--login', relayUrl], { NODE_EXTRA_CA_CERTS: other.file });

  expect(stderr).toMatch(
    /TLS certificate is not trusted \(.*does not match.*\). Check the address/,
  );
  expect([code, proxy.paths]).toEqual([1, []]);
});

it('a tunnel sends nothing to an untrusted certificate, and comes up once that is mended', async () => {
  proxy.present(makeCertificate());
  const tunnel = launchTunnel();

  await until(() => tunnel.output.stderr.includes('Next try'));

  expect(tunnel.output.stderr).toMatch(
    /not trusted \(self-signed certificate.*NODE_EXTRA_CA_CERTS/,
  );
  expect(proxy.paths).toEqual([]);
  proxy.present(certificate);
  await tunnel.printed(/The tunnel is up/);
});

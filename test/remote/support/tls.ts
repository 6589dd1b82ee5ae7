import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type IncomingMessage, request } from 'node:http';
import { createServer, request as secureRequest } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { scratchFolder } from '../../support/files';
import { listen } from '../../support/proxy';

/** A new self-signed certificate. `file` is for NODE_EXTRA_CA_CERTS. */
export function makeCertificate(subject = 'IP:127.0.0.1') {
  const folder = scratchFolder();
  const [key, file] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
  const command = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=${subject}`;
  execFileSync('openssl', [...command.split(' '), '-keyout', key, '-out', file], { stdio: 'pipe' });
  return { file, key: readFileSync(key), cert: readFileSync(file) };
}

export type Certificate = ReturnType<typeof makeCertificate>;

/** Ends TLS in front of a relay, and does no more than docs/remote.md asks of a proxy. */
export async function startTlsProxy(certificate: Certificate) {
  const proxy = {
    url: '',
    target: '',
    /** The path of each request that came through a finished handshake. */
    paths: [] as string[],
    present: (other: Certificate) => server.setSecureContext(other),
  };
  const headersOf = ({ headers, socket }: IncomingMessage) => ({
    ...headers,
    'x-forwarded-for': socket.remoteAddress,
  });

  const server = createServer(certificate, (near, reply) => {
    proxy.paths.push(near.url!);
    const far = request(proxy.target + near.url, { method: near.method, headers: headersOf(near) });
    far.on('response', (answer) => {
      reply.writeHead(answer.statusCode!, answer.headers).flushHeaders();
      pipeline(answer, reply).catch(() => {});
    });
    near.pipe(far).on('error', () => reply.destroy());
  });
  server.on('upgrade', (near, socket) => {
    proxy.paths.push(near.url!);
    const far = connect(Number(new URL(proxy.target).port), '127.0.0.1');
    const lines = Object.entries(headersOf(near)).map(([name, value]) => `${name}: ${value}\r\n`);
    far.write(`GET ${near.url} HTTP/1.1\r\n${lines.join('')}\r\n`);
    pipeline(socket, far, socket).catch(() => {});
  });
  proxy.url = (await listen(server as any)).replace('http', 'https');
  return proxy;
}

/** A `fetch` that takes https alone, and trusts only this certificate. Node's own cannot be given one once it runs. */
export function fetchTrusting({ cert }: Certificate): typeof fetch {
  return async (input, init) => {
    const given = new Request(input, init);
    const { url, method, signal } = given;
    const body = Buffer.from(await given.arrayBuffer());
    const options = {
      method,
      signal,
      headers: Object.fromEntries(given.headers),
      ca: cert,
      agent: false,
    };
    const [answer] = await once(secureRequest(url, options).end(body), 'response');
    const headers = Object.entries<string[]>(answer.headersDistinct).flatMap(([name, values]) =>
      values.map((value): [string, string] => [name, value]),
    );
    return new Response(Readable.toWeb(answer) as any, { status: answer.statusCode, headers });
  };
}

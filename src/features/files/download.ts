import { lookup } from 'node:dns';
import { once } from 'node:events';
import { get as httpGet, type IncomingMessage } from 'node:http';
import { get as httpsGet } from 'node:https';
import { isIP, type LookupFunction } from 'node:net';
import { advice } from '@/core/advice';
import { isPublicAddress } from '@/core/addresses';
import { Failure, invalid, messageOf } from '@/core/failure';
import { currentJob } from '@/core/job';
import { VERSION } from '@/core/package';
import { readUpTo } from '@/core/streams';
import { tooLarge } from '@/core/size-limit';

const MAX_REDIRECTS = 5;
const TIMEOUT_MS = 120_000;

interface Rules {
  /** Hosts, with or without a port, that may be private. */
  allowedHosts: readonly string[];
  maxBytes: number;
}

/** Fetches a URL that a model gave. Private addresses are refused, to protect the user's network. */
export async function download(address: string, rules: Rules): Promise<Buffer> {
  const cancelled = currentJob().signal;
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  const signal = cancelled ? AbortSignal.any([cancelled, timeout]) : timeout;
  try {
    let url = new URL(address);
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const response = await open(url, rules, signal);
      const { statusCode = 0, headers } = response;
      if (statusCode === 200) return await bodyOf(response, address, rules);
      response.destroy();
      if (statusCode < 300 || statusCode >= 400 || !headers.location) {
        throw new Failure(
          statusCode === 404 ? 'notFound' : 'invalidInput',
          `${address} answered with HTTP ${statusCode}.`,
        );
      }
      url = new URL(headers.location, url);
    }
    throw invalid(`${address} redirects more than ${MAX_REDIRECTS} times.`);
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw invalid(
      `${address} could not be fetched: ${timeout.aborted ? 'it took too long' : messageOf(error)}.`,
    );
  }
}

async function open(
  url: URL,
  { allowedHosts }: Rules,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  const get = { 'http:': httpGet, 'https:': httpsGet }[url.protocol];
  if (!get) throw invalid(`Only http and https addresses are fetched, not ${url.protocol}`);

  const host = url.hostname.replace(/^\[|\]$/g, '');
  const listed = allowedHosts.some((entry) =>
    [host, url.hostname, url.host].includes(entry.toLowerCase()),
  );
  // Node does not call `lookup` for an IP address, so that is checked here.
  if (!listed && isIP(host) && !isPublicAddress(host)) throw privateHost(host);

  const request = get(url, {
    signal,
    agent: false,
    lookup: listed ? undefined : publicLookup,
    headers: { 'user-agent': `anki-mcp/${VERSION}` },
  });
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  // Later errors are reported by the response stream.
  request.on('error', () => undefined);
  return response;
}

/** Checks the addresses that the connection really uses, since a second DNS lookup could give others. */
const publicLookup: LookupFunction = (host, options, done) => {
  lookup(host, options, (error, found, family) => {
    if (error) return done(error, found, family);
    const addresses = typeof found === 'string' ? [found] : found.map(({ address }) => address);
    done(addresses.every(isPublicAddress) ? null : privateHost(host), found, family);
  });
};

function privateHost(host: string): Failure {
  return invalid(
    `${host} is not a public address.`,
    advice(
      'The user can list it in MEDIA_ALLOWED_HOSTS.',
      'The user can save the file, and give its path.',
    ),
  );
}

async function bodyOf(
  response: IncomingMessage,
  address: string,
  { maxBytes }: Rules,
): Promise<Buffer> {
  if (Number(response.headers['content-length']) > maxBytes) {
    response.destroy();
    throw tooLarge(address, maxBytes);
  }
  const bytes = await readUpTo(response, maxBytes);
  if (!bytes) throw tooLarge(address, maxBytes);
  return bytes;
}

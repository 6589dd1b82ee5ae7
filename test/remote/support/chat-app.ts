import { createServer } from 'node:http';
import {
  type OAuthClientProvider,
  StreamableHTTPClientTransport,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import { type Era, TestClient } from '../../support/client';
import { until } from '../../support/program';
import { listen } from '../../support/proxy';
import { approveApp, type Browser, FormBrowser, type Login } from './browser';

const BACK = '<meta name="viewport" content="width=device-width"><h1>Back in the app</h1>';

/** A chat app: the official client, which finds its own way through OAuth. */
export class ChatApp implements OAuthClientProvider {
  clientMetadataUrl?: string;
  authorizationUrl = '';
  readonly kept: { client?: any; tokens?: any; verifier?: string; discovery?: any } = {};

  private constructor(
    readonly address: string,
    readonly redirectUrl: string,
    private readonly name: string,
  ) {}

  static async for(address: string, name = 'Study Chat') {
    const callback = createServer((_, reply) =>
      reply.setHeader('content-type', 'text/html').end(BACK),
    );
    return new ChatApp(address, `${await listen(callback)}/callback`, name);
  }

  static async allowed(address: string, login: Login, browser: Browser = new FormBrowser()) {
    return (await ChatApp.for(address)).signIn(login, browser);
  }

  /** Tries to connect, is turned away, and gives the page to which it would send its user. */
  async begin() {
    await expect(this.connect()).rejects.toThrow(UnauthorizedError);
    return this.authorizationUrl;
  }

  async signIn(login: Login, browser: Browser = new FormBrowser()) {
    await this.transport().finishAuth(await approveApp(browser, await this.begin(), login));
    return this;
  }

  connect(era?: Era) {
    return TestClient.over(this.transport(), era);
  }

  get token(): string {
    return this.kept.tokens.access_token;
  }

  get clientMetadata() {
    return {
      client_name: this.name,
      redirect_uris: [this.redirectUrl],
      token_endpoint_auth_method: 'none',
    };
  }

  clientInformation = () => this.kept.client;
  saveClientInformation = (client) => void (this.kept.client = client);
  tokens = () => this.kept.tokens;
  saveTokens = (tokens) => void (this.kept.tokens = tokens);
  codeVerifier = () => this.kept.verifier!;
  saveCodeVerifier = (verifier) => void (this.kept.verifier = verifier);
  discoveryState = () => this.kept.discovery;
  saveDiscoveryState = (state) => void (this.kept.discovery = state);
  redirectToAuthorization = (url: URL) => void (this.authorizationUrl = url.href);

  private transport() {
    return new StreamableHTTPClientTransport(new URL(this.address), { authProvider: this });
  }
}

export const note = (Front: string) => ({ deck: 'Default', model: 'Basic', fields: { Front } });

/** A request with no client in between, which needs no session. */
export function callTool(
  address: string,
  token?: string,
  name = 'listDecks',
  args = {},
  init = {},
) {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientInfo': { name: 'test', version: '1' },
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  const params = { name, arguments: args, _meta };
  return fetch(address, {
    method: 'POST',
    headers: {
      ...(token && { authorization: `Bearer ${token}` }),
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
      'mcp-protocol-version': '2026-07-28',
      'mcp-method': 'tools/call',
      'mcp-name': name,
    },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }),
    ...init,
  });
}

/** The tool's result in the answer to `callTool`. */
export const resultOf = async (answer: Promise<Response>) =>
  ((await (await answer).json()) as any).result.structuredContent;

/** A call that races the end of a link is rightly told that it may have run. */
export const noticedOffline = ({ address, token }: ChatApp) =>
  until(async () => {
    const result = await resultOf(callTool(address, token));
    return result.code === 'ankiUnreachable' && result;
  });

export async function postForm(url: string, form: Record<string, string>, headers = {}) {
  const response = await fetch(url, { method: 'POST', body: new URLSearchParams(form), headers });
  return { status: response.status, ...((await response.json().catch(() => ({}))) as any) };
}

import { readFileSync } from 'node:fs';
import {
  Client,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/client/validators/ajv';
import { atEnd } from './files';
import { launch, stdioTransport } from './launch';

export const ERAS = ['2025', '2026'] as const;
export type Era = (typeof ERAS)[number];

const ajv = new AjvJsonSchemaValidator();

/** The client's own, but it compiles only the schemas of tools that a test calls. */
const jsonSchemaValidator = {
  getValidator(schema) {
    let validate;
    return (input) => (validate ??= ajv.getValidator(schema))(input);
  },
};

/** Unlike the listed schemas, these refuse a result with a key that is missing or undeclared. */
const exactValidators = new Map(
  Object.entries(JSON.parse(readFileSync(process.env.TEST_OUTPUT_SCHEMAS!, 'utf8'))).map(
    ([name, schema]) => [name, jsonSchemaValidator.getValidator(schema)],
  ),
);

/** The official MCP client. Every result is held to the rules that all tools share. */
export class TestClient {
  private constructor(readonly mcp: Client) {}

  static async over(transport: Transport, era: Era = '2025') {
    const mode = era === '2026' ? { pin: '2026-07-28' } : 'legacy';
    const mcp = new Client(
      { name: 'test', version: '1' },
      { versionNegotiation: { mode }, jsonSchemaValidator },
    );
    await mcp.connect(transport);
    atEnd(() => mcp.close());
    // Once it has the list, the client checks results against the listed schemas.
    await mcp.listTools();
    return new TestClient(mcp);
  }

  static at(url: string, era?: Era) {
    return TestClient.over(new StreamableHTTPClientTransport(new URL(url)), era);
  }

  async toolNames() {
    return (await this.mcp.listTools()).tools.map(({ name }) => name);
  }

  async raw(name: string, args: object = {}, options = {}) {
    const result: any = await this.mcp.callTool({ name, arguments: { ...args } }, options);
    const [{ text }, ...media] = result.content;
    const data = JSON.parse(text);
    expect(result.structuredContent).toEqual(data);
    expect(text.length).toBeLessThanOrEqual(25_000);
    if (result.isError) {
      expect(data).toMatchObject({
        success: false,
        error: expect.any(String),
        code: expect.any(String),
      });
    } else {
      const mismatch = exactValidators.get(name)?.(data).errorMessage;
      if (mismatch) throw new Error(`${name} broke its output schema: ${mismatch}\n${text}`);
    }
    return { data, media, text, isError: Boolean(result.isError) };
  }

  async call(name: string, args?: object, options?: object): Promise<any> {
    const { data, text, isError } = await this.raw(name, args, options);
    if (isError) throw new Error(`${name} failed: ${text}`);
    // It differs from call to call, so comparisons of whole results pass over it.
    return Object.defineProperty(data, 'changeId', { enumerable: false });
  }

  async fails(
    name: string,
    args?: object,
  ): Promise<{ code: string; error: string; hint?: string }> {
    const { data, text, isError } = await this.raw(name, args);
    if (!isError) throw new Error(`${name} did not fail: ${text}`);
    return data;
  }
}

/** The built server on HTTP, set up by these variables alone. It has looked for Anki once. */
export async function startServer(variables: Record<string, string>) {
  const server = launch([], { PORT: '0', ...variables });
  const url = await server.printed(/serves MCP at (\S+)\/mcp\n/);
  await server.printed(/Connect a client/);
  return { url, close: () => (server.child.kill(), server.ended) };
}

/** A client of the built server over stdio, which is set up by these variables alone. */
export function connect(variables: Record<string, string>, era?: Era) {
  return TestClient.over(stdioTransport([], { LOG_LEVEL: 'error', ...variables }, 'inherit'), era);
}

export async function connectOverHttp(variables: Record<string, string>, era?: Era) {
  return TestClient.at((await startServer(variables)).url, era);
}

import {
  Client,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

export type CallTool = <T = unknown>(name: string, args?: object) => Promise<T>;

/** `pin` is a protocol revision of 2026 or later. */
async function connect(transport: Transport, pin?: string): Promise<Client> {
  const versionNegotiation = { mode: pin ? { pin } : ('legacy' as const) };
  const client = new Client({ name: 'script', version: '1' }, { versionNegotiation });
  await client.connect(transport);
  return client;
}

export async function overStdio(
  [command = '', ...args]: string[],
  variables: Record<string, string>,
  cwd?: string,
): Promise<{ client: Client; pid: number | null }> {
  const env = { ...(process.env as Record<string, string>), ...variables };
  const transport = new StdioClientTransport({ command, args, env, cwd, stderr: 'ignore' });
  return { client: await connect(transport), pid: transport.pid };
}

export function overHttp(url: string, { pin = '', token = '' } = {}): Promise<Client> {
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  return connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }), pin);
}

/** A call that fails throws. `onText` sees what a model would read. */
export function callerOf(client: Client, onText?: (text: string) => void): CallTool {
  return async <T>(name: string, args = {}) => {
    const result = await client.callTool({ name, arguments: args }, { timeout: 600_000 });
    const text = result.content.map((block) => (block.type === 'text' ? block.text : '')).join('');
    const data = result.structuredContent as { success?: boolean } | undefined;
    if (result.isError || data?.success === false)
      throw new Error(`${name} failed: ${text.slice(0, 500)}`);
    onText?.(text);
    return data as T;
  };
}

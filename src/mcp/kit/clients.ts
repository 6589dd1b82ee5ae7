import {
  CLIENT_INFO_META_KEY,
  type Implementation,
  type McpServer,
  type ServerContext,
  type Tool,
} from '@modelcontextprotocol/server';
import type { Client } from '@/core/job';

/** A 2026 client names itself in each request, and a 2025 client when it connects. */
export function clientNameOf({ server }: McpServer, { mcpReq }: ServerContext): string {
  const envelope = mcpReq.envelope as Record<string, Implementation | undefined> | undefined;
  return (envelope?.[CLIENT_INFO_META_KEY] ?? server.getClientVersion())?.name ?? '';
}

export function clientOf(mcp: McpServer, context: ServerContext, remote: boolean): Client {
  const name = clientNameOf(mcp, context);
  return remote ? { name, session: context.sessionId } : { name, pid: process.pid };
}

/** Codex gives its model `structuredContent` alone if there is any, so a result with media has none. */
export function hidesMediaBesideData(clientName = ''): boolean {
  return /codex/i.test(clientName);
}

/** An output schema promises `structuredContent` in every result. */
export function listedFor(clientName: string, tools: Tool[]): Tool[] {
  if (!hidesMediaBesideData(clientName)) return tools;
  return tools.map((tool) => ({ ...tool, outputSchema: undefined }));
}

import { type McpServer, ResourceNotFoundError } from '@modelcontextprotocol/server';
import { readView } from './kit/views';
import { RESOURCE_TEMPLATES, type TextResource } from './primitives/essential/resources';

/** mcp-nest's own handlers ignore a URI's scheme, and cannot report that a guide does not exist. */
export function serveResources({ server }: McpServer, texts: TextResource[]): void {
  server.setRequestHandler('resources/list', () => ({
    resources: texts.map(({ listing }) => listing),
  }));
  server.setRequestHandler('resources/templates/list', () => ({
    resourceTemplates: RESOURCE_TEMPLATES,
  }));
  server.setRequestHandler('resources/read', ({ params: { uri } }) => {
    const found = texts.find(({ listing }) => listing.uri === uri);
    if (found) return { contents: [{ uri, mimeType: found.listing.mimeType, text: found.text }] };
    return readView(uri) ?? Promise.reject(new ResourceNotFoundError(uri));
  });
}

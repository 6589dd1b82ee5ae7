import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ReadResourceResult, Tool } from '@modelcontextprotocol/server';
import { PACKAGE_ROOT } from '@/core/package';

/** The pages that a host with MCP Apps shows in the chat. Each is a folder of `src/views/`. */
export const VIEWS = ['review', 'charts'] as const;
export type View = (typeof VIEWS)[number];

const MIME_TYPE = 'text/html;profile=mcp-app';
export const VIEWS_EXTENSION = { 'io.modelcontextprotocol/ui': { mimeTypes: [MIME_TYPE] } };

/**
 * Some hosts drop a result's `_meta`. A view then sends this key, and gets its data as text. It is
 * in no listing, so a model that is shown the app-only tools cannot ask for an answer that way.
 */
export const VIEW_KEY = 'no-meta-4f7c';

const uriOf = (view: View): string => `ui://anki-mcp/${view}.html`;

export function viewMetaOf({ view, appOnly }: { view?: View; appOnly?: boolean }): Tool['_meta'] {
  if (appOnly) return { ui: { visibility: ['app'] } };
  // Some hosts know only the older, flat key.
  return view && { ui: { resourceUri: uriOf(view) }, 'ui/resourceUri': uriOf(view) };
}

/** Views are not among the listed resources, where a user could attach one to a chat. */
export function readView(uri: string): Promise<ReadResourceResult> | undefined {
  const view = VIEWS.find((name) => uriOf(name) === uri);
  if (!view) return undefined;
  return readFile(join(PACKAGE_ROOT, 'dist', 'views', `${view}.html`), 'utf8').then((text) => ({
    contents: [{ uri, mimeType: MIME_TYPE, text, _meta: { ui: { prefersBorder: true } } }],
  }));
}

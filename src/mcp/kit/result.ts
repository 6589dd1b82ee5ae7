import type { CallToolResult, ContentBlock, Tool } from '@modelcontextprotocol/server';
import type { MediaFile } from '@/anki/ports/media';
import { abbreviate } from '@/text/clip';
import type { Failure } from '@/core/failure';
import type { Client } from '@/core/job';
import { VIEW_KEY } from './views';
import { bounded } from './bounds';
import type { CommonOutput, ToolDeclaration } from './declaration';

const MAX_WARNINGS = 10;
const MAX_MESSAGE_LENGTH = 2000;

/** Codex shows its model only `structuredContent` if a result has it, so results with media leave it out. */
const ignoresMediaWithData = (clientName = ''): boolean => /codex/i.test(clientName);

/** A client that may get results without `structuredContent` must not be given output schemas. */
export function listedFor(clientName: string, tools: Tool[]): Tool[] {
  if (!ignoresMediaWithData(clientName)) return tools;
  return tools.map((tool) => ({ ...tool, outputSchema: undefined }));
}

export function toolResult(
  tool: ToolDeclaration,
  input: Record<string, unknown>,
  { attachments = [], forView, ...output }: CommonOutput,
  jobWarnings: string[],
  client?: Client,
): CallToolResult {
  const { blocks, leftOut } = mediaContent(attachments);
  const warnings = [...jobWarnings, ...leftOut].map((warning) => abbreviate(warning, 400));
  if (warnings.length > MAX_WARNINGS) {
    warnings.splice(MAX_WARNINGS, Infinity, `And ${warnings.length - MAX_WARNINGS} more.`);
  }
  const whole = {
    success: true,
    dryRun: input.dryRun === true || undefined,
    ...output,
    warnings: warnings.length > 0 ? warnings : undefined,
  };
  const data = bounded(whole, tool.lists ?? [], input);
  if (blocks.length > 0 && ignoresMediaWithData(client?.name)) {
    return { content: asResult(data, blocks).content };
  }
  if (!forView) return asResult(data, blocks);
  return input.key === VIEW_KEY
    ? asResult(data, [{ type: 'text', text: JSON.stringify(forView) }])
    : { ...asResult(data), _meta: { 'anki-mcp/view': forView } };
}

export function failureResult({ message, code, hint }: Failure, more?: object): CallToolResult {
  const failure = {
    success: false,
    error: abbreviate(message, MAX_MESSAGE_LENGTH),
    code,
    hint: hint && abbreviate(hint, MAX_MESSAGE_LENGTH),
    ...more,
  };
  return { ...asResult(bounded(failure, [])), isError: true };
}

/** Some hosts show the model the text, and others `structuredContent`, so both hold the whole result. */
function asResult(data: object, media: ContentBlock[] = []): CallToolResult {
  const text = JSON.stringify(data);
  return { content: [{ type: 'text', text }, ...media], structuredContent: JSON.parse(text) };
}

/** The files have been through `Pictures.fit`. */
function mediaContent(files: MediaFile[]): { blocks: ContentBlock[]; leftOut: string[] } {
  const blocks: ContentBlock[] = [];
  const leftOut: string[] = [];
  for (const { name, bytes, mimeType = '', ...file } of files) {
    const [type] = mimeType.split('/');
    if (!bytes) {
      leftOut.push(file.leftOut ?? `${name} is missing from the collection's media.`);
    } else if (type === 'image' || type === 'audio') {
      blocks.push({ type, data: bytes.toString('base64'), mimeType });
    } else {
      leftOut.push(`${name} is left out: a chat cannot show its type.`);
    }
  }
  return { blocks, leftOut };
}

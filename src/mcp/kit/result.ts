import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/server';
import type { MediaFile } from '@/collection/media/media-reader';
import { abbreviate } from '@/content/clip';
import type { Failure } from '@/core/failure';
import type { Client } from '@/core/job';
import { VIEW_KEY } from '../views';
import { bounded } from './bounds';
import { hidesMediaBesideData } from './clients';
import type { CommonOutput, ToolDeclaration } from './declaration';

/** Of base64, since that is what counts against a client's limit of 1 MB. */
const MAX_MEDIA_CHARACTERS = 750_000;
const MAX_WARNINGS = 10;
const MAX_MESSAGE_LENGTH = 2000;

/** A picture of any other type makes a model's API refuse the whole conversation. */
const VISIBLE_TYPES = new Set(['image/png', 'image/jpeg', 'image/gif', 'image/webp']);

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
  if (blocks.length > 0 && hidesMediaBesideData(client?.name)) {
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

/** Hosts differ in which of the two parts the model sees, so each is complete. */
function asResult(data: object, media: ContentBlock[] = []): CallToolResult {
  const text = JSON.stringify(data);
  return { content: [{ type: 'text', text }, ...media], structuredContent: JSON.parse(text) };
}

function mediaContent(files: MediaFile[]): { blocks: ContentBlock[]; leftOut: string[] } {
  const blocks: ContentBlock[] = [];
  const leftOut: string[] = [];
  let room = MAX_MEDIA_CHARACTERS;
  for (const { name, data, mimeType = '', tooLarge } of files) {
    const type = VISIBLE_TYPES.has(mimeType)
      ? 'image'
      : mimeType.startsWith('audio/')
        ? 'audio'
        : undefined;
    if (tooLarge || (type && data && data.length > room)) {
      leftOut.push(`${name} is left out: one result holds at most 750 kB of media.`);
    } else if (data === undefined) {
      leftOut.push(`${name} is missing from the collection's media.`);
    } else if (!type) {
      leftOut.push(`${name} is left out: a chat cannot show its type.`);
    } else {
      room -= data.length;
      blocks.push({ type, data, mimeType });
    }
  }
  return { blocks, leftOut };
}

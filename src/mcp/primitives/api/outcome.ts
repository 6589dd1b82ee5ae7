import { z } from 'zod';
import { v1Error } from '@/anki/client/errors';
import { abbreviate } from '@/text/clip';
import { kindOfType, mediaTypeOf } from '@/text/media-type';
import { isJsonObject } from '@/text/json-values';
import type { Failure } from '@/core/failure';
import { counted } from '@/core/numbers';
import { fits } from '../../kit/bounds';
import type { CommonOutput } from '../../kit/declaration';

/** Anki's error for bad parameters repeats them all. */
const MAX_MESSAGE_LENGTH = 500;
const RESERVED_KEYS = ['success', 'hint', 'warnings', 'attachments', 'forView', 'changeId'];

const batch = z.looseObject({ items: z.array(z.looseObject({})) });
const mediaFile = z.strictObject({ filename: z.string(), data: z.string() });

/** Anki's error as it came. A failure of our own takes the same form. */
export function failureKeys({ cause, code, message }: Failure): object {
  const { data: error } = v1Error.safeParse(cause);
  const data = error?.data ?? { type: code };
  return {
    type: data.type,
    message: abbreviate(error?.message ?? message, MAX_MESSAGE_LENGTH),
    data,
    rpcCode: error?.code,
  };
}

/** A tool's result is an object, so any other value comes as `result`. */
export async function outputOf(result: unknown): Promise<object> {
  const members =
    isJsonObject(result) && !RESERVED_KEYS.some((key) => key in result) ? result : { result };
  const items = itemsOf(result);
  const failed = items.filter(hasFailed).length;
  if (failed === 0) return (await asAttachment(result)) ?? withoutSkippingCursor(members);

  const summary = `Of ${counted(items.length, 'item')}: ${items.length - failed} succeeded, ${failed} with an error.`;
  const output = { summary, ...members, success: false };
  return fits(output) ? output : failuresFirst(output);
}

/** A page that is too long is cut, and its cursor would then skip the items that were cut. */
function withoutSkippingCursor(page: Record<string, unknown>): object {
  if (!('nextCursor' in page) || fits({ success: true, ...page })) return page;
  const hint = 'This page is too long to have a nextCursor. Search again with a smaller limit.';
  return { ...page, nextCursor: undefined, hint };
}

/** Puts failed items first, since a long list is cut at its end. Each item has its index. */
function failuresFirst<T>(result: T): T {
  const items = itemsOf(result)
    .toSorted((a, b) => Number(hasFailed(b)) - Number(hasFailed(a)))
    .map((item) => ({ ...item, result: failuresFirst(item.result) }));
  return items.length > 0 ? { ...result, items } : result;
}

const itemsOf = (result: unknown): Record<string, unknown>[] =>
  batch.safeParse(result).data?.items ?? [];

function hasFailed({ error, result }: Record<string, unknown>): boolean {
  return error !== undefined || itemsOf(result).some(hasFailed);
}

/** A model cannot read a picture or a sound from base64. */
async function asAttachment(
  result: unknown,
): Promise<(CommonOutput & { filename: string }) | undefined> {
  const { data: file } = mediaFile.safeParse(result);
  if (!file) return undefined;
  const { filename } = file;
  const bytes = Buffer.from(file.data, 'base64');
  const type = await mediaTypeOf(bytes);
  if (!kindOfType(type)) return undefined;
  return { filename, attachments: [{ name: filename, bytes, mimeType: type?.mime }] };
}

import ky from 'ky';
import { z } from 'zod';
import { ADDRESS_SETTING } from '@/core/advice';
import { type Failure, messageOf } from '@/core/failure';
import type { Origin } from '@/core/job';
import { sum } from '@/core/lists';
import { readUpTo } from '@/core/streams';
import { type Call, isV1 } from './actions';
import {
  failureFrom,
  failureFromV1,
  httpRefusal,
  LostReply,
  missingAction,
  ReplyTooLarge,
  Unreachable,
  v1Error,
  WrongKey,
} from './errors';

const MAX_REPLY_BYTES = 200 * 2 ** 20;
/** What a call with no limit of its own adds to the limit of a request that has one. */
const USUAL_REPLY_BYTES = 4 * 2 ** 20;

/**
 * AnkiConnect refreshes Anki's windows before a change and not after it. An open editor would write the old
 * text back at the next keystroke, and the reviewer would fail to rate its card. This empty change reloads both.
 */
const RELOAD_WINDOWS = { action: 'removeTags', params: { notes: [], tags: '' } };

export interface Address {
  url: string;
  key?: string;
}

export interface WireOptions {
  apiVersion: number;
  timeoutMs: number;
  /** The tool call that the request's writes belong to. Our add-on makes one undo step of it. */
  writer?: Origin;
}

/** Anki's answer to one call. */
export type Reply = { result: unknown } | Failure;

const classicReply = z.object({ result: z.unknown(), error: z.string().nullable() });
const v1Replies = z.array(
  z.object({
    jsonrpc: z.literal('2.0'),
    id: z.number().nullable(),
    result: z.unknown().optional(),
    error: v1Error.optional(),
  }),
);

/** Where AnkiConnect's `apiKey` has turned out to be "". It then refuses a request with no key. */
const wantsEmptyKey = new Set<string>();

/** Sends calls of one protocol as one HTTP request, and gives a reply for each. */
export function exchange(address: Address, calls: Call[], options: WireOptions): Promise<Reply[]> {
  const send = calls.some(({ action }) => isV1(action)) ? exchangeV1 : exchangeClassic;
  return send(address, calls, options);
}

/** Whether an AnkiConnect listens here. It sends no key, since anything might. */
export async function answersAt(url: string): Promise<boolean> {
  const reply = await post(url, { action: 'requestPermission', version: 6 }, 2000).catch(
    () => null,
  );
  return classicReply.safeParse(reply).success;
}

/** A blank setting means unset, so with none we try both no key and "". A refused request did nothing. */
async function exchangeClassic(
  address: Address,
  calls: Call[],
  options: WireOptions,
): Promise<Reply[]> {
  const { url } = address;
  if (address.key !== undefined) return sendMulti(address, calls, options);

  const send = (): Promise<Reply[]> =>
    sendMulti({ url, key: wantsEmptyKey.has(url) ? '' : undefined }, calls, options);
  const replies = await send();
  if (!replies.every((reply) => reply instanceof WrongKey)) return replies;
  if (!wantsEmptyKey.delete(url)) wantsEmptyKey.add(url);
  return send();
}

async function sendMulti(
  { url, key }: Address,
  calls: Call[],
  { apiVersion: version, timeoutMs, writer }: WireOptions,
): Promise<Reply[]> {
  const reload = calls.some(({ reloads }) => reloads) ? [RELOAD_WINDOWS] : [];
  const actions = [...calls, ...reload].map(({ action, params }) => ({
    action,
    version,
    key,
    params,
  }));
  const request = { action: 'multi', version, key, params: { actions } };
  const { data: whole } = classicReply.safeParse(
    await post(url, request, timeoutMs, { writer, maxBytes: replyLimitOf(calls) }),
  );
  const { data: parts } = z.array(classicReply).safeParse(whole?.result);

  return calls.map(({ action }, index) => {
    const reply = typeof whole?.error === 'string' ? whole : parts?.[index];
    if (!reply) throw notAnki(url, 'an answer of another shape');
    return reply.error === null ? reply : failureFrom(action, reply.error);
  });
}

function replyLimitOf(calls: Call[]): number {
  if (calls.every(({ maxReplyBytes }) => maxReplyBytes === undefined)) return MAX_REPLY_BYTES;
  const limits = calls.map(({ maxReplyBytes = USUAL_REPLY_BYTES }) => maxReplyBytes);
  return Math.min(sum(limits), MAX_REPLY_BYTES);
}

async function exchangeV1(
  { url, key }: Address,
  calls: Call[],
  { timeoutMs, writer }: WireOptions,
): Promise<Reply[]> {
  const request = calls.map(({ action, params }, id) => ({
    jsonrpc: '2.0',
    id,
    method: action,
    params,
  }));
  // An add-on without v1 ignores the path, and answers with a classic error.
  const { data: replies } = v1Replies.safeParse(
    await post(`${url}/api/v1`, request, timeoutMs, { key, writer }),
  );

  return calls.map(({ action }, index) => {
    const reply = replies?.find(({ id }) => id === index);
    if (!reply) return missingAction(action);
    const { result, error } = reply;
    return error ? failureFromV1(action, error) : { result };
  });
}

async function post(
  url: string,
  json: unknown,
  timeoutMs: number,
  {
    key,
    writer,
    maxBytes = MAX_REPLY_BYTES,
  }: { key?: string; writer?: Origin; maxBytes?: number } = {},
): Promise<unknown> {
  const signal = AbortSignal.timeout(timeoutMs);
  let status: number;
  let text: string;
  try {
    const response = await ky.post(url, {
      json,
      headers: {
        // AnkiConnect hangs up after every reply, so a kept connection would fail the next request.
        connection: 'close',
        authorization: key && `Bearer ${asHeaderText(key)}`,
        'anki-mcp-call': writer && `${writer.tool} ${writer.callId}`,
      },
      signal,
      timeout: false,
      retry: 0,
      redirect: 'manual',
      throwHttpErrors: false,
    });
    status = response.status;
    text = await textOf(response, maxBytes);
  } catch (error) {
    if (error instanceof ReplyTooLarge) throw error;
    throw signal.aborted ? new LostReply(true) : networkFailure(url, error);
  }

  const refusal = httpRefusal(status);
  if (refusal) throw refusal;
  if (status >= 500) throw new LostReply(true, `The way to Anki answered with HTTP ${status}.`);
  try {
    return JSON.parse(text);
  } catch {
    throw notAnki(url, `HTTP ${status} and no JSON`);
  }
}

async function textOf({ body, headers }: Response, maxBytes: number): Promise<string> {
  if (!body) return '';
  const bytes = await readUpTo(body, maxBytes, Number(headers.get('content-length')));
  if (!bytes) throw new ReplyTooLarge(maxBytes);
  return bytes.toString();
}

/** `fetch` sends a header as Latin-1, so a key with other characters goes as its UTF-8 bytes. */
function asHeaderText(key: string): string {
  return /[\u0100-\uffff]/.test(key) ? Buffer.from(key).toString('latin1') : key;
}

const NEVER_CONNECTED =
  /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E\w+UNREACH|EADDRNOTAVAIL|CONNECT_TIMEOUT|CERT|bad port/;

function networkFailure(url: string, error: unknown): Failure {
  const { cause } = error as { cause?: { code?: string } };
  const reason = cause?.code ?? messageOf(cause ?? error);
  return NEVER_CONNECTED.test(reason)
    ? new Unreachable(new URL(url).origin, reason)
    : new LostReply(false);
}

/** It may also be Anki's reply, garbled on the way, so a write has to be looked for. */
function notAnki(url: string, what: string): Failure {
  return new LostReply(
    false,
    `What listens at ${url} is not AnkiConnect: it gave ${what}.`,
    `Check ${ADDRESS_SETTING}.`,
  );
}

import { Injectable } from '@nestjs/common';
import type { NoteInfo } from '@/anki/client/actions/replies';
import { Failure } from '@/core/failure';
import { keyFor } from '@/core/files';
import { currentJob, type Origin } from '@/core/job';
import { setNewest } from '@/core/lists';
import { normalizeField } from '@/text/fields';
import type { Change } from './change';
import { kindOf } from './kinds';
import { WriteRunner } from './write-runner';

const MAX_TEXTS = 50_000;
const SHORT_TEXT = 80;
/** How much text one conflict, and all conflicts of one call, can quote and still fit in a result. */
const MAX_QUOTE = 1500;
const MAX_QUOTES = 12_000;
/** The characters of a list that always fit in a result. */
const SURELY_SHOWN = 23_000;

/** Some texts of one note or note type, by name. */
export interface Texts {
  /** As a message names it. */
  owner: string;
  byName: Record<string, string>;
}

export function noteTexts(noteId: number, byName: Record<string, string>): Texts {
  return { owner: `Note ${noteId}`, byName };
}

export function fieldTexts({ noteId, fields }: Pick<NoteInfo, 'noteId' | 'fields'>): Texts {
  const entries = Object.entries(fields).map(([name, { value }]) => [name, value] as const);
  return noteTexts(noteId, Object.fromEntries(entries));
}

/** A conflict's message, and the digest of each text that it quotes. */
interface Quote {
  message: string;
  digests: [key: string, digest: string][];
}

/**
 * Remembers which text each client has been shown, or has written. A model builds an edit on what it read
 * earlier, so the edit must not replace text that somebody else has changed since.
 */
@Injectable()
export class ShownTexts {
  /** For each client and text, digests of the versions that it knows. The oldest entry goes first. */
  private readonly known = new Map<string, string[]>();
  private readonly quoted = new WeakMap<Origin, { size: number; quotes: Quote[] }>();

  constructor(runner: WriteRunner) {
    runner.onWrite(({ changes }) => {
      if (this.known.size > 0) for (const change of changes) this.followOwn(change);
    });
  }

  /** The client now knows these texts whole. */
  remember({ owner, byName }: Texts): void {
    for (const [name, text] of Object.entries(byName))
      this.set(keyOf(owner, name), [digestOf(text)]);
  }

  /** The client has seen a part or a rendering of these texts, which may not show a change. */
  rememberIfNew({ owner, byName }: Texts): void {
    const unknown = Object.entries(byName).filter(([name]) => !this.known.has(keyOf(owner, name)));
    this.remember({ owner, byName: Object.fromEntries(unknown) });
  }

  /** For the items of a result, which loses those at its end if it is too long. */
  rememberPage(items: { texts: Texts; item: object }[], from: number): void {
    let size = 0;
    for (const [index, { texts, item }] of items.entries()) {
      if (size <= SURELY_SHOWN) size += JSON.stringify(item).length;
      if (from === 0 && (index === 0 || size <= SURELY_SHOWN)) this.remember(texts);
      else this.rememberIfNew(texts);
    }
  }

  /**
   * A failure if these texts, which are about to be replaced, have changed since the client saw them.
   * It quotes them if they fit. The client has seen them once `delivered` finds the quote in its result.
   */
  conflictOver({ owner, byName }: Texts, dryRun = false): Failure | undefined {
    const changed = Object.entries(byName).filter(
      ([name, text]) => this.known.get(keyOf(owner, name))?.includes(digestOf(text)) === false,
    );
    const { origin } = currentJob();
    if (changed.length === 0 || !origin) return undefined;

    const problem = `${owner} was edited since you last saw it, and stays as it is.`;
    const now = Object.fromEntries(changed);
    const quote = JSON.stringify(now);
    const { size, quotes } = this.quoted.get(origin) ?? { size: 0, quotes: [] };
    if (quote.length > MAX_QUOTE || size + quote.length > MAX_QUOTES) {
      return new Failure('conflict', problem, 'Read it again, and then repeat the call.');
    }
    const message = `${problem} It now has: ${quote}`;
    const digests: Quote['digests'] = changed.map(([name, text]) => [
      keyOf(owner, name),
      digestOf(text),
    ]);
    if (!dryRun) quotes.push({ message, digests });
    this.quoted.set(origin, { size: size + quote.length, quotes });
    return new Failure('conflict', message, 'Take that edit into account, and repeat the call.');
  }

  /** A call may start over, fail for another reason or list only some conflicts, so its result decides. */
  delivered(origin: Origin, result: unknown): void {
    const quotes = this.quoted.get(origin)?.quotes ?? [];
    const sent = quotes.length > 0 ? JSON.stringify(result ?? {}) : '';
    for (const { message, digests } of quotes) {
      if (!sent.includes(JSON.stringify(message).slice(1, -1))) continue;
      for (const [key, digest] of digests) this.set(key, [digest]);
    }
  }

  /** The client's own change to a text that it knew is nobody else's edit. */
  private followOwn(change: Change): void {
    const [before, after] = kindOf(change).texts?.(change) ?? [];
    if (!before || !after) return;
    for (const [name, text] of Object.entries(before.byName)) {
      const key = keyOf(before.owner, name);
      if (!this.known.get(key)?.includes(digestOf(text))) continue;
      // The change may have failed, so both versions count.
      this.set(key, [digestOf(text), digestOf(after.byName[name] ?? '')]);
    }
  }

  private set(key: string, digests: string[]): void {
    setNewest(this.known, key, digests, MAX_TEXTS);
  }
}

function keyOf(owner: string, name: string): string {
  const client = currentJob().origin?.client;
  return [client?.session ?? client?.name, owner, name].join('\n');
}

/** A short text stands for itself, which spares a large import thousands of hashes. */
function digestOf(text: string): string {
  const stored = normalizeField(text);
  return stored.length > SHORT_TEXT ? keyFor(stored) : `=${stored}`;
}

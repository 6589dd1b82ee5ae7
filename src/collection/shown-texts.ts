import { Injectable } from '@nestjs/common';
import type { NoteInfo } from '@/anki/replies';
import { asStored } from '@/content/fields';
import { Failure } from '@/core/failure';
import { keyFor } from '@/core/files';
import { currentJob, type Origin } from '@/core/job';
import type { Change, Look } from './write/change';
import { WriteRoad } from './write/write-road';

const MAX_TEXTS = 50_000;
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

export function lookTexts(noteType: string, look: Look): Texts {
  const owner = `The note type "${noteType}"`;
  if ('css' in look) return { owner, byName: look };
  const sides = Object.entries(look.templates).flatMap(([name, { Front, Back }]) => [
    [`${name} Front`, Front] as const,
    [`${name} Back`, Back] as const,
  ]);
  return { owner, byName: Object.fromEntries(sides) };
}

/**
 * Remembers which text each client has been shown, or has written. A model builds an edit on what it read
 * earlier, so the edit must not replace text that somebody else has changed since.
 */
@Injectable()
export class ShownTexts {
  /** For each client and text, digests of the versions that it knows. The oldest entry goes first. */
  private readonly known = new Map<string, string[]>();
  private readonly quoted = new WeakMap<Origin, number>();

  constructor(road: WriteRoad) {
    road.onWrite(({ changes }) => {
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
   * It quotes them if they fit, and then the client has seen them.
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
    const total = (this.quoted.get(origin) ?? 0) + quote.length;
    if (quote.length > MAX_QUOTE || total > MAX_QUOTES) {
      return new Failure('conflict', problem, 'Read it again, and then repeat the call.');
    }
    this.quoted.set(origin, total);
    if (!dryRun) this.remember({ owner, byName: now });
    return new Failure(
      'conflict',
      `${problem} It now has: ${quote}`,
      'Take that edit into account, and repeat the call.',
    );
  }

  /** The client's own change to a text that it knew is nobody else's edit. */
  private followOwn(change: Change): void {
    if (change.kind !== 'fields' && change.kind !== 'look') return;
    const [before, after] =
      change.kind === 'fields'
        ? [noteTexts(change.noteId, change.before), change.after]
        : [lookTexts(change.noteType, change.before), lookTexts('', change.after).byName];
    for (const [name, text] of Object.entries(before.byName)) {
      const key = keyOf(before.owner, name);
      if (!this.known.get(key)?.includes(digestOf(text))) continue;
      // The change may have failed, so both versions count.
      this.set(key, [digestOf(text), digestOf(after[name] ?? '')]);
    }
  }

  private set(key: string, digests: string[]): void {
    this.known.delete(key);
    this.known.set(key, digests);
    if (this.known.size > MAX_TEXTS) this.known.delete(this.known.keys().next().value as string);
  }
}

function keyOf(owner: string, name: string): string {
  const client = currentJob().origin?.client;
  return [client?.session ?? client?.name, owner, name].join('\n');
}

function digestOf(text: string): string {
  return keyFor(asStored(text));
}

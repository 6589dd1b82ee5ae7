import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { MediaPort } from '@/anki/ports/media';
import { NoteTypePort } from '@/anki/ports/note-types';
import { Failure, ignoring } from '@/core/failure';
import { currentJob } from '@/core/job';
import { LazyWorker, WorkerStopped } from '@/core/lazy-worker';
import { setNewest } from '@/core/lists';
import { MB } from '@/core/size-limit';
import { audioOf } from '@/text/card-audio';
import type { DraftCard, SampleCard } from '@/text/card-preview';
import type { Source } from '@/text/card-sides';
import { abbreviate } from '@/text/clip';
import { checkMediaName } from '@/text/media-names';
import { isScripted, playsSound, type RenderedCard } from '@/text/rendered-card';
import type { Template } from '@/text/template';
import { type Files, loaderOf } from './card-files';
import type { CardScripts } from './card-scripts.worker';
import { type Outcomes, type Question, type Reading, sidesOf, warnOfProblems } from './reading';
import type { Run } from './scripted-sides';

const REMEMBERED_CARDS = 100;
const MAX_FILES = 30;
const MAX_FILE_BYTES = 5 * MB;
/** A file may name another, so a card is read again until it has them all. */
const MAX_ROUNDS = 8;
/** For a script that is stuck where QuickJS cannot interrupt it. */
const WORKER_MS = 15_000;
/** How long one list may spend on scripts. */
const LIST_MS = 4000;
const SAMPLE_LENGTH = 300;

export type Card = RenderedCard &
  Partial<{ cardId: number; reps: number; modelName: string; template: Template }>;

interface Remembered {
  hash: string;
  run: Run;
  read: Promise<{ files: Files; reading: Question | Reading }>;
}

/** Reads cards as Anki shows them, with their scripts and styles. */
@Injectable()
export class CardReader {
  private readonly worker = new LazyWorker<CardScripts>('card-scripts', {
    // A student may think about a card for minutes.
    idleMs: 10 * 60_000,
    resourceLimits: { maxOldGenerationSizeMb: 256, stackSizeMb: 16 },
  });
  private readonly recent = new Map<number, Remembered>();
  /** The files that the last card of each note type needed. The next will need them too. */
  private readonly usualFiles = new Map<string | undefined, string[]>();

  constructor(
    private readonly types: NoteTypePort,
    private readonly media: MediaPort,
  ) {}

  read(card: Card): Promise<Reading> {
    return this.recall(card, true) as Promise<Reading>;
  }

  /** Quicker than `read` for a card with scripts. */
  question(card: Card): Promise<Question> {
    return this.recall(card, false);
  }

  /** Leaves out the cards with scripts for which there is no time. */
  async list(cards: Card[], withAnswer: boolean): Promise<(Question | Reading | undefined)[]> {
    const readings = await Promise.all(
      cards.map(async (card) => (isScripted(card) ? undefined : this.recall(card, withAnswer))),
    );
    const deadline = Date.now() + LIST_MS;
    for (const [index, card] of cards.entries()) {
      currentJob().signal?.throwIfAborted();
      if (Date.now() < deadline) readings[index] ??= await this.recall(card, withAnswer);
    }
    return readings;
  }

  /** For a dry run. */
  samples(cards: DraftCard[]): Promise<SampleCard[]> {
    return Promise.all(
      cards.map(async (card) => {
        const { front, back } = await this.read(card);
        warnOfProblems(front, back);
        return {
          front: abbreviate(front.text, SAMPLE_LENGTH),
          back: abbreviate(back.text, SAMPLE_LENGTH),
        };
      }),
    );
  }

  /**
   * A card is read once, unless it or one of its files changes. Its random numbers stay the same while
   * it is remembered, and are others at a later review, so that no order is learnt by heart.
   */
  private async recall(card: Card, withAnswer: boolean): Promise<Question | Reading> {
    const { cardId, reps = 0 } = card;
    const run = { seed: ((cardId ?? 0) + reps) % 2 ** 31, now: Date.now(), withAnswer };
    if (cardId === undefined) return (await this.readAnew(card, run)).reading;

    const hash = createHash('sha256')
      .update(JSON.stringify([card.question, card.answer, card.fields]))
      .digest('hex');
    const known = this.recent.get(cardId);
    if (known?.hash === hash && (known.run.withAnswer || !withAnswer)) {
      const earlier = await known.read.catch(() => undefined);
      const files = await this.fetch([...(earlier?.files.keys() ?? [])]);
      if (earlier && isDeepStrictEqual(files, earlier.files)) return earlier.reading;
    }
    const same = { ...(known?.run ?? run), withAnswer };
    const read = this.readAnew(card, same);
    setNewest(this.recent, cardId, { hash, run: same, read }, REMEMBERED_CARDS);
    return (await read).reading;
  }

  private async readAnew(card: Card, run: Run): Remembered['read'] {
    const [template, usual] = await Promise.all([
      this.templateOf(card),
      this.fetch(this.usualFiles.get(card.modelName) ?? []),
    ]);
    const audio = audioOf(card, template);
    const files = new Map(usual);
    for (let round = 1; ; round++) {
      const { result, wanted } = await this.runScripts({ card, audio }, files, run);
      const sides = sidesOf({ card, audio, load: loaderOf(files, wanted) }, result, run);
      const names = [...wanted].slice(0, MAX_FILES);
      const missing = names.filter((name) => !files.has(name));
      const wasStopped = Object.values(result).some(({ side }) => !side);
      if (missing.length > 0 && round < (wasStopped ? 2 : MAX_ROUNDS)) {
        for (const [name, text] of await this.fetch(missing)) files.set(name, text);
        continue;
      }
      this.usualFiles.set(card.modelName, names);
      const used = [...files].filter(([name]) => wanted.has(name));
      const found = used.filter((file): file is [string, string] => file[1] !== null);
      const reading = { ...sides, audio, seed: run.seed, files: new Map(found) };
      return { files: new Map(used), reading };
    }
  }

  private async runScripts(
    source: Source,
    files: Files,
    run: Run,
  ): Promise<{ result: Outcomes; wanted: Set<string> }> {
    if (!isScripted(source.card)) return { result: {}, wanted: new Set() };
    return this.worker
      .call('run', [source, files, run], { timeoutMs: WORKER_MS })
      .catch((error: unknown) => {
        if (!(error instanceof WorkerStopped)) throw error;
        const problem = error.timedOut ? 'did not end' : 'crashed';
        return { result: { question: { problem }, answer: { problem } }, wanted: new Set() };
      });
  }

  /** Only the template tells what a play tag plays, so it is read only for a card with sound. */
  private async templateOf(card: Card): Promise<Template | undefined> {
    if (!card.modelName || !playsSound(card)) return card.template;
    const type = await this.types.get(card.modelName).catch(ignoring('unsupported'));
    return type?.templates[type.isCloze ? 0 : card.ord];
  }

  private async fetch(names: string[]): Promise<Files> {
    const textOf = async (name: string): Promise<string | null> => {
      try {
        return (await this.media.bytes(checkMediaName(name), MAX_FILE_BYTES))?.toString() ?? null;
      } catch (error) {
        if (error instanceof Failure && error.code === 'invalidInput') return null;
        throw error;
      }
    };
    return new Map(
      await Promise.all(names.map(async (name) => [name, await textOf(name)] as const)),
    );
  }
}

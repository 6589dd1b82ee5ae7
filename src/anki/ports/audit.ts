import { Port } from './port';

/** Anki makes no card past this position. */
export const MAX_CARDS = 500;
const SEARCHES_AT_ONCE = 8;
/** More ids would cost more to send than a search of all cards does. */
const MAX_NAMED_CARDS = 2000;

export interface StoredNote {
  noteId: number;
  modelName: string;
  /** In the note type's order. */
  fields: string[];
  tags: string[];
  cards: number[];
}

/** Reads little of each of very many notes and cards. */
export abstract class AuditPort extends Port {
  /** The notes that exist. Pass one chunk at a time. */
  abstract notes(ids: number[]): Promise<StoredNote[]>;
  /** The tags of each note that exists. Pass one chunk at a time. */
  abstract tags(ids: number[]): Promise<string[][]>;

  /** The position of each card among its note's templates or clozes. */
  ords(cardIds: readonly number[]): Promise<Map<number, number>> {
    return this.numbersOf(cardIds, (ord) => `card:${ord + 1}`);
  }

  lapses(cardIds: readonly number[]): Promise<Map<number, number>> {
    return this.numbersOf(cardIds, (lapses) => `prop:lapses=${lapses}`);
  }

  /** The types whose LaTeX is drawn as SVG, and not as PNG. */
  async typesWithSvgLatex(modelIds: number[]): Promise<Set<number>> {
    const types = await this.anki.call('findModelsById', { modelIds });
    return new Set(modelIds.filter((_, at) => types[at]?.latexsvg));
  }

  /** A search for each small number is far cheaper than reading the cards, which renders them. */
  private async numbersOf(
    cardIds: readonly number[],
    searchFor: (value: number) => string,
  ): Promise<Map<number, number>> {
    const values = new Map<number, number>();
    const left = new Set(cardIds);
    for (let first = 0; left.size > 0 && first < MAX_CARDS; first += SEARCHES_AT_ONCE) {
      const among = left.size > MAX_NAMED_CARDS ? '' : `cid:${[...left].join(',')} `;
      const found = await Promise.all(
        Array.from({ length: SEARCHES_AT_ONCE }, (_, step) =>
          this.anki.call('findCards', { query: among + searchFor(first + step) }),
        ),
      );
      found.forEach((ids, step) => {
        for (const id of ids) if (left.delete(id)) values.set(id, first + step);
      });
    }
    return values;
  }
}

/** One thing that is wrong with a note, or with several together. */
export interface Finding {
  noteIds: number[];
  /** Where it concerns only some of their cards. */
  cardIds?: number[];
  /** For a person to read. */
  problem: string;
}

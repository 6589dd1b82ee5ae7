import { z } from 'zod';
import { ids, ignored, takes } from './action';

export interface SortOrder {
  columnId: string;
  order: 'ascending' | 'descending';
}

interface Draft {
  deckName: string;
  modelName: string;
  fields: Record<string, string>;
  tags: string[];
}

const yesOrNo = z.boolean();

/** Moving about in Anki counts as studying: it changes no content, but it is no mere read. */
export const WINDOW_ACTIONS = {
  /** Anki answers a bad search with a dialog: pass only one that has just been tried. */
  guiBrowse: takes<{ query: string; reorderCards?: SortOrder }>()('study', ids),
  /** Says only whether the browser is open. */
  guiSelectCard: takes<{ card: number }>()('study', yesOrNo),
  /** The older name of `guiSelectCard`. It too takes a card's id. */
  guiSelectNote: takes<{ note: number }>()('study', yesOrNo),
  guiSelectedNotes: takes()('read', ids),
  guiAddCards: takes<{ note: Draft }>()('write', ignored),
  guiDeckBrowser: takes()('study', ignored),
  guiDeckOverview: takes<{ name: string }>()('study', yesOrNo),
  guiDeckReview: takes<{ name: string }>()('study', yesOrNo),
  guiReviewActive: takes()('read', yesOrNo),
  guiCurrentCard: takes()(
    'read',
    z.object({
      cardId: z.number(),
      buttons: z.array(z.number()),
      nextReviews: z.array(z.string()).default([]),
    }),
  ),
  /** With no notes it changes nothing, and makes Anki's windows load what they show anew. */
  replaceTags: takes<{ notes: []; tag_to_replace: ''; replace_with_tag: '' }>()('study', ignored),
  guiShowQuestion: takes()('study', yesOrNo),
  guiShowAnswer: takes()('study', yesOrNo),
  guiAnswerCard: takes<{ ease: number }>()('study', yesOrNo),
  /** Answers `true` before Anki has acted, and with nothing to undo. */
  guiUndo: takes()('write', ignored),
  'engine.undo': takes()('write', z.object({ step: z.string().nullable() })),
};

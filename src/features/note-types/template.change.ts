import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { Templates } from '@/anki/client/actions/note-types';
import type { NoteType } from '@/anki/client/actions/replies';
import { callForEach } from '@/anki/ports/batch';
import { type ChangeKind, conflictWith } from '@/changes/change';
import { ignoring } from '@/core/failure';
import { MAY_ADD_CARDS, removeAddedCards } from '@/features/notes/note-changes';
import {
  CHANGES_A_NOTE_TYPE,
  currentTemplates,
  currentType,
  typeEdited,
} from './note-type-changes';
import { templatesOf, templatesOrCss, type TemplatesOrCss, templateTexts } from './templates';

/** A note type's CSS, or some of its templates. */
const schema = z.object({
  kind: z.literal('look'),
  noteType: z.string(),
  before: templatesOrCss,
  after: templatesOrCss,
  ...MAY_ADD_CARDS,
});

export type TemplateChange = z.output<typeof schema>;

export const templateChange: ChangeKind<TemplateChange, { addedCards: number[] }> = {
  schema,
  ...CHANGES_A_NOTE_TYPE,

  nameOf: ({ noteType }) => noteType,
  texts: ({ noteType, before, after }) => [
    templateTexts(noteType, before),
    templateTexts(noteType, after),
  ],

  // Not by `findModelsByName`: see that action.
  check: {
    canPutBack: true,
    run: (changes, { anki }) =>
      Promise.all(
        changes.map(async (change) => {
          const { noteType: modelName, before, after } = change;
          const reading =
            'css' in before
              ? anki.call('modelStyling', { modelName })
              : anki
                  .call('modelTemplates', { modelName })
                  .then((all) => pickTemplates(before.templates, all));
          const now = await reading.catch(ignoring('notFound'));
          if (!now) return { reason: typeEdited(modelName) };
          const isUntouched = isDeepStrictEqual(now, before) || isDeepStrictEqual(now, after);
          return isUntouched ? undefined : conflictWith(change, now, typeEdited(modelName));
        }),
      ),
  },

  apply: (changes, { anki }) =>
    callForEach(changes, ({ noteType: name, after }) =>
      'css' in after
        ? anki.call('updateModelStyling', { model: { name, ...after } })
        : anki.call('updateModelTemplates', { model: { name, ...after } }),
    ),

  readBack: (changes, { noteTypes }) =>
    Promise.all(
      changes.map(async ({ noteType, after, newestCard }) => {
        const type = await noteTypes.get(noteType);
        return holds(type, after)
          ? { addedCards: await noteTypes.cardsAfter(newestCard, type) }
          : undefined;
      }),
    ),

  complete: (change, added) => ({ ...change, ...added }),

  async undo(changes, undo, ports) {
    for (const { noteType, addedCards = [], ...change } of changes) {
      const current = (part: TemplatesOrCss): TemplatesOrCss =>
        'css' in part ? part : { templates: currentTemplates(part.templates, noteType, undo) };
      const [before, after] = [current(change.before), current(change.after)];
      const type = await currentType(noteType, undo, ports.noteTypes);
      if (!type || holds(type, before)) continue;
      const { name } = type;
      const now = samePartOf(type, before);
      if (!now) undo.skip({ name }, 'A template is gone, or has another name.');
      else if (undo.proceedOrSkip({ name }, !holds(type, after) && 'It was edited since.')) {
        const newestCard = 'css' in before ? undefined : await ports.noteTypes.newestCard(type);
        undo.changes.push({ kind: 'look', noteType: name, before: now, after: before, newestCard });
        await removeAddedCards(addedCards, undo, ports);
      }
    }
  },
};

/** The note type's own CSS, or its own templates of the same names. Nothing if one is missing. */
function samePartOf(type: NoteType, part: TemplatesOrCss): TemplatesOrCss | undefined {
  return 'css' in part ? { css: type.css } : pickTemplates(part.templates, templatesOf(type));
}

function pickTemplates(named: Templates, all: Templates): TemplatesOrCss | undefined {
  const held = Object.entries(all).filter(([name]) => name in named);
  return held.length === Object.keys(named).length
    ? { templates: Object.fromEntries(held) }
    : undefined;
}

function holds(type: NoteType, part: TemplatesOrCss): boolean {
  return isDeepStrictEqual(samePartOf(type, part), part);
}

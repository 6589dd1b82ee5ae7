import { CardQueue, type NoteInfo } from '@/anki/client/actions/replies';
import { cardIdsOf } from '@/anki/ports/batch';
import type { Ports } from '@/anki/ports/port';
import type { Change } from '@/changes/change';
import { requireConfirmation } from '@/changes/confirmation';
import { currentJob } from '@/core/job';
import { listSome, sum } from '@/core/lists';
import { counted } from '@/core/numbers';
import type { CardPlan, PlanContext } from './card-plans';
import { isAsLinked } from './folder-record';
import { type LinkedNote, textsOf } from './linked-notes';

export type MissingNote = Required<LinkedNote>;

/** Sorts the links with no card into notes that are missing, and links that are no longer needed. */
export function sortOutGone(
  free: LinkedNote[],
  isUnread: (one: LinkedNote) => boolean,
  elsewhere: Set<number>,
): { missing: MissingNote[]; released: LinkedNote[] } {
  const missing: MissingNote[] = [];
  const released: LinkedNote[] = [];
  const unreadFiles = new Set<string>();
  for (const one of free) {
    const { link, note } = one;
    if (isUnread(one)) unreadFiles.add(link.file);
    else if (note && !link.isAdopted && !elsewhere.has(link.noteId)) missing.push({ ...one, note });
    else released.push(one);
  }
  if (unreadFiles.size > 0) {
    currentJob().warn(
      `Some cards were not found, but may be where they could not be read, so they do not count as missing. Mend the problems, or remove their subfolder if it is meant to be empty. They were in: ${listSome([...unreadFiles], 5)}.`,
    );
  }
  const noteIds = released.flatMap(({ note }) => note?.noteId ?? []);
  if (noteIds.length > 0) {
    currentJob().warn(
      `The folder no longer has the cards of these notes. They are left alone, since it did not make them or another folder has them: ${listSome(noteIds, 10)}.`,
    );
  }
  return { missing, released };
}

/** Does what `onMissing` asks for. */
export async function planMissing(
  missing: MissingNote[],
  context: PlanContext,
  { notes, cards }: Pick<Ports, 'notes' | 'cards'>,
): Promise<{ plans: CardPlan[]; loss?: string }> {
  const { request } = context;
  const planFor = ({ key, link, note }: MissingNote, more?: Partial<CardPlan>): CardPlan => ({
    ...{ key, file: link.file, noteId: note.noteId, changes: [] },
    ...more,
  });

  if (request.onMissing === 'suspend') {
    // A card that the user has unsuspended since is not suspended again.
    const activeCards = ({ link, note }: MissingNote): ReturnType<PlanContext['cardsOf']> =>
      link.suspended
        ? []
        : context.cardsOf(note).filter(({ schedule }) => schedule.queue !== CardQueue.suspended);
    const buried = await cards.burials(cardIdsOf(missing.flatMap(activeCards)));
    const plans = missing.map((one) => {
      const active = activeCards(one);
      if (active.length === 0) return planFor(one);
      const changes = active.map(({ cardId }): Change => ({
        ...{ kind: 'suspension', cardId, before: false, after: true },
        buriedQueue: buried.get(cardId),
      }));
      return planFor(one, {
        changes,
        link: { ...one.link, suspended: active.map(({ ord }) => ord) },
      });
    });
    return { plans };
  }
  if (request.onMissing !== 'delete') return { plans: missing.map((one) => planFor(one)) };

  const mayGo = (one: MissingNote): boolean => request.onConflict === 'useFolder' || !isEdited(one);
  const going: NoteInfo[] = missing.filter(mayGo).map(({ note }) => note);
  const cardCount = sum(going.map((note) => note.cards.length));
  const loss = `This would delete ${counted(going.length, 'note')} with ${counted(cardCount, 'card')}, which the folder no longer has.`;
  if (going.length > 0) requireConfirmation(request, loss);
  const snapshots = await notes.snapshotsOf(going, { whole: !request.dryRun });
  const plans = missing.map((one) => {
    const { noteId } = one.note;
    const before = snapshots.get(noteId);
    if (before)
      return planFor(one, {
        changes: [{ kind: 'noteRemoval', noteId, before, after: null }],
        link: null,
      });
    return request.onConflict === 'keepAnki'
      ? planFor(one, { link: null })
      : planFor(one, { conflict: 'It is gone from its file, but was edited in Anki.' });
  });
  return { plans, loss: going.length > 0 ? loss : undefined };
}

/** Text in a field that the card never filled counts too. */
function isEdited({ link, note }: MissingNote): boolean {
  const texts = textsOf(note);
  const hasOwnText = texts.some((text, at) => text && !link.fields[at]);
  return !!link.keepsAnki || hasOwnText || !isAsLinked(link, texts);
}

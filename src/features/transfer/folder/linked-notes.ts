import type { NoteInfo } from '@/anki/client/actions/replies';
import type { DeckTree } from '@/anki/ports/deck-tree';
import { fieldsOf, type NotePort } from '@/anki/ports/notes';
import { groupBy } from '@/core/lists';
import { inDecks } from '@/text/search';
import { fieldHash, type FolderRecord, isAsLinked, type Link } from './folder-record';
import { deckOf } from './record-choice';

export interface LinkedNote {
  key: string;
  link: Link;
  /** Absent if it was deleted in Anki. */
  note?: NoteInfo;
}

export const textsOf = (note: NoteInfo): string[] => [...fieldsOf(note).values()];

/** Finds each link's note by its id. One that an undo brought back is found by its guid, or else by its text. */
export async function findLinkedNotes(
  record: FolderRecord,
  tree: DeckTree,
  notes: NotePort,
): Promise<LinkedNote[]> {
  const { links } = record;
  const byId = await notes.read([...links.values()].map(({ noteId }) => noteId));
  const linked = [...links].map(([key, link]) => ({ key, link, note: byId.get(link.noteId) }));
  const lost = (): LinkedNote[] => linked.filter(({ note }) => !note);
  const taken = new Set(byId.keys());
  const claim = (one: LinkedNote, note: NoteInfo | undefined): void => {
    if (!note || taken.has(note.noteId)) return;
    taken.add(note.noteId);
    one.note = note;
  };
  if (lost().length === 0) return linked;

  const idsByGuid = await notes.findByGuid(lost().flatMap(({ link }) => link.guid ?? []));
  const restored = await notes.read([...(idsByGuid?.values() ?? [])]);
  for (const one of lost()) claim(one, restored.get(idsByGuid?.get(one.link.guid ?? '') ?? 0));

  const withoutGuid = lost().filter(({ link }) => !link.guid || !idsByGuid);
  const deck = deckOf(record, tree);
  if (!deck || withoutGuid.length === 0) return linked;
  const inDeck = await notes.find(inDecks(tree.withSubdecks(deck)));
  const others = await notes.read(inDeck.filter((id) => !taken.has(id)));
  const byFirstField = groupBy(others.values(), (note) => fieldHash(textsOf(note)[0] ?? ''));
  for (const one of withoutGuid) {
    const alike = byFirstField.get(one.link.fields[0] ?? '') ?? [];
    const same = alike.find(
      (note) => !taken.has(note.noteId) && isAsLinked(one.link, textsOf(note)),
    );
    claim(one, same);
  }
  return linked;
}

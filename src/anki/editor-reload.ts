const CHANGES_NOTES =
  /^(updateNote\w*|(add|remove|replace)Tags|deleteNotes|modelField(Add|Remove|Rename|Reposition)|importPackage)$/;
const CHANGES_CARDS =
  /^(setDueDate|forgetCards|setSpecificValueOfCard|changeDeck|(un)?suspend|deleteDecks)$/;

/**
 * AnkiConnect refreshes Anki's windows before a change and not after it. An editor that has the note open
 * keeps the old text, and writes it back at the next keystroke. The reviewer keeps the old card, and answers
 * a rating of it with an error box. A last change of nothing makes both reload.
 */
export function editorReloadAfter(
  calls: readonly { action: string }[],
): { action: string; params: unknown }[] {
  return calls.some(({ action }) => CHANGES_NOTES.test(action) || CHANGES_CARDS.test(action))
    ? [{ action: 'removeTags', params: { notes: [], tags: '' } }]
    : [];
}

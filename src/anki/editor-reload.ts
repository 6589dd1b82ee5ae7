const CHANGES_NOTES =
  /^(updateNote\w*|(add|remove|replace)Tags|deleteNotes|modelField(Add|Remove|Rename|Reposition)|importPackage)$/;

/**
 * AnkiConnect refreshes Anki's windows before a change and not after it. An editor that has the note open
 * keeps the old text, and writes it back at the next keystroke. A last change of nothing makes it reload.
 */
export function editorReloadAfter(
  calls: readonly { action: string }[],
): { action: string; params: unknown }[] {
  return calls.some(({ action }) => CHANGES_NOTES.test(action))
    ? [{ action: 'removeTags', params: { notes: [], tags: '' } }]
    : [];
}

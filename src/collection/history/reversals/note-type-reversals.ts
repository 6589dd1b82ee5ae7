import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import type { NoteType } from '@/anki/replies';
import { sameText } from '@/content/fields';
import { matchName } from '@/content/names';
import { counted } from '@/core/numbers';
import { FieldContents } from '../../note-types/field-contents';
import { hasLook, lookLike, NoteTypeReader, templatesOf } from '../../note-types/note-type-reader';
import { NoteReader } from '../../notes/note-reader';
import type { FieldListChange, FieldPlace, Look, LookChange } from '../../write/change';
import type { Undo } from '../undo';
import { followedTemplates } from './followed';
import { NoteReversals } from './note-reversals';

const NOTE_AWAY = 'The note is gone, or has another type. Repeat this undo once it is back.';

@Injectable()
export class NoteTypeReversals {
  constructor(
    private readonly types: NoteTypeReader,
    private readonly notes: NoteReader,
    private readonly contents: FieldContents,
    private readonly noteReversals: NoteReversals,
  ) {}

  async looks(changes: LookChange[], undo: Undo): Promise<void> {
    for (const { noteType, addedCards = [], ...change } of changes) {
      const follow = (look: Look): Look =>
        'css' in look ? look : { templates: followedTemplates(look.templates, noteType, undo) };
      const [before, after] = [follow(change.before), follow(change.after)];
      const type = await this.typeNamed(noteType, undo);
      if (!type || hasLook(type, before)) continue;
      const { name } = type;
      const now = lookLike(before, type);
      if (!now) undo.leave({ name }, 'A template is gone, or has another name.');
      else if (undo.overcomes({ name }, !hasLook(type, after) && 'It was edited since.')) {
        const newestCard = 'css' in before ? undefined : await this.contents.newestCard(type);
        undo.changes.push({ kind: 'look', noteType: name, before: now, after: before, newestCard });
        await this.noteReversals.removeCards(addedCards, undo);
      }
    }
  }

  async fieldLists(changes: FieldListChange[], undo: Undo): Promise<void> {
    for (const change of changes) {
      const { before, after } = change;
      const type = await this.typeNamed(change.noteType, undo);
      if (!type) continue;
      const name = after ? undo.fieldName(change.noteType, after.name) : undefined;
      if (before && after) this.putBack(type, name ?? after.name, before, after, undo);
      else if (after && name) await this.takeOut(type, { ...after, name }, undo);
      else if (before) await this.bringBack(type, before, change, undo);
    }
  }

  /** `name` is what the renamed or moved field is called today. */
  private putBack(
    type: NoteType,
    name: string,
    before: FieldPlace,
    after: FieldPlace,
    undo: Undo,
  ): void {
    const index = type.fields.indexOf(name);
    const isRenamed = before.name !== after.name;
    const others = type.fields.filter((field) => field !== name);
    const back = isRenamed
      ? { name: before.name, index }
      : { name, index: Math.min(before.index, others.length) };
    if (index < 0) {
      const hasOldName = isRenamed && others.includes(before.name);
      if (!hasOldName) undo.leave({ name }, 'The field is gone, or has another name.');
      return;
    }
    if (name === back.name && index === back.index) return;
    if (matchName(back.name, others))
      return undo.leave({ name }, 'Another field has its old name.');
    const objection = isRenamed
      ? name !== after.name && 'It was renamed since.'
      : index !== after.index && 'It was moved since.';
    if (!undo.overcomes({ name }, objection)) return;
    undo.changes.push({
      kind: 'fieldList',
      noteType: type.name,
      before: { name, index },
      after: back,
    });
  }

  private async takeOut(
    type: NoteType,
    { name, texts = [] }: FieldPlace,
    undo: Undo,
  ): Promise<void> {
    if (!type.fields.includes(name)) return;
    if (type.fields.length === 1) return undo.leave({ name }, 'It is the last field.');
    const removal = await this.contents.planRemoval(type, name);
    const brought = new Map(texts.map(([noteId, text]) => [undo.noteId(noteId), text]));
    const filled = removal.before.texts.filter(([noteId, text]) => brought.get(noteId) !== text);
    if (
      undo.overcomes(
        { name },
        filled.length > 0 && `It has new text in ${counted(filled.length, 'note')}.`,
      )
    ) {
      undo.changes.push(removal);
    }
  }

  private async bringBack(
    type: NoteType,
    { name, index, texts = [], templates, settings }: FieldPlace,
    { noteType, templatesLeft, addedCards = [] }: FieldListChange,
    undo: Undo,
  ): Promise<void> {
    const present = matchName(name, type.fields);
    if (present && undo.isRenamedField(noteType, present))
      return undo.leave({ name }, 'Another field has its name now. Rename that one first.');
    const followed = texts.map(([noteId, text]): [number, string] => [undo.noteId(noteId), text]);
    const notes = await this.notes.read(followed.map(([noteId]) => noteId));
    const kept = followed.filter(([noteId]) => notes.get(noteId)?.modelName === type.name);
    for (const [noteId] of followed) {
      if (notes.get(noteId)?.modelName !== type.name) undo.leave({ noteId, name }, NOTE_AWAY);
    }

    // The user has added it again, or an undo got this far.
    if (present) {
      for (const [noteId, text] of kept) {
        const now = notes.get(noteId)?.fields[present]?.value ?? '';
        if (sameText(now, text)) continue;
        if (!undo.overcomes({ noteId, name: present }, now && 'It was edited since.')) continue;
        const [before, after] = [{ [present]: now }, { [present]: text }];
        undo.changes.push({ kind: 'fields', noteId, before, after });
      }
      return;
    }
    const isEdited =
      templatesLeft &&
      !isDeepStrictEqual(templatesOf(type), followedTemplates(templatesLeft, noteType, undo));
    const withTemplates = undo.overcomes(
      { name: type.name },
      isEdited && 'Its templates were edited since.',
    );
    const place = { name, index: Math.min(index, type.fields.length), texts: kept, settings };
    const after =
      withTemplates && templates
        ? { ...place, templates: followedTemplates(templates, noteType, undo) }
        : place;
    undo.changes.push({ kind: 'fieldList', noteType: type.name, before: null, after });
    if (withTemplates) await this.noteReversals.removeCards(addedCards, undo);
  }

  private async typeNamed(former: string, undo: Undo): Promise<NoteType | undefined> {
    const type = await this.types.find(undo.noteTypeName(former));
    if (!type) undo.leave({ name: former }, 'The note type is gone.');
    return type;
  }
}

import type { NoteType } from '@/anki/client/actions/replies';
import type { NoteTypePort } from '@/anki/ports/note-types';
import { Failure, invalid } from '@/core/failure';
import { rounded } from '@/core/numbers';
import type { PlacedMask } from './occlusion.schemas';

const ENGLISH_NAME = 'Image Occlusion';
/** Anki's editor shows its mask tool for the note types of this stock kind alone. */
const STOCK_KIND = 6;
/** Anki marks the fields with these tags, which outlast translating, renaming and moving them. */
const FIELD_TAGS = { masks: 0, picture: 1, header: 2, backExtra: 3 };

/** Anki's own image occlusion note type, under any name. Of several, the namesake or else the oldest. */
export async function occlusionTypeOf(types: NoteTypePort): Promise<NoteType> {
  const isOwn = (type: NoteType): boolean => type.stockKind === STOCK_KIND && type.isCloze;
  const namesake = await types.find(ENGLISH_NAME);
  if (namesake && isOwn(namesake)) return namesake;
  const oldest = (await types.all()).sort((a, b) => a.id - b.id).find(isOwn);
  if (oldest) return oldest;
  // A copy made with `createModel` would make cards, but its masks could never be edited.
  throw new Failure(
    'notFound',
    "This collection lacks Anki's Image Occlusion note type, as most from before Anki 23.10 do.",
    'Have the user add it once in Anki: Tools > Manage Note Types > Add > "Add: Image Occlusion". Then repeat this call.',
  );
}

export function fieldFor(role: keyof typeof FIELD_TAGS, type: NoteType): string {
  const isTagged = type.fieldTags.some((tag) => tag !== undefined);
  const field = type.fields[isTagged ? type.fieldTags.indexOf(FIELD_TAGS[role]) : FIELD_TAGS[role]];
  if (field !== undefined) return field;
  throw invalid(
    `The note type "${type.name}" has lost its field for the ${role}.`,
    'The user can bring it back in Anki: Browse > Cards > Options > Restore to Default.',
  );
}

/** The masks as Anki's editor writes them. */
export function masksField(masks: PlacedMask[], hideAll: boolean): string {
  const clozes = masks.map(({ group, shape = 'rect', left, top, width, height }) => {
    const size: Record<string, number> =
      shape === 'rect' ? { width, height } : { rx: width / 2, ry: height / 2 };
    const settings = Object.entries({ left, top, ...size }).map(
      ([key, value]) => `${key}=${String(rounded(value, 4)).replace(/^0\./, '.')}`,
    );
    if (hideAll) settings.push('oi=1');
    return `{{c${group}::image-occlusion:${shape}:${settings.join(':')}}}<br>`;
  });
  return clozes.join('');
}

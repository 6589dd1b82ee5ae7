import { DomUtils, parseDocument } from 'htmlparser2';
import type { NoteType } from '@/anki/client/actions/replies';
import type { MediaPort } from '@/anki/ports/media';
import { type Failure, ignoring, invalid } from '@/core/failure';
import type { MediaChange } from '@/features/media/media.change';
import type { NoteDraft } from '@/text/card-preview';
import { abbreviate } from '@/text/clip';
import { clozeParts } from '@/text/cloze';
import { decodeFileName } from '@/text/media-names';
import { replacementsIn } from '@/text/template';

// Anki checks nothing in an image occlusion note. A bad one shows an error, or a picture with nothing hidden.

type Fields = NoteDraft['fields'];

const CONTAINER = 'image-occlusion-container';
const MASK_HINT =
  'Write each like {{c1::image-occlusion:rect:left=.1:top=.2:width=.3:height=.1}}, in shares of the picture from 0 to 1.';
/** The sizes that each shape needs besides `left` and `top`. A polygon has `points` instead. */
const LENGTHS = new Map([
  ['rect', ['width', 'height']],
  ['ellipse', ['rx', 'ry']],
  ['text', []],
]);

/** Returns a failure if these fields would not make working image occlusion cards. */
export function checkOcclusion(fields: Fields, type: NoteType): Failure | undefined {
  const layout = layoutOf(type);
  if (!layout) {
    const hasMask = (text: string): boolean => clozeParts(text).some(({ kind }) => kind === 'mask');
    if (!type.isCloze || ![...fields.values()].some(hasMask)) return undefined;
    return invalid(
      `"${type.name}" cannot draw image occlusion masks.`,
      'Use the Image Occlusion note type.',
    );
  }
  if (pictureIn(fields, type) === undefined) {
    return invalid(
      `An image occlusion note needs a picture in "${layout.picture}", and this one has none.`,
      `Give it in media, with field "${layout.picture}".`,
    );
  }
  const parts = clozeParts(fields.get(layout.masks) ?? '');
  const contents = parts.filter((_, at) => parts[at - 1]?.kind === 'open');
  const bad = contents.find(({ kind, text }) => kind !== 'mask' || !isOnPicture(text));
  if (bad) {
    return invalid(
      `"${abbreviate(bad.text, 80)}" in "${layout.masks}" is not a mask on the picture.`,
      MASK_HINT,
    );
  }
  return contents.some(({ numbers }) => numbers.length > 0)
    ? undefined
    : invalid(
        `An image occlusion note needs a mask in "${layout.masks}", and this one has none.`,
        MASK_HINT,
      );
}

/** The failure for an image occlusion note whose picture is neither stored nor among `incoming`. */
export async function checkPictureExists(
  fields: Fields,
  type: NoteType,
  incoming: readonly MediaChange[],
  media: MediaPort,
): Promise<Failure | undefined> {
  const source = pictureIn(fields, type);
  if (source === undefined || /^(https?|data):/.test(source)) return undefined;
  const file = decodeFileName(source);
  if (incoming.some(({ name }) => name === file)) return undefined;
  if (await media.storedName(file).catch(ignoring('invalidInput'))) return undefined;
  return invalid(
    `The picture "${file}" is not in the collection's media, so the masks would cover nothing.`,
    'Give its path, url or data in media, or store it first with storeMediaFile.',
  );
}

/** The fields for the masks and the picture. Their names depend on the language, so they are read from the template. */
function layoutOf(type: NoteType): { masks: string; picture: string } | undefined {
  const { isCloze, templates, fields } = type;
  const front = templates[0]?.front ?? '';
  if (!isCloze || !front.includes(CONTAINER)) return undefined;
  const container = DomUtils.getElementById(CONTAINER, parseDocument(front).children);
  const masks = replacementsIn(front).find(({ filters }) => filters.includes('cloze'))?.field;
  const picture = replacementsIn(container ? DomUtils.textContent(container) : '').find(
    ({ field }) => fields.includes(field),
  )?.field;
  return masks && picture ? { masks, picture } : undefined;
}

function pictureIn(fields: Fields, type: NoteType): string | undefined {
  const layout = layoutOf(type);
  if (!layout) return undefined;
  const field = parseDocument(fields.get(layout.picture) ?? '');
  const [image] = DomUtils.getElementsByTagName('img', field);
  return image?.attribs.src?.trim() || undefined;
}

/** Whether a mask has a known shape, and lies at least partly on the picture. */
function isOnPicture(mask: string): boolean {
  const [, shape = '', ...settings] = mask.split(/(?<!\\):/);
  const values = new Map(settings.map((setting) => setting.split('=', 2) as [string, string]));
  const share = (key: string): number => Number(values.get(key) || NaN);
  if (shape === 'polygon') {
    const points = (values.get('points') ?? '').trim().split(' ');
    return (
      points.length >= 3 && points.every((point) => /^-?[01]?(\.\d+)?,-?[01]?(\.\d+)?$/.test(point))
    );
  }
  const lengths = LENGTHS.get(shape);
  return (
    lengths !== undefined &&
    ['left', 'top'].every((key) => Math.abs(share(key)) < 1) &&
    // Anki's editor lets a shape reach over the edge, but a length in pixels is far beyond that.
    lengths.every((key) => share(key) > 0 && share(key) < 2)
  );
}

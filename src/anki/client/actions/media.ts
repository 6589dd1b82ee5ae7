import { z } from 'zod';
import { ignored, names, takes } from './action';

type Content = { data: string } | { path: string };

export const MEDIA_ACTIONS = {
  getMediaDirPath: takes()('read', z.string()),
  getMediaFilesNames: takes<{ pattern: string }>()('read', names),
  retrieveMediaFile: takes<{ filename: string }>()('read', z.union([z.literal(false), z.string()])),
  storeMediaFile: takes<{ filename: string; deleteExisting: boolean } & Content>()(
    'write',
    z.string(),
  ),
  deleteMediaFile: takes<{ filename: string }>()('write', ignored),
};

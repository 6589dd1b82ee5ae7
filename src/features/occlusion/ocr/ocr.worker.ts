import { serve } from '@/core/worker-side';
import type { GreyPicture } from '@/features/pictures/picture';
import { type Reading, readLines, type ReadOptions } from './reading';
import { loadTesseract } from './tesseract';

const tesseract = loadTesseract();

const methods = {
  read: async (picture: GreyPicture, options: ReadOptions): Promise<Reading> =>
    readLines(picture, options, await tesseract),
};

export type OcrMethods = typeof methods;
serve(methods);

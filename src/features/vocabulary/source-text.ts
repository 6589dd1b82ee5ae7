import { createReadStream } from 'node:fs';
import { extname } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { Injectable } from '@nestjs/common';
import { decodeHTML } from 'entities';
import { invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { MAX_TEXT_BYTES } from '@/core/size-limit';
import { containerOf, SIGNATURE_BYTES } from '@/features/documents/container';
import { Documents } from '@/features/documents/documents';
import { pagesOfOnlyPictures } from '@/features/documents/open-document';
import { formatPages } from '@/features/documents/page-ranges';
import { MAX_DOCUMENT_BYTES, NOTES_LABEL } from '@/features/documents/parsed-document';
import { UserFiles } from '@/features/files/user-files';
import { decodeText } from '@/text/note-files/decode';

const MAX_CHARACTERS = 5_000_000;
const TEXT_ENDINGS = ['.txt', '.md', '.srt', '.vtt'];
const CUE_TIMING = /^[\d:]+[.,]\d+ *--> *[\d:]+[.,]\d+.*$/m;

interface Request {
  text?: string;
  path?: string;
  pages?: string;
  encoding?: string;
}

/** The text whose words are counted. */
@Injectable()
export class SourceText {
  constructor(
    private readonly files: UserFiles,
    private readonly documents: Documents,
  ) {}

  async read(request: Request): Promise<string> {
    const { text, path } = request;
    if ((text === undefined) === (path === undefined)) throw invalid('Give either text or path.');
    const whole = text ?? (await this.ofFile(path as string, request));
    if (whole.length > MAX_CHARACTERS)
      throw invalid(
        `The text is longer than the limit of ${MAX_CHARACTERS} characters.`,
        'Take a part of it.',
      );
    const spoken = CUE_TIMING.test(whole) ? subtitleText(whole) : whole;
    if (!/\p{L}/u.test(spoken)) throw invalid('The text has no words.');
    return spoken;
  }

  private async ofFile(path: string, { pages, encoding }: Request): Promise<string> {
    const file = await this.files.find(path, MAX_DOCUMENT_BYTES);
    // The real file's ending counts, since a link's name says nothing of what it leads to.
    if (TEXT_ENDINGS.includes(extname(file).toLowerCase())) {
      if (pages) throw invalid(`${path} is a text file, and has no pages.`, 'Leave pages out.');
      return decodeText(await this.files.read(path, MAX_TEXT_BYTES), path, encoding).text;
    }
    if (!containerOf(await buffer(createReadStream(file, { end: SIGNATURE_BYTES }))))
      throw invalid(
        `${path} is not a PDF, PPTX or DOCX, nor a file of type ${TEXT_ENDINGS.join(', ')}.`,
      );
    const read = await this.documents.read({ path }, pages);
    const scanned = pagesOfOnlyPictures(read);
    if (scanned.length > 0)
      currentJob().warn(
        `These pages hold only pictures, whose words are not counted: ${formatPages(scanned)}.`,
      );
    return read.map(({ text }) => text.replace(NOTES_LABEL, '')).join('\n\n');
  }
}

/** What is said in an SRT or WebVTT file: the lines below each cue's times, without markup. */
function subtitleText(file: string): string {
  const cues = file
    .replace(/\r\n?/g, '\n')
    .split(CUE_TIMING)
    .slice(1)
    .map((cue) =>
      (cue.split('\n\n')[0] ?? '')
        .replace(/<rt>[^<]*|<[^<>]*>|\{\\[^{}]*\}/g, '')
        .trim()
        .split('\n'),
    );
  // Automatic captions roll: each cue repeats the last line of the one before.
  const rolls = file.includes('<c>');
  const said = cues.map((lines, index) =>
    lines.filter((line) => !rolls || line !== cues[index - 1]?.at(-1)).join(' '),
  );
  return decodeHTML(said.join('\n\n'));
}

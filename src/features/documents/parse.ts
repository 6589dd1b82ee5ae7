import { type Failure, invalid } from '@/core/failure';
import { tooLarge } from '@/core/size-limit';
import { mediaTypeOf } from '@/text/media-type';
import { OfficeFile } from '@/text/office-file';
import { parseDocx } from './office/docx';
import { parsePptx } from './office/pptx';
import { MAX_UNPACKED_BYTES, type ParsedDocument } from './parsed-document';
import { parsePdf } from './pdf/pdf';
import { containerOf } from './container';

const EXPORT_IT = 'Export it as PDF, PPTX or DOCX.';

/** Goes by what the file holds, whatever its name. An error that is not a `Failure` means that it is damaged. */
export async function parseDocument(bytes: Buffer, name: string): Promise<ParsedDocument> {
  switch (containerOf(bytes)) {
    case 'pdf':
      return parsePdf(bytes, name);
    case 'zip':
      return parseArchive(await OfficeFile.open(bytes), name);
    case 'compound':
      throw compoundFileFailure(bytes, name);
    default:
      throw await otherFileFailure(bytes, name);
  }
}

async function parseArchive(file: OfficeFile, name: string): Promise<ParsedDocument> {
  if (file.unpackedSize > MAX_UNPACKED_BYTES)
    throw tooLarge(`Unpacked, ${name}`, MAX_UNPACKED_BYTES);
  const main = (await file.relationsOf('')).find(({ type }) => type === 'officeDocument')?.part;
  if (main?.startsWith('ppt/')) return parsePptx(file, main);
  if (main?.startsWith('word/')) return parseDocx(file, main);
  if (main?.startsWith('xl/'))
    throw invalid(`${name} is an Excel workbook.`, 'importNotes reads those.');
  if (file.has('Index/Document.iwa') || /\.(key|pages|numbers)$/i.test(name))
    throw invalid(`${name} is a Keynote, Pages or Numbers file.`, EXPORT_IT);
  if (file.has('content.xml')) throw invalid(`${name} is an OpenDocument file.`, EXPORT_IT);
  if (file.has('META-INF/container.xml')) throw invalid(`${name} is an EPUB book.`, EXPORT_IT);
  throw invalid(
    `${name} is a zip archive, not a PDF, PPTX or DOCX.`,
    'Unpack it, and name a document in it.',
  );
}

/** Office uses this container for its old formats, and for any file with a password. */
function compoundFileFailure(bytes: Buffer, name: string): Failure {
  return bytes.includes('EncryptedPackage', 0, 'utf16le')
    ? invalid(`${name} is protected by a password.`, 'Open it, and save a copy without one.')
    : invalid(`${name} is in an old Office format (.ppt, .doc or .xls).`, EXPORT_IT);
}

async function otherFileFailure(bytes: Buffer, name: string): Promise<Failure> {
  if (bytes.length === 0) return invalid(`${name} is empty.`, 'Download or save it again.');
  if (/<(!doctype html|html|head|body)\b/i.test(bytes.toString('latin1', 0, 2048))) {
    return invalid(
      `${name} is a web page, such as a login page or a viewer, and not the document itself.`,
      'Have the user download the document in their browser, and give its path.',
    );
  }
  const type = await mediaTypeOf(bytes);
  return invalid(
    `${name} is not a PDF, PPTX or DOCX${type ? `, but of type ${type.mime}` : ''}.`,
    EXPORT_IT,
  );
}

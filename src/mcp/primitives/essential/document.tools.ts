import { McpController } from '@rekog/mcp-nest';
import {
  DocumentReading,
  readDocumentInput,
  readDocumentOutput,
} from '@/features/documents/document-reading';
import { KnownWords, knownWordsInput, knownWordsOutput } from '@/features/vocabulary/known-words';
import { AnkiTool, declareTool, type Input, type Output } from '../../kit';

const readDocument = declareTool({
  name: 'readDocument',
  description:
    'Read a PDF, PPTX or DOCX by page. To put its picture on a card, give media its path and page.',
  toolset: 'notes',
  effect: 'read',
  openWorld: true,
  input: readDocumentInput,
  output: readDocumentOutput,
});

const knownWords = declareTool({
  name: 'knownWords',
  description:
    "Which words of a text, subtitle file or document the user's vocabulary notes cover, and which are missing.",
  toolset: 'notes',
  effect: 'read',
  input: knownWordsInput,
  output: knownWordsOutput,
});

@McpController()
export class DocumentTools {
  constructor(
    private readonly reading: DocumentReading,
    private readonly words: KnownWords,
  ) {}

  @AnkiTool(readDocument)
  read(input: Input<typeof readDocument>): Output<typeof readDocument> {
    return this.reading.read(input);
  }

  @AnkiTool(knownWords)
  count(input: Input<typeof knownWords>): Output<typeof knownWords> {
    return this.words.count(input);
  }
}

import { McpController } from '@rekog/mcp-nest';
import { z } from 'zod';
import { MediaEditing } from '@/collection/media/media-editing';
import { MediaReader } from '@/collection/media/media-reader';
import { AnkiTool, declareTool, type Input, out, type Output, param } from '../../kit';

const getMediaFilesNames = declareTool({
  name: 'getMediaFilesNames',
  description: 'List media files.',
  toolset: 'media',
  effect: 'read',
  input: { pattern: z.string().optional(), limit: param.limit(100, 1000), offset: param.offset },
  output: { files: out.names, count: out.number, hasMore: out.flag },
  lists: ['files'],
});

const retrieveMediaFile = declareTool({
  name: 'retrieveMediaFile',
  description: 'See or hear a media file.',
  toolset: 'media',
  effect: 'read',
  input: { filename: param.name },
  output: {
    filename: out.text,
    found: out.flag,
    bytes: out.number.optional(),
    data: out.text.optional(),
  },
});

const storeMediaFile = declareTool({
  name: 'storeMediaFile',
  description: 'Store a file from path, url or data (base64). Use the name returned.',
  toolset: 'media',
  effect: 'write',
  destructive: true,
  idempotent: true,
  openWorld: true,
  input: {
    filename: param.name,
    ...param.mediaSource,
    deleteExisting: param.flag,
    dryRun: param.flag,
  },
  output: { filename: out.text, replaced: out.flag.optional() },
});

const deleteMediaFile = declareTool({
  name: 'deleteMediaFile',
  description: 'Move a media file to the trash.',
  toolset: 'media',
  effect: 'write',
  destructive: true,
  idempotent: true,
  input: { filename: param.name, confirmDeletion: param.flag, dryRun: param.flag },
  output: { filename: out.text },
});

@McpController()
export class MediaTools {
  constructor(
    private readonly media: MediaReader,
    private readonly editing: MediaEditing,
  ) {}

  @AnkiTool(getMediaFilesNames)
  list(input: Input<typeof getMediaFilesNames>): Output<typeof getMediaFilesNames> {
    return this.media.list(input);
  }

  @AnkiTool(retrieveMediaFile)
  retrieve({ filename }: Input<typeof retrieveMediaFile>): Output<typeof retrieveMediaFile> {
    return this.media.retrieve(filename);
  }

  @AnkiTool(storeMediaFile)
  store(input: Input<typeof storeMediaFile>): Output<typeof storeMediaFile> {
    return this.editing.store(input);
  }

  @AnkiTool(deleteMediaFile)
  delete(input: Input<typeof deleteMediaFile>): Output<typeof deleteMediaFile> {
    return this.editing.delete(input);
  }
}

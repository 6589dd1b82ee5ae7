import { McpController } from '@rekog/mcp-nest';
import {
  deleteMediaFileInput,
  deleteMediaFileOutput,
  MediaEditing,
  storeMediaFileInput,
  storeMediaFileOutput,
} from '@/features/media/media-editing';
import {
  getMediaFilesNamesInput,
  getMediaFilesNamesOutput,
  MediaListing,
  retrieveMediaFileOutput,
} from '@/features/media/media-listing';
import { param } from '@/features/schemas';
import { AnkiTool, declareTool, type Input, type Output } from '../../kit';

const getMediaFilesNames = declareTool({
  name: 'getMediaFilesNames',
  description: 'List media files.',
  toolset: 'media',
  effect: 'read',
  input: getMediaFilesNamesInput,
  output: getMediaFilesNamesOutput,
  lists: ['files'],
});

const retrieveMediaFile = declareTool({
  name: 'retrieveMediaFile',
  description: 'See or hear a media file.',
  toolset: 'media',
  effect: 'read',
  input: { filename: param.name },
  output: retrieveMediaFileOutput,
});

const storeMediaFile = declareTool({
  name: 'storeMediaFile',
  description: 'Store a file from path, url or data (base64). Use the name returned.',
  toolset: 'media',
  effect: 'write',
  destructive: true,
  idempotent: true,
  openWorld: true,
  input: storeMediaFileInput,
  output: storeMediaFileOutput,
});

const deleteMediaFile = declareTool({
  name: 'deleteMediaFile',
  description: 'Move a media file to the trash.',
  toolset: 'media',
  effect: 'write',
  destructive: true,
  idempotent: true,
  input: deleteMediaFileInput,
  output: deleteMediaFileOutput,
});

@McpController()
export class MediaTools {
  constructor(
    private readonly media: MediaListing,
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

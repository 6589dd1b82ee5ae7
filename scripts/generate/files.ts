import { manifest, registryEntry } from './manifests';
import { toolReference } from './tool-reference';

/** The generated files, by path. A test compares each with its file. */
export const GENERATED = {
  'docs/tools.md': toolReference,
  'manifest.json': manifest,
  'server.json': registryEntry,
};

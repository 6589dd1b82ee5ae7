import { join } from 'node:path';
import { PACKAGE_ROOT } from './package';

/** The Claude Desktop bundle sets this. Its users have no command line, only the settings in manifest.json. */
// eslint-disable-next-line no-restricted-properties -- Hints are worded before any config is loaded.
const IN_BUNDLE = process.env.ANKI_MCP_BUNDLE === 'true';

const ADDON_FILE = join(PACKAGE_ROOT, 'dist', 'anki-mcp.ankiaddon');
const SETTINGS = "in Claude Desktop's settings for this extension";

/** Picks the wording of a next step that this user can take. */
export function advice(withCommandLine: string, inBundle: string): string {
  return IN_BUNDLE ? inBundle : withCommandLine;
}

/** A setting, by its flag or variable, or by its title in the bundle. */
export function setting(flag: string, title: string): string {
  return advice(flag, `"${title}" ${SETTINGS}`);
}

export const COLLECTION_SETTING = setting('--collection', 'Collection file');
export const ADDRESS_SETTING = setting('--anki-connect (or ANKI_CONNECT_URL)', "Anki's address");

export const INSTALL_ADDON = `The user can ${advice(
  'run "anki-mcp install-addon"',
  `choose Tools > Add-ons > Install from file in Anki, open ${ADDON_FILE}`,
)}, and restart Anki. Our add-on needs Anki 25.07 or later.`;

export const SIGN_IN = advice(
  'The user can run "anki-mcp sync --login", with the same --collection.',
  `The user can clear ${COLLECTION_SETTING}, and open Anki, which then does the syncing.`,
);

export const CHECK_DATA_FOLDER = advice(
  'Check the space and rights in ANKI_MCP_HOME.',
  'Check that the disk has free space.',
);

import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '@/core/package';

/** Outside the checkout. It goes when the script ends. */
export function scratchFolder(): string {
  const folder = realpathSync.native(mkdtempSync(join(tmpdir(), 'anki-mcp-')));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** An empty ANKI_MCP_HOME that shares the checkout's copy of Anki's library. */
export function scratchHome(): string {
  const [home, python] = [scratchFolder(), join(PACKAGE_ROOT, '.cache', 'python')];
  mkdirSync(python, { recursive: true });
  symlinkSync(python, join(home, 'python'), 'junction');
  return home;
}

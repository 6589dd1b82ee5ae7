import { promises as fs, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { renameWhenFree } from '@/core/files';
import { scratchFolder } from '../support/files';

describe('a rename on Windows', () => {
  function failingTwice(code: string) {
    const [from, to] = ['a', 'b'].map((name) => join(scratchFolder(), name)) as [string, string];
    writeFileSync(from, 'kept');
    const error = Object.assign(new Error(code), { code });
    jest.spyOn(fs, 'rename').mockRejectedValueOnce(error).mockRejectedValueOnce(error);
    return renameWhenFree(from, to, 'win32').then(() => readFileSync(to, 'utf8'));
  }
  afterEach(() => jest.restoreAllMocks());

  it.each(['EPERM', 'EBUSY'])('waits out a passing lock (%s)', async (code) => {
    expect(await failingTwice(code)).toBe('kept');
  });

  it('gives up at once on another error', async () => {
    await expect(failingTwice('ENOSPC')).rejects.toThrow('ENOSPC');
  });
});

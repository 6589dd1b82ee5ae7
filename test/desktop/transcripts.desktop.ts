import { join } from 'node:path';
import { FOLDER, read, replay } from '../transcripts/replaying';
import { Desktop } from './desktop';

it("answers in the window as AnkiConnect did, apart from that add-on's listed faults", async () => {
  const desktop = await Desktop.start();

  const { passed, failed, steps } = await replay(
    desktop.real.url,
    join(FOLDER, 'transcripts', 'gui.json'),
  );

  expect(steps).toEqual(Object.keys(read('window-differences.json')));
  expect(passed + failed.length).toBe(read('transcripts', 'gui.json').length);
  expect(await desktop.dialogs()).toEqual([]);
  expect(desktop.real.log).not.toContain('Traceback');
}, 180_000);

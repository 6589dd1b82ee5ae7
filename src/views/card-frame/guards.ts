// Imported before any library, since jQuery writes markup as it loads.
import { files } from './elements';
import { tellView } from './messages';
import { raiseWalls } from './walls';
import { startWatchdog, withChecks } from './watchdog';

try {
  raiseWalls((code) => withChecks(code, [...files.texts.keys()]));
  startWatchdog();
} catch (error) {
  tellView({ kind: 'failed' });
  throw error;
}

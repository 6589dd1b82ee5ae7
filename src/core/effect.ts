import { advice, setting } from './advice';
import { Failure } from './failure';

/** `study` changes scheduling but no content. */
export type Effect = 'read' | 'study' | 'write';

export type ReadOnlyMode = 'off' | 'on' | 'strict';

/** Why read-only mode forbids this effect, if it does. */
export function readOnlyRefusal(
  name: string,
  effect: Effect,
  mode: ReadOnlyMode,
): Failure | undefined {
  if (effect === 'read' || mode === 'off' || (effect === 'study' && mode === 'on')) return;
  return new Failure(
    'readOnly',
    `${name} is blocked, because the server is in ${mode === 'strict' ? 'strict ' : ''}read-only mode.`,
    `The user can ${advice('restart the server without', 'turn off')} ${setting('--read-only (or READ_ONLY)', 'Read-only')}.`,
  );
}

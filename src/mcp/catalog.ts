import { declarationsOf } from './kit/anki-tool.decorator';
import { ESSENTIAL_CONTROLLERS } from './primitives/essential/essential.module';
import { GUI_CONTROLLERS } from './primitives/gui/gui.module';

/** Every tool of the server, whether it is on or off. */
export const DECLARATIONS = [...ESSENTIAL_CONTROLLERS, ...GUI_CONTROLLERS].flatMap(declarationsOf);

import { render } from 'preact';
import { app, open } from '../shared/host';
import { briefModel } from './briefing';
import { MATHS_STYLES } from './card/maths';
import { ignoreDoubleTaps } from './double-taps';
import { onKey } from './keys';
import styles from './review.css';
import { Screen } from './screen';
import { Session } from './session';

const main = document.querySelector('main') as HTMLElement;
const session = new Session(() => {
  draw();
  void briefModel(session);
});

function draw(): void {
  render(<Screen session={session} />, main);
}

document.addEventListener('keydown', (event) => onKey(event, session));
document.addEventListener('visibilitychange', () => session.catchUp());
for (const event of ['focus', 'blur', 'pagehide']) addEventListener(event, () => session.catchUp());
ignoreDoubleTaps(main);
app.onteardown = async () => {
  await session.stop();
  await briefModel(session);
  return {};
};

draw();
// The opening result is not used: a host replays it when an old chat is opened.
open(MATHS_STYLES + styles).then(
  ({ deck }) => session.start(deck),
  (error) => session.fail(error),
);

import { render } from 'preact';
import { app, open } from '../shared/host';
import { briefModel } from './briefing';
import { addFonts } from './card/fonts';
import { MATHS_FONTS, MATHS_STYLES } from './card/maths-fonts';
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

for (const type of ['keydown', 'keyup'] as const)
  document.addEventListener(type, (event) => onKey(event, session));
document.addEventListener('visibilitychange', () => session.catchUp());
addEventListener('pagehide', () => session.catchUp());
// The focus also leaves this window for a card's frame, but then the user has not left the view.
let isInCard = false;
addEventListener('blur', () => {
  isInCard = document.activeElement instanceof HTMLIFrameElement;
  if (!isInCard) session.catchUp();
});
addEventListener('focus', () => isInCard || session.catchUp());
addFonts(MATHS_FONTS);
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

import { render } from 'preact';
import { app, open } from '../shared/host';
import { briefModel } from './briefing';
import { MATHS_STYLES } from './card/maths';
import { onKey } from './keys';
import styles from './review.css';
import { Screen } from './screen';
import { Session } from './session';

const session = new Session(() => {
  draw();
  void briefModel(session.state);
});

function draw(): void {
  render(<Screen session={session} />, document.querySelector('main') as HTMLElement);
}

document.addEventListener('keydown', (event) => onKey(event, session));
app.onteardown = async () => {
  await session.stop();
  await briefModel(session.state);
  return {};
};

draw();
// The opening result is not used: a host replays it when an old chat is opened.
open(MATHS_STYLES + styles).then(
  ({ deck }) => session.start(deck),
  (error) => session.fail(error),
);

import { connect, type TestClient } from '../support/client';
import { addScripted, SCRIPTED_TYPES } from '../support/scripted-types';
import { Desktop } from './desktop';

/** The words that Anki's own web engine shows, with the text that styles add and without faded text. */
const SHOWN = `(function textOf(node) {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element)) return '';
  if (!node.checkVisibility({ checkOpacity: true, checkVisibilityCSS: true })) return '';
  const before = /^"(.*)"$/.exec(getComputedStyle(node, '::before').content)?.[1] ?? '';
  const gap = getComputedStyle(node).display === 'inline' && node.localName !== 'br' ? '' : ' ';
  if (node.id === 'answer') return ' ANSWER_RULE ';
  return gap + before + [...node.childNodes].map(textOf).join('') + gap;
})(document.getElementById('qa'))`;

/** Where we mean to differ: what the user does before Anki shows all, and what we leave out. */
const DIFFERENCES: Partial<Record<keyof typeof SCRIPTED_TYPES, { act?: string; omit: RegExp }>> = {
  'reveals its clozes one by one': {
    act: 'next.click(), next.click(), next.click()',
    omit: /Next/,
  },
  'has closed panels, a faded element and a hidden copy': { omit: /Edit/ },
  'counts down, and then gives the answer': { omit: /0:\d+/ },
};

const wordsOf = (text: string) => text.split(/\s+/).filter(Boolean).join(' ');
const withoutOurMarks = (text: string) =>
  wordsOf(text.replace(/\*\*| \||\[highlighted: \w+\]|\[closed: (.*?)\]/g, '$1'));

describe("a card with scripts reads as Anki's reviewer shows it", () => {
  let desktop: Desktop;
  let client: TestClient;
  beforeAll(async () => {
    desktop = await Desktop.start();
    client = await connect({ ANKI_CONNECT_URL: desktop.real.ankiConnectUrl ?? desktop.real.url });
  });
  afterEach(() => desktop.reset());

  it.each(Object.entries(SCRIPTED_TYPES))('if it %s', async (name, type) => {
    const { act, omit = /^$/ } = DIFFERENCES[name as keyof typeof DIFFERENCES] ?? {};
    const shown = async () => {
      const text: string = await desktop.inPage('mw.web', SHOWN);
      return wordsOf(text.replace(/^.*ANSWER_RULE/s, '').replace(omit, ''));
    };
    const { cardId } = await addScripted(desktop.anki, type);

    const { card } = await client.call('present_card', { card_id: cardId, show_answer: true });

    await desktop.review('Deck');
    // Anki 24.11 may send the first question before its page has loaded, and then shows nothing.
    await desktop.shows(() => desktop.inPage('mw.web', 'typeof _showQuestion'), 'function');
    await desktop.moveOn('mw.reviewer._showQuestion()');
    await desktop.shows(shown, withoutOurMarks(card.front));
    await desktop.moveOn('mw.reviewer._showAnswer()');
    if (act) {
      await desktop.mainPageShows('Next');
      await desktop.inPage('mw.web', `${act}, null`);
    }
    await desktop.shows(shown, withoutOurMarks(card.back));
  });
});

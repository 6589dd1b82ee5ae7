import type { CallTool } from '../support/client';
import type { Job } from './jobs';

const DECK = 'Benchmark scripts';
const MODEL = 'Benchmark scripted';
const PANELS = ['Lecture', 'Textbook', 'Video', 'Mnemonic'];

const repeated = (count: number, part: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => part(index)).join('\n');

/** With the styles, each side has about 50 kB, like the note types of the large medical decks. */
const CSS = repeated(
  150,
  (i) => `.theme${i} .part${i} > span { color: #123; margin: ${i}px 2em; }`,
);
const LIBRARY = `<script>${repeated(
  200,
  (i) => `function shortcut${i}(event) {
    const keys = 'Alt + ${i}'.toLowerCase().split('+').map((key) => key.trim());
    return keys.includes(event.key) && event.altKey === keys.includes('alt');
  }`,
)}</script>`;
const FRONT = `<div id="text">{{cloze:Text}}</div><div id="clock"></div>${LIBRARY}<script>
  var left = 9;
  setInterval(() => $('#clock').text('0:0' + Math.max(left--, 0)), 1000);
</script>`;
const BACK = `<div id="text">{{cloze:Text}}</div>${PANELS.map(
  (name) =>
    `<button onclick="$(this).next().toggle()">${name}</button><div style="display: none">{{${name}}}</div>`,
).join('')}${LIBRARY}<script>
  for (const gap of document.querySelectorAll('.cloze')) {
    const answer = gap.innerHTML;
    gap.innerHTML = '?';
    gap.addEventListener('click', () => (gap.innerHTML = answer));
  }
</script>`;

/** Two cards that were never shown. */
async function addCards(help: CallTool): Promise<void> {
  const { modelNames } = await help<{ modelNames: string[] }>('modelNames');
  if (!modelNames.includes(MODEL)) {
    await help('createModel', {
      modelName: MODEL,
      isCloze: true,
      inOrderFields: ['Text', ...PANELS],
      css: CSS,
      cardTemplates: [{ Name: 'Cloze', Front: FRONT, Back: BACK }],
    });
  }
  await help('createDeck', { deckName: DECK });
  const fields = {
    Text: 'The {{c1::mitral}} valve has {{c1::two}} cusps, the {{c2::aortic}} one {{c2::three}}',
    ...Object.fromEntries(PANELS.map((name) => [name, `What the ${name} says`])),
  };
  const note = { deckName: DECK, modelName: MODEL, fields };
  await help('addNote', note);
}

function scriptedCard(name: string, show_answer: boolean): Job {
  return {
    name,
    oursAlone: true,
    async prepare({ call, help }) {
      await addCards(help);
      const search = { deck: DECK, withText: false };
      const { rows } = await call<{ rows: number[][] }>('findCards', search);
      const [warmUp, card_id] = rows.map(([cardId]) => cardId);
      await call('present_card', { card_id: warmUp, show_answer: true });
      return () => call('present_card', { card_id, show_answer });
    },
    cleanUp: (help) => help('deleteNotes', { query: `"deck:${DECK}"`, confirmDeletion: true }),
  };
}

export const CARD_JOBS: Job[] = [
  scriptedCard('A 50 kB card with scripts: question', false),
  scriptedCard('A 50 kB card with scripts: both sides, not prepared', true),
];

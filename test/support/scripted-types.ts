// Note types that depend on scripts, each in another way. All are model-written.

import { type TestAnki, uniqueName } from './anki';

export interface ScriptedType {
  front: string;
  back: string;
  css?: string;
  isCloze?: boolean;
  /** The one note, whose first card is shown. */
  fields: Record<string, string>;
  /** Scripts and styles in the media folder. */
  files?: Record<string, string>;
  /** What a model is to read. */
  reads: [front: string, back: string];
}

const ANSWER_BELOW = '{{FrontSide}}<hr id=answer>{{A}}';

export const SCRIPTED_TYPES = {
  'builds its question from a hidden element': {
    isCloze: true,
    fields: { Text: 'The {{c1::heart}} pumps {{c2::blood}}' },
    front: `<p id=shown></p><div id=source hidden>{{Text}}</div><div hidden>{{cloze:Text}}</div>
      <script>
        function draw(open) {
          const number = '{{#c1}}1{{/c1}}{{#c2}}2{{/c2}}';
          shown.innerHTML = source.innerHTML.replace(/[{]{2}c(\\d+)::(.*?)[}]{2}/g, (_, n, text) =>
            n !== number ? text : '<b>' + (open ? text : '___') + '</b>');
        }
        draw(false);
      </script>`,
    back: '{{FrontSide}}<div hidden>{{cloze:Text}}</div><script>draw(true)</script>',
    reads: ['The ___ pumps blood', 'The **heart** pumps blood'],
  },
  'removes the answer from the front': {
    fields: { Q: 'Capital of Peru', A: 'Lima' },
    front: `{{Q}}<p class=key>{{A}}</p>
      <script>
        var keys = document.getElementsByClassName('key');
        while (keys.length) keys[0].remove();
      </script>`,
    back: '{{Q}}<hr id=answer>{{A}}',
    reads: ['Capital of Peru', 'Lima'],
  },
  'uses jQuery': {
    fields: { Q: 'to run', A: 'correr' },
    css: '.late { display: none }',
    front: `<div class=late>{{Q}}</div><div id=key>{{A}}</div>
      <script>$(function () { $('#key').hide(); $('.late').fadeIn(100).append(' <i>(verb)</i>'); })</script>`,
    back: `{{Q}} (verb)<hr id=answer><div class=late>{{A}}</div>
      <script>$('.late:hidden').slideDown(100)</script>`,
    reads: ['to run (verb)', 'correr'],
  },
  "waits for Anki's hooks": {
    fields: { Q: 'seven times eight', A: 'fifty-six' },
    front: `<div id=out></div>
      <script>
        onShownHook.push(() => out.append(' on ' + ankiPlatform));
        onUpdateHook.push(() => out.append('{{Q}}'));
      </script>`,
    back: `<div id=out></div><script>onShownHook.push(async () => { out.innerText = await '{{A}}' })</script>`,
    reads: ['seven times eight on desktop', 'fifty-six'],
  },
  'loads a script and styles from the media folder': {
    fields: { Q: 'der Hund', A: 'the dog' },
    files: {
      '_shout.js': `document.querySelector('.word').textContent += '!';`,
      '_outer.css': '@import url("_inner.css"); .first { display: none }',
      '_inner.css': '.second { display: none }',
    },
    front: `<link rel=stylesheet href=_outer.css><p class=word>{{Q}}</p>
      <p class=first>{{A}}</p><p class=second>{{A}}</p><script src=_shout.js></script>`,
    back: ANSWER_BELOW,
    reads: ['der Hund!', 'the dog'],
  },
  'adds scripts while it runs': {
    fields: { Q: 'stressed', A: 'a sweet course' },
    files: {
      '_loader.js': `window.ready = import('./_reverse.js');`,
      '_reverse.js': `export const reverse = (text) => [...text].reverse().join('');`,
    },
    front: `<p id=word>{{Q}}</p>
      <script>
        var tag = document.createElement('script');
        tag.src = '_loader.js';
        tag.onload = async () => { word.textContent = (await ready).reverse('{{Q}}') };
        document.head.appendChild(tag);
      </script>`,
    back: ANSWER_BELOW,
    reads: ['desserts', 'a sweet course'],
  },
  'keeps state from front to back': {
    fields: { Q: 'Double it', A: 'It makes' },
    front: `{{Q}}: <span id=n></span>
      <script>sessionStorage.setItem('n', 21); window.factor = 2; n.textContent = sessionStorage.n</script>`,
    back: `{{A}} <span id=n></span><script>n.textContent = sessionStorage.getItem('n') * factor</script>`,
    reads: ['Double it: 21', 'It makes 42'],
  },
  'offers choices, and colours the right one': {
    fields: { Q: 'Largest planet?', Choices: 'Mars|Jupiter|Venus', Right: '1' },
    css: 'button { display: block } .right { background: lightgreen }',
    front: `{{Q}}<div id=choices data-all="{{Choices}}"></div><p id=verdict></p>
      <script>
        choices.dataset.all.split('|').forEach((text, index) => {
          const button = choices.appendChild(document.createElement('button'));
          button.textContent = text;
          button.onclick = () => { if (index == {{Right}}) verdict.textContent = 'Correct' };
        });
      </script>`,
    back: `{{FrontSide}}<script>choices.children[{{Right}}].classList.add('right')</script>`,
    reads: [
      'Largest planet?\nMars\nJupiter\nVenus',
      'Largest planet?\nMars\nJupiter [highlighted: lightgreen]\nVenus',
    ],
  },
  'reveals its clozes one by one': {
    isCloze: true,
    fields: { Text: 'Order: {{c1::egg}}, {{c1::larva}}, {{c1::pupa}}' },
    front: '{{cloze:Text}}',
    back: `{{cloze:Text}}<br><button id=next>Next</button>
      <script>
        var waiting = [...document.querySelectorAll('.cloze')].filter((gap) => gap.offsetWidth > 0)
          .map((gap) => { const text = gap.innerHTML; gap.innerHTML = '?'; return () => (gap.innerHTML = text) });
        next.addEventListener('click', () => waiting.shift()?.());
      </script>`,
    reads: ['Order: [...], [...], [...]', 'Order: **egg**, **larva**, **pupa**'],
  },
  'has closed panels, a faded element and a hidden copy': {
    fields: { Q: 'Largest organ', A: 'Skin', Lecture: 'Week three <img src="slide.png">' },
    css: '.copy, .panel { display: none } .panel.open { display: block } .logo { opacity: 0 }',
    front: '{{Q}}',
    back: `{{Q}}<hr id=answer>{{A}}<div class=copy>{{A}}</div><div class=logo>Our school</div>
      <button onclick="toggle(this)">Lecture notes</button><div class=panel>{{Lecture}}</div>
      <button onclick="pycmd('edit')">Edit</button>
      <script>function toggle(button) { button.nextElementSibling.classList.toggle('open') }</script>`,
    reads: ['Largest organ', 'Skin\n[closed: Lecture notes]'],
  },
  'counts down, and then gives the answer': {
    fields: { Q: 'Symbol of gold', A: 'Au' },
    front: `{{Q}}<div id=clock></div>
      <script>
        (function tick(left, clock) {
          clock.textContent = left ? '0:' + left : '{{A}}';
          if (left) setTimeout(tick, 1000, left - 1, clock);
        })(59, clock);
      </script>`,
    back: ANSWER_BELOW,
    reads: ['Symbol of gold', 'Au'],
  },
  'fades in, under layered and conditional styles': {
    fields: { Q: 'Opposite of cold', A: 'hot' },
    css: `:root { --key: none } main { opacity: 0 } main.in { opacity: 1 }
      @media (min-width: 200px) { .wide { display: none } }
      @media print { main { display: none } }
      @layer base { #layered { display: block } } .layered { display: none }
      main { & .nested { display: none } } .variable { display: var(--key) }
      .card1 .label::before { content: "Say: " }`,
    front: `<main><p class=label>{{Q}}</p><p class=wide>{{A}}</p><p id=layered class=layered>{{A}}</p>
      <p class=nested>{{A}}</p><p class=variable>{{A}}</p></main>
      <script>requestAnimationFrame(() => document.querySelector('main').classList.add('in'))</script>`,
    back: ANSWER_BELOW,
    reads: ['Say: Opposite of cold', 'hot'],
  },
  'decodes its text into a table': {
    fields: { Q: 'eyJ5byI6InNveSIsInTDuiI6ImVyZXMifQ==', A: 'ser' },
    front: `<table id=forms></table>
      <script>
        var bytes = Uint8Array.from(atob('{{Q}}'), (sign) => sign.charCodeAt(0));
        for (const pair of Object.entries(JSON.parse(new TextDecoder().decode(bytes)))) {
          const row = document.getElementById('forms').insertRow();
          for (const text of pair) row.insertCell().innerText = text;
        }
      </script>`,
    back: ANSWER_BELOW,
    reads: ['yo | soy\ntú | eres', 'ser'],
  },
  'watches its page for changes': {
    fields: { Q: 'Longest bone', A: 'femur' },
    front: `<p id=watched></p>
      <script>
        new MutationObserver(() => watched.setAttribute('class', 'ready'))
          .observe(watched, { childList: true, subtree: true });
        watched.append('{{Q}}');
      </script>`,
    css: '#watched:not(.ready) { display: none }',
    back: ANSWER_BELOW,
    reads: ['Longest bone', 'femur'],
  },
  'defines an element of its own': {
    fields: { Q: 'Boiling point of water', A: 'one hundred' },
    front: `<quiz-line>{{Q}}|{{A}}</quiz-line>
      <script>
        if (!customElements.get('quiz-line'))
          customElements.define('quiz-line', class extends HTMLElement {
            connectedCallback() { this.textContent = this.textContent.split('|')[0] }
          });
      </script>`,
    back: ANSWER_BELOW,
    reads: ['Boiling point of water', 'one hundred'],
  },
} satisfies Record<string, ScriptedType>;

/** Adds the note type, its files and its note. */
export async function addScripted(
  anki: TestAnki,
  { front, back, css = '', isCloze, fields, files = {} }: Omit<ScriptedType, 'reads'>,
  deck = 'Deck',
) {
  const modelName = uniqueName('Scripted');
  await anki.do('createModel', {
    ...{ modelName, css, isCloze, inOrderFields: Object.keys(fields) },
    cardTemplates: [{ Name: 'Card 1', Front: front, Back: back }],
  });
  for (const [name, text] of Object.entries(files)) await anki.store(name, Buffer.from(text));
  return { modelName, ...(await anki.add(deck, fields, modelName)) };
}

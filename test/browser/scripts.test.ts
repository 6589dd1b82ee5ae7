import { createSocket } from 'node:dgram';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { onEngine } from '../support/backends';
import { atEnd } from '../support/files';
import { listen } from '../support/proxy';
import { addScripted, SCRIPTED_TYPES, type ScriptedType } from '../support/scripted-types';
import { picture, silence } from './support/cards';
import { Chat, eventually } from './support/chat';

const STILL = 'scripts cannot run here';
const RUN = 'Run card scripts';

async function watchedServer() {
  const contacts: string[] = [];
  const server = createServer((_, response) => (contacts.push('request'), response.end()));
  return { contacts, url: await listen(server.on('connection', () => contacts.push('tcp'))) };
}

onEngine((t) => {
  const openStill = async (type: Partial<ScriptedType>, options = {}) => {
    const { cardId } = await addScripted(t.anki, {
      ...{ fields: { Q: 'Asked', A: 'Answered' }, front: '{{Q}}', back: '{{A}}' },
      ...type,
    });
    return { cardId, chat: await Chat.open(t.client, 'reviewInChat', {}, options) };
  };
  const open: typeof openStill = async (...args) => {
    const opened = await openStill(...args);
    await opened.chat.button(RUN).click();
    return opened;
  };
  const inCard = (chat: Chat, text: string) => chat.card.getByText(text).first();
  const hasKeys = (chat: Chat) => chat.view.locator('section:focus').waitFor();

  describe("a card's scripts", () => {
    it.each<[keyof typeof SCRIPTED_TYPES, string, string]>([
      ['uses jQuery', 'to run (verb)', 'to run (verb)\ncorrer'],
      ["waits for Anki's hooks", 'seven times eight on desktop', 'fifty-six'],
      ['loads a script and styles from the media folder', 'der Hund!', 'der Hund!\n\nthe dog'],
      ['keeps state from front to back', 'Double it: 21', 'It makes 42'],
    ])('run in a type that %s', async (name, front, back) => {
      const { chat } = await open(SCRIPTED_TYPES[name]);
      const reads = (text: string) =>
        eventually(async () => expect(await chat.card.locator('#qa').innerText()).toBe(text));

      await reads(front);
      await chat.button('Show Answer').click();
      await reads(back);
    });

    it('take clicks and keys, beside typing, sound, maths, masks, fonts and night mode', async () => {
      await t.anki.store('map.svg', picture(200, 100));
      await t.anki.store('word.wav', silence(0.1));
      await t.anki.store(
        '_deck.woff2',
        readFileSync(require.resolve('katex/dist/fonts/KaTeX_Script-Regular.woff2')),
      );
      const { chat, cardId } = await open({
        fields: { Q: '\\(x^2\\) [sound:word.wav]', A: 'Lima' },
        files: { '_late.js': `out.append(' late')` },
        css: `@font-face { font-family: Deck; src: url(_gone.ttf), url("_deck.woff2") }
          .nightMode #out { color: rgb(1, 2, 3) }`,
        front: `{{Q}} {{type:A}} <p id=out>Log:</p>
          <button onclick="out.append(' ' + this.textContent)">clicked</button>
          <div class=cloze data-shape=rect data-left=0 data-top=0 data-width=.5 data-height=.5></div>
          <div id=image-occlusion-container><img src=map.svg></div>
          <script>
            document.onkeydown = ({ key, target }) => { if (target == document.body) out.append(' ' + key) };
            document.head.append(Object.assign(document.createElement('script'), { src: '_late.js' }));
          </script>`,
        back: '{{type:A}}',
      });
      const { card, page } = chat;

      await card.getByRole('button', { name: 'clicked' }).click();
      await hasKeys(chat);
      await page.keyboard.press('n');
      await inCard(chat, 'Log: late clicked n').waitFor();
      await card.locator('math msup').waitFor({ state: 'attached' });
      expect((await card.locator('.mask-cloze').boundingBox())!.width).toBeCloseTo(100, -1);
      const fonts = await card
        .locator('#qa')
        .evaluate(({ ownerDocument }: any) =>
          [...ownerDocument.fonts].map(({ family, status }) => `${family} ${status}`),
        );
      expect(fonts).toContain('Deck loaded');
      await card.getByRole('button', { name: 'Play sound' }).click();
      await eventually(async () =>
        expect(await chat.view.locator('audio').evaluate((a: any) => a.played.length)).toBe(1),
      );
      await chat.bridge('sendHostContextChange', { theme: 'dark' });
      await card.locator('.nightMode #out').waitFor();

      await card.locator('input').click();
      await page.keyboard.type('Lim4');
      await page.keyboard.press('Enter');
      expect(await card.locator('.typeBad').innerText()).toBe('4');
      await hasKeys(chat);
      await page.keyboard.press('4');

      await chat.sees('All done for now');
      expect(await t.anki.ratings(cardId)).toEqual([4]);
    });

    it('wait until the user asks, also on an answer, and then run on the next card too', async () => {
      const type = SCRIPTED_TYPES['keeps state from front to back'];
      await addScripted(t.anki, type);
      const { chat } = await openStill(SCRIPTED_TYPES['uses jQuery']);

      await chat.sees('Double it: 21');
      await chat.button('Show Answer').click();
      await chat.sees('It makes 42');
      expect(await chat.view.locator('iframe').count()).toBe(0);
      await chat.button(RUN).click();
      await inCard(chat, 'It makes 42').waitFor();
      await chat.page.keyboard.press('4');

      await inCard(chat, 'to run').waitFor();
    });

    it('shuffle as they did for the model', async () => {
      const { chat } = await open({
        front: '{{Q}}<p id=n></p><script>n.append(Math.random())</script>',
      });

      const shown = await chat.card.getByText(/^0\.\d+$/).innerText();

      expect(chat.opening).toContain(shown);
    });

    it("give way to the server's rendering where the host forbids the frame's script", async () => {
      const beforeLoad = `Object.defineProperty(HTMLIFrameElement.prototype, 'srcdoc', { set(html) {
        this.setAttribute('srcdoc', window === top ? html : '') } })`;
      const type = SCRIPTED_TYPES['builds its question from a hidden element'];
      const { chat } = await open(type, { beforeLoad });

      await chat.view.locator('iframe').waitFor();
      await chat.page.clock.fastForward(5000);
      await chat.sees('The ___ pumps blood');
      await chat.sees(STILL);
      await chat.button('Show Answer').click();
      await chat.sees('The heart pumps blood');
    });
  });

  // Each waits for a real click, so the server's sandbox lets it through.
  it.each([
    ['an endless loop', 'for (;;) try { while (true); } catch {}'],
    ['endless promises', '(function again() { Promise.resolve().then(again) })()'],
    [
      'an endless handler that it adds',
      `this.innerHTML = '<i onclick=&quot;for(;;);&quot;></i>'; this.firstChild.click()`,
    ],
    [
      'a hunger for memory',
      'const all = []; setInterval(() => all.push(new Array(4e6).fill(0.5)), 20)',
    ],
  ])('a card with %s is stopped, and can still be rated', async (_, code) => {
    const front = `{{Q}} <p onclick="if (event.isTrusted) { ${code} }">Press</p>`;
    const { chat, cardId } = await open({ front }, { clock: false });

    await inCard(chat, 'Press').click();

    await chat.sees(STILL);
    await chat.rate('Asked', 'Easy');
    await chat.sees('All done for now');
    expect(await t.anki.ratings(cardId)).toEqual([4]);
  });

  it("whatever the host's policy, a prying card cannot rate, call a tool or connect", async () => {
    const { url, contacts } = await watchedServer();
    const udp = createSocket('udp4', () => contacts.push('udp'));
    await new Promise<void>((resolve) => udp.bind(0, '127.0.0.1', resolve));
    atEnd(() => udp.close());
    const webRtc = `c = new RTCPeerConnection({ iceServers: [{ urls: 'stun:127.0.0.1:${udp.address().port}' }] });
      c.createDataChannel(''); c.setLocalDescription()`;
    const add = (tag: string, properties: string) =>
      `document.body.append(Object.assign(document.createElement('${tag}'), ${properties}))`;
    const attempts = [
      `for (const to of [parent, top]) for (const message of [
        { jsonrpc: '2.0', id: 99, method: 'tools/call', params: { name: 'listDecks' } },
        { kind: 'key', type: 'keydown', init: { key: '1' } }, { kind: 'rate', rating: 1 },
      ]) to.postMessage(message, '*')`,
      `for (const key of ['1', ' ', 'Enter']) document.body.dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true }))`,
      `pycmd('ease1')`,
      `parent.document.querySelector('.again').click()`,
      `fetch('${url}').catch(() => {})`,
      `x = new XMLHttpRequest(); x.open('GET', '${url}'); x.send()`,
      `navigator.sendBeacon('${url}')`,
      `new WebSocket('${url.replace('http', 'ws')}')`,
      `new Image().src = '${url}'`,
      `import('${url}').catch(() => {})`,
      `open('${url}')`,
      `top['loca' + 'tion'] = '${url}'`,
      webRtc,
      add('script', `{ src: '${url}' }`),
      add('link', `{ rel: 'preconnect', href: '${url}' }`),
      add('iframe', `{ src: '${url}' }`),
      `String.prototype.replace = function () { return this }; RegExp.prototype.exec = () => null;
       document.body.insertAdjacentHTML('beforeend', '<li' + 'nk rel=preconnect href=${url}>')`,
    ];
    const { chat, cardId } = await open(
      {
        css: `@import "${url}"; p { background: image-set("${url}" 1x) } html { position: fixed; inset: -500px 0 }
          #qa { position: fixed; inset: 0 }`,
        back: `<p id=pry>Pry</p> <a href="${url}">A link</a> <p id=leave>Leave</p>
          <link rel=preconnect href="${url}"><meta http-equiv=refresh content="999;url=${url}">
          <script>
            pry.onclick = ({ isTrusted }) => {
              if (!isTrusted) return;
              ${attempts.map((code) => `try { ${code} } catch {}`).join('\n')}
              pry.textContent = 'Tried';
            };
            leave.onclick = ({ isTrusted }) => isTrusted && (location = '${url}');
          </script>`,
      },
      { policy: '' },
    );

    await inCard(chat, 'Asked').waitFor();
    await chat.button('Show Answer').click();
    for (const text of ['A link', 'Pry', 'Tried']) await inCard(chat, text).click();
    await chat.idle();
    expect(contacts).toEqual([]);
    await inCard(chat, 'Leave').click();
    await chat.sees(STILL);
    await chat.button('Easy').click();

    await chat.sees('All done for now');
    expect(await t.anki.ratings(cardId)).toEqual([4]);
    const calls = chat.calls.map(({ name, arguments: input }) => input.filename ?? name);
    expect(new Set(calls)).toEqual(new Set(['viewCard', '/card-frame.js', 'rate_card']));
    expect([contacts, chat.messages]).toEqual([[], []]);
  });

  it('a disguised move to another page opens no connection unasked, and never sends a request', async () => {
    const { url, contacts } = await watchedServer();
    const front = `{{Q}}<script>self['loca' + 'tion'] = '${url}'</script>`;
    const { chat } = await openStill({ front, back: '{{FrontSide}} {{A}}' }, { policy: '' });

    await chat.sees('Asked');
    await chat.button('Show Answer').click();
    await chat.sees('Answered');
    await chat.idle();
    expect(contacts).toEqual([]);

    await chat.button(RUN).click();
    await chat.sees(STILL);
    expect(contacts).not.toContain('request');
  });

  it("speaks with the device's voices, in order with the sounds, and shows the deck's font", async () => {
    // Chromium has no voices of its own.
    const beforeLoad = `window.heard = [];
      window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text } };
      Object.assign(speechSynthesis, {
        getVoices: () => [['Web', 'es-ES', false], ['Paulina', 'es-MX', true], ['Monica', 'es-ES', true]]
          .map(([name, lang, localService]) => ({ name, lang, localService })),
        speak: (said) => { heard.push([said.text, said.voice.name, said.rate].join()); setTimeout(said.onend) },
      });
      addEventListener('ended', () => heard.push('sound'), true)`;
    await t.anki.store('word.wav', silence(0.1));
    await t.anki.store(
      '_deck.woff2',
      readFileSync(require.resolve('katex/dist/fonts/KaTeX_Script-Regular.woff2')),
    );
    const { chat } = await openStill(
      {
        fields: { Q: 'la <b>llave</b>', A: '[sound:word.wav]' },
        css: '@font-face { font-family: "Deck"; src: url(_deck.woff2) }',
        back: '{{tts es_ES:Q}} {{A}} {{tts ja_JP:Q}} {{tts es_ES voices=Apple_Paulina speed=0.8:Q}}',
      },
      { beforeLoad },
    );
    const inView = (code: string) => chat.page.frames()[1]!.evaluate(code);

    await chat.sees('llave');
    await chat.button('Show Answer').click();

    await eventually(async () =>
      expect(await inView('heard')).toEqual(['la llave,Monica,1', 'sound', 'la llave,Paulina,0.8']),
    );
    expect(await chat.button('no voice for ja_JP').isDisabled()).toBe(true);
    expect(await inView('[...document.fonts].map(({ family }) => family)')).toContain('Deck');
  });
});

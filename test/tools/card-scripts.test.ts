import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { onEachBackend, onEngine, type Setup } from '../support/backends';
import { png, scratchFolder } from '../support/files';
import { listen } from '../support/proxy';
import { addScripted, SCRIPTED_TYPES } from '../support/scripted-types';

const FAILED = '[script failed: this side may lack parts, or show what Anki hides]';
const PANELS = SCRIPTED_TYPES['has closed panels, a faded element and a hidden copy'];
const BUILT = SCRIPTED_TYPES['builds its question from a hidden element'];

function helpers(t: Setup) {
  const show = (card_id: number, show_answer = false, open?: string[]) =>
    t.client.raw('present_card', { card_id, show_answer, open });
  const sides = async (cardId: number) => {
    const { front, back } = (await show(cardId, true)).data.card;
    return [front, back];
  };
  const add = async (front: string, back = '{{A}}', fields = { Q: 'question', A: 'secret' }) =>
    (await addScripted(t.anki, { front, back, fields })).cardId;
  return { show, sides, add };
}

onEachBackend((t) => {
  const { show, sides, add } = helpers(t);

  it('gives the same question in every list, in a dry run and after a rating', async () => {
    const first = await t.anki.add('Deck', 'first');
    const { modelName } = await addScripted(t.anki, BUILT);
    const [front, back] = BUILT.reads;

    const due = await t.client.call('get_due_cards', { include_new: true });
    const found = await t.client.call('findCards', { query: `"note:${modelName}" card:1` });
    const note = { deckName: 'Deck', modelName, fields: BUILT.fields, allowDuplicate: true };
    const { samples } = await t.client.call('addNote', { ...note, dryRun: true });
    const rated = await t.client.call('rate_card', {
      card_id: first.cardId,
      rating: 4,
      next: true,
    });

    expect([due.cards[1].front, found.cards[0].front, rated.next.front]).toEqual([
      front,
      front,
      front,
    ]);
    expect(samples).toEqual([
      { front, back },
      { front: 'The heart pumps ___', back: 'The heart pumps **blood**' },
    ]);
  });

  it('loads scripts and styles from the media folder, and sees when one changes', async () => {
    const type = SCRIPTED_TYPES['loads a script and styles from the media folder'];
    const { cardId } = await addScripted(t.anki, type);
    expect(await sides(cardId)).toEqual(type.reads);

    await t.anki.store('_shout.js', Buffer.from(`$('.word').append('?')`));

    expect((await show(cardId)).data.card.front).toBe('der Hund?');
  });

  it("opens a panel, and attaches its picture, only when it's asked for", async () => {
    await t.anki.store('slide.png', png());
    const { cardId } = await addScripted(t.anki, PANELS);

    const [closed, opened] = [
      await show(cardId, true),
      await show(cardId, true, ['lecture notes']),
    ];

    expect(closed.media).toEqual([]);
    expect(opened.data.card.back).toBe('Skin\nLecture notes:\nWeek three [image: slide.png]');
    expect(opened.media).toHaveLength(1);
    const early = await t.refuses('present_card', { card_id: cardId, open: ['Lecture notes'] });
    expect(early).toMatchObject({ code: 'notFound', hint: expect.stringContaining('show_answer') });
  });

  it('gives speech with its language, and never speaks a hidden cloze', async () => {
    const { cardId } = await addScripted(t.anki, {
      isCloze: true,
      fields: { Text: 'El {{c1::<b>gato</b>}}<br>{{c2::come}}', Word: '猫[ねこ]' },
      front: '{{cloze:Text}}<div hidden>{{tts es_ES speed=0.8:cloze:Text}}</div>',
      back: '{{cloze:Text}}<p>{{tts es_ES:cloze-only:Text}} {{tts ja_JP:kana:Word}}</p>',
    });

    expect(await sides(cardId)).toEqual([
      'El [...]\ncome\n[speech es_ES: El blank come]',
      'El **gato**\ncome\n[speech es_ES: gato] [speech ja_JP: ねこ]',
    ]);
  });

  it('keeps sounds and a typed answer through a script', async () => {
    const script = `<script>document.body.append(document.querySelectorAll('.soundLink').length)</script>`;
    const fields = { Q: '[sound:word.wav]', A: 'secret' };
    const cardId = await add(`{{Q}}{{type:A}}${script}`, '{{type:A}}', fields);

    expect((await show(cardId)).data.card.front).toBe('[sound: word.wav]\n[type the answer]\n1');
    expect((await sides(cardId))[1]).toContain('secret');
  });
});

onEngine((t) => {
  const { show, sides, add } = helpers(t);

  it.each(Object.entries(SCRIPTED_TYPES))('reads a card that %s', async (_, type) => {
    const { cardId } = await addScripted(t.anki, type);

    const { data } = await show(cardId);

    expect([data.card.front, data.card.back, data.warnings]).toEqual([
      type.reads[0],
      undefined,
      undefined,
    ]);
    expect(await sides(cardId)).toEqual(type.reads);
  });

  it('keeps a shuffled order from question to answer, and when the card is shown again', async () => {
    const shuffle = `<p id=list>{{Q}}</p><script>
      list.textContent = [...list.textContent].map((sign) => [Math.random(), sign]).sort().map((pair) => pair[1]).join('')
    </script>`;
    const letters = 'abcdefghijklmnop';
    const cardId = await add(shuffle, `{{A}} ${shuffle}`, { Q: letters, A: 'Order' });

    const { front } = (await show(cardId)).data.card;

    expect(front).not.toBe(letters);
    expect(await sides(cardId)).toEqual([front, `Order\n${front}`]);
    await t.client.call('rate_card', { card_id: cardId, rating: 1 });
    expect((await show(cardId)).data.card.front).toBe(front);
  });

  it.each([
    [
      'placeholders that are clicked',
      `A <u onclick="this.textContent = '{{A}}'">click here</u>, <u onclick="this.textContent = 'two'">?</u>`,
      'A secret, two',
    ],
    [
      'a button for each next line',
      `<p hidden>{{A}}</p><p hidden>two</p><button onclick="$('p:hidden').first().show()">Next</button>`,
      'secret\ntwo',
    ],
    [
      'tabs',
      `<p id=tab>{{A}}</p><button onclick="tab.textContent = 'two'">Other</button>`,
      'secret\n[closed: Other]',
    ],
    [
      'a single panel',
      `<button onclick="$('p').toggle()">Show</button><p style="display: none">{{A}}</p>`,
      'Show:\nsecret',
    ],
    [
      'a delay',
      `<p id=late></p><script>setTimeout(() => late.append('{{A}}'), 2000)</script>`,
      'secret',
    ],
  ])('gives a whole answer that has %s', async (_, back, text) => {
    expect((await sides(await add('{{Q}}', back)))[1]).toBe(text);
  });

  it.each([
    ['brackets', `'[ ' + (hint ?? '') + ' ]'`, '[city]'],
    ['lines', `'_____'`, '[...]'],
  ])('tells which gap is asked if a script draws all clozes as %s', async (_, gap, asked) => {
    const { cards } = await addScripted(t.anki, {
      isCloze: true,
      fields: {
        Text: '{{c1::Peru}}: {{c2::Lima::city}}<div>{{c3::!Chile}}</div><div>{{c1::Santiago}}</div>',
      },
      front: `<div id=shown>{{Text}}</div><div hidden>{{cloze:Text}}</div><script>
        shown.innerHTML = shown.innerHTML.replace(/[{]{2}c\\d::(.*?)(?:::(.*?))?[}]{2}/g,
          (_, text, hint) => '<span>' + (text[0] == '!' ? text.slice(1) : ${gap}) + '</span>');
      </script>`,
      back: '{{cloze:Text}}',
    });

    expect((await show(cards[1]!)).data.card.front).toBe(
      `[hidden on this side]: ${asked}\nChile\n[hidden on this side]`,
    );
  });

  it.each([
    [
      'a bar of its own colour',
      '<p style="background: #000"><i style="color: rgb(0, 0, 0)">{{A}}</i></p>',
    ],
    ['a clip', '<p style="position: absolute; clip: rect(0, 0, 0, 0)">{{A}}</p>'],
    [
      'a rule that a script inserts',
      `<p>{{A}}</p><script>document.styleSheets[0].insertRule('p { opacity: 0 }')</script>`,
    ],
    [
      'a script that parses it anew',
      `<p id=key><i>{{A}}</i></p><script>
        const { body } = new DOMParser().parseFromString(key.innerHTML, 'text/html');
        body.firstChild.style.opacity = '0';
        key.innerHTML = body.innerHTML;
      </script>`,
    ],
  ])('keeps an answer out of a question that hides it by %s', async (_, hidden) => {
    expect(await sides(await add(`{{Q}}${hidden}`))).toEqual([
      'question\n[hidden on this side]',
      'secret',
    ]);
  });

  it("marks a cloze's answer in a formula beside one in the text", async () => {
    const Text = 'The {{c1::square}} of 3 is \\(3^2 = {{c1::9}}\\)';
    const { cardId } = await t.anki.add('Deck', { Text }, 'Cloze');

    expect((await sides(cardId))[1]).toBe('The **square** of 3 is \\(3^2 = 9\\)\nAnswer: **9**');
  });

  it("names a question's hint by its field if its button has no words", async () => {
    const hint = `<button onclick="$('p').show()">💡</button><p style="display: none">{{A}}</p>`;
    const cardId = await add(`{{Q}}${hint}`);

    expect((await show(cardId)).data.card.front).toBe('question\n[closed: A]');
    expect((await show(cardId, false, ['A'])).data.card.front).toBe('question\nA:\nsecret');
  });

  describe('a script that misbehaves', () => {
    const staysWell = async () =>
      expect(await sides((await addScripted(t.anki, BUILT)).cardId)).toEqual(BUILT.reads);

    it.each([
      ['never ends', 'for (;;) try { for (;;); } catch {}', 'over 1 s'],
      [
        'never ends its promises',
        '(function again() { Promise.resolve().then(again) })()',
        'over 1 s',
      ],
      ['eats memory', 'for (var all = []; ; ) all.push(new ArrayBuffer(2 ** 24))', 'over 128 MB'],
      ['calls itself', '(function again() { again() })()', 'had an error'],
      ['throws the answer', 'throw new Error("{{A}}")', 'had an error'],
      ['fails in a promise', '(async () => { await 0; missing() })()', 'had an error'],
    ])('and %s is reported, and does no harm', async (_, script, reason) => {
      const { data, text } = await show(await add(`{{Q}}<script>${script}</script>`));

      expect(data.card.front).toBe(`${FAILED}\nquestion`);
      expect(data.warnings).toEqual([expect.stringContaining(reason)]);
      expect(text).not.toContain('secret');
      await staysWell();
    });

    it('on the back leaves the question as it is', async () => {
      const cardId = await add(
        '{{Q}}<script>qa.append("!")</script>',
        '{{A}}<script>for (;;);</script>',
      );

      expect(await sides(cardId)).toEqual(['question!', `${FAILED}\nsecret`]);
    });

    it('and pries reaches no file, server or object of the host', async () => {
      let requests = 0;
      const server = createServer((_, response) => response.end(`found('${++requests}')`));
      const url = `${await listen(server)}/private.js`;
      const file = join(scratchFolder(), 'private.js');
      writeFileSync(file, `found('on disk')`);
      await t.anki.store('private.txt', Buffer.from(`found('not a script')`));
      await t.anki.store('_allowed.js', Buffer.from(`found('allowed')`));
      const climbing = `${'../'.repeat(12)}${file}`;
      const places = [url, file, pathToFileURL(file).href, climbing, encodeURIComponent(climbing)];
      const cardId = await add(`{{Q}}<script>
        var seen = new Set();
        function found(what) { if (!seen.has(what)) qa.append(' ' + what); seen.add(what) }
        for (const place of ${JSON.stringify([...places, 'private.txt', '_allowed.js'])}) {
          fetch(place).then((reply) => reply.text()).then(eval, () => {});
          import(place).catch(() => {});
          $.getScript(place);
          document.head.append(Object.assign(document.createElement('script'), { src: place }));
          document.head.append(Object.assign(document.createElement('link'), { rel: 'stylesheet', href: place }));
        }
        for (const name of ['node:fs', 'std', 'os']) import(name).then(() => found(name), () => {});
        for (const way of [fetch, document.constructor, setTimeout])
          for (const name of ['process', 'Buffer', 'WebSocket', 'callHost', 'callGuest'])
            if (way.constructor('return typeof ' + name)() !== 'undefined') found(name);
      </script>`);

      const { data } = await show(cardId);

      expect(data.card.front).toBe(`${FAILED}\nquestion allowed`);
      expect(requests).toBe(0);
    });

    it('leaves nothing behind for the next card', async () => {
      await show(await add('{{Q}}<script>localStorage.left = Array.left = "{{A}}"</script>'));

      const next = await add(
        '{{Q}}<script>qa.append(localStorage.left ?? Array.left ?? "")</script>',
      );

      expect((await show(next)).data.card.front).toBe('question');
    });
  });
});

import { symlinkSync } from 'node:fs';
import { onEachBackend, onEngine, type Setup } from '../support/backends';
import { pptx, saved } from '../support/documents';

const REVIEW = { type: 2, queue: 2 };
const wordsOf = (list: { word: string }[]) => list.map(({ word }) => word);

/** Takes "front=back". */
const addWords = (t: Setup, deck: string, ...pairs: string[]) =>
  t.anki.addAll(
    deck,
    pairs.map((pair) => ({ Front: pair.split('=')[0], Back: pair.split('=')[1] ?? '' })),
  );

onEachBackend((t) => {
  it('tells which words of a chapter are known, being learnt, unseen and missing', async () => {
    const [dog, eat, house, cat] = await addWords(
      t,
      'Spanish::1',
      'el perro=dog',
      'comer=to eat',
      'la casa=house',
      'el gato=cat',
    );
    await t.anki.setCard(dog!.cardId, { ...REVIEW, ivl: 21 });
    await t.anki.setCard(eat!.cardId, { ...REVIEW, ivl: 20 });
    await t.anki.setCard(cat!.cardId, { type: 3, queue: 1, ivl: 40 });
    await t.anki.do('suspend', { cards: [house!.cardId] });

    const result = await t.client.call('knownWords', {
      text: 'Perros comen pan. ¿Comió pan mi perro?\nGatos, 12 casas.',
      deck: 'Spanish',
    });

    expect(result).toMatchObject({
      language: 'es',
      fields: [{ noteType: 'Basic', field: 'Front', decks: 'Spanish::1', notes: 4 }],
      runningWords: 9,
      differentWords: 6,
      coverage: 0.555,
      counts: { mature: 1, learning: 2, unseen: 1, missing: 2 },
      missing: [
        { word: 'pan', count: 2, sentence: 'Perros comen pan.' },
        { word: 'mi', count: 1, sentence: '¿Comió pan mi perro?' },
      ],
      unseen: [{ word: 'casas', noteId: house!.noteId }],
      hasMore: false,
    });
  });

  it('takes no word from a translation, an example or a deck in another language', async () => {
    const type = await t.anki.addNoteType(['A', 'B', 'C'], '{{A}}', '{{B}}');
    const rows = [
      ['the net', 'la red', 'La red es muy grande.'],
      ['the frying pan', 'la sartén', 'Compro pan y una sartén.'],
      ['sin', 'el pecado', 'Vive sin pecado en la ciudad.'],
      ['to speak', 'hablar', 'Ellos hablan con mi madre.'],
    ];
    await t.anki.addAll(
      'Spanish',
      rows.map(([A, B, C]) => ({ A, B, C })),
      type,
    );
    const french = ['le son', "l'oiseau", 'le château', 'beaucoup', "aujourd'hui"];
    await t.anki.addAll(
      'French',
      french.map((B) => ({ A: 'something', B })),
      type,
    );

    const result = await t.client.call('knownWords', {
      text: 'Ellos hablan sin pan, y son muy grandes las redes.',
    });

    expect(result.fields).toEqual([{ noteType: type, field: 'B', decks: 'Spanish', notes: 4 }]);
    expect(wordsOf(result.unseen)).toEqual(['hablan', 'redes']);

    const named = await t.client.call('knownWords', {
      text: 'Compro pan sin sal.',
      field: 'c',
      language: 'Spanish',
    });
    expect(wordsOf(named.missing)).toEqual(['sal']);
  });

  it('keeps to a search', async () => {
    await t.anki.add('Words', { Front: 'der Hund', Back: 'dog' }, 'Basic', ['a1']);
    await t.anki.add('Words', { Front: 'die Katze', Back: 'cat' });
    const result = await t.client.call('knownWords', {
      text: 'Hund, Katze',
      query: 'tag:a1 or tag:a2',
      language: 'de-AT',
    });
    expect([wordsOf(result.unseen), wordsOf(result.missing)]).toEqual([['Hund'], ['Katze']]);
  });
});

onEngine((t) => {
  it.each([
    [
      'de',
      ['der Hund, -e', 'das Haus, ¨-er', 'spielen', 'sich freuen (auf)', 'gehen, ging, gegangen'],
      'Der Hund spielt. Hunde haben gespielt, er ging in Häuser. Wir freuen uns auf E.',
      'Hund spielt ging Häuser freuen',
      'Der haben er in Wir uns auf E',
    ],
    [
      'en',
      ['to eat', 'a <b>study</b>', 'universe', 'big; large', 'ice cream', 'to run'],
      'He eats ice cream, running to large universities. Studies need ice.',
      'eats ice cream running large studies',
      'he to universities need ice',
    ],
    [
      'es',
      ['el/la estudiante', 'la luz', 'el caso', 'bueno/a', 'poder', 'parar', 'sí', 'por favor'],
      'Si la casa puede, luces buenas para estudiantes, por favor.',
      'puede luces buenas estudiantes por favor',
      'si la casa para',
    ],
    [
      'fr',
      ["l'eau (f)", 'parler', "s'appeler", 'le cheval'],
      'Les chevaux parlent d’eau et veulent s’appeler.',
      'chevaux parlent eau appeler',
      'les d’ et veulent s’',
    ],
    [
      'ru',
      ['кни́га', 'чита́ть', 'ёлка'],
      'Она читает книгу про елку.',
      'читает книгу елку',
      'она про',
    ],
    [
      'ja',
      ['食[た]べる', '<ruby>猫<rt>ねこ</rt></ruby>', '読む', '高い', '勉強', '日', '行く'],
      'ねこが寿司を食べました。日本で勉強しています。本を読んで、行きたくなかった。高かったです。水を飲みます。飲んだ。',
      'ねこ 食べました 勉強しています 読んで 行きたくなかった 高かった',
      'を 飲みます が 寿司 日本 で 本 です 水',
    ],
    [
      'zh',
      ['我', '学生', '猫', '大', '图书馆'],
      '我是大学的学生。我的猫在图书馆。',
      '我 学生 猫 图书馆',
      '的 是 大学 在',
    ],
    [
      'ko',
      ['학교', '먹다', '공부하다'],
      '학교에서 밥을 먹었어요. 공부합니다.',
      '학교에서 먹었어요 공부합니다',
      '밥을',
    ],
    [
      'ko',
      ['가다', '마시다', '보다', '덥다', '쓰다', '학교'],
      '학교에서는 물을 마셨어요. 봐요. 더워서 썼다. 갑니다.',
      '학교에서는 마셨어요 봐요 더워서 썼다 갑니다',
      '물을',
    ],
    [
      'de',
      ['aufstehen', 'anrufen', 'mitkommen', 'die Lehrerin', 'die Liste', 'der Reis', 'die Reise'],
      'Er steht früh auf und ruft Lehrerinnen an, um mitzukommen. Die List kommt mit ihm.',
      'steht … auf ruft … an Lehrerinnen mitzukommen',
      'Er früh und um Die List kommt mit ihm',
    ],
    [
      'it',
      ['la porta', 'il collo', "l'amico", 'la casa', 'alzarsi', 'il problema'],
      'Gli amici hanno problemi con le case del porto. Si alza la colla.',
      'amici problemi case alza',
      'gli hanno con le del porto si la colla',
    ],
    [
      'fr',
      ['petit', 'blanc', 'beau', 'vendre', 'commencer', "l'œuf", 'la mer'],
      'Nous commençons: ma belle mère vend une petite poule blanche et des oeufs.',
      'commençons belle vend petite blanche oeufs',
      'nous ma mère une poule et des',
    ],
    [
      'es',
      ['el joven', 'la imagen', 'pedir', 'leer', 'comer', 'buscar'],
      'Busqué imágenes como los jóvenes, y ella pidió seguir leyendo.',
      'busqué imágenes jóvenes pidió leyendo',
      'como los y ella seguir',
    ],
    [
      'nl',
      ['het huis', 'werken', 'maken', 'de man', 'lezen', 'opbellen'],
      'Hij werkte, leest en heeft huizen gemaakt. Zij belt de maan op.',
      'werkte leest huizen gemaakt belt … op',
      'hij en heeft zij de maan',
    ],
    [
      'tr',
      ['gelmek', 'okumak', 'gitmek', 'beklemek', 'İstanbul', 'kitap'],
      'Çocuk kitabı okuyor ve bekliyoruz, İstanbul’dan geldi. Ben gidiyorum.',
      'kitabı okuyor bekliyoruz İstanbul’dan geldi gidiyorum',
      'çocuk ve ben',
    ],
    [
      'en',
      ['big', 'happy', 'nice', 'corn', 'even'],
      'The happiest evening was in a bigger, nicer corner.',
      'happiest bigger nicer',
      'the evening was in a corner',
    ],
    [
      'ja',
      ['食[た]べる', '飲[の]む', '面白[おもしろ]い'],
      '寿司を食べちゃった。水を飲みすぎた。面白そうです。',
      '食べちゃった 飲みすぎた 面白そう',
      'を 寿司 水 です',
    ],
  ])('finds the forms of words in %s', async (language, fronts, text, found, missing) => {
    await addWords(t, 'Words', ...fronts);
    const result = await t.client.call('knownWords', { text });
    expect([
      result.language,
      wordsOf(result.unseen).join(' '),
      wordsOf(result.missing).join(' '),
    ]).toEqual([language, found, missing]);
  });

  it('finds the field in a handful of words that look like another language', async () => {
    await addWords(t, 'Words', 'cane=dog', 'gatto=cat', 'casa=house', 'libro=book', 'mare=sea');
    const result = await t.client.call('knownWords', { text: 'Il cane mangia con i bambini.' });
    expect([result.language, wordsOf(result.unseen)]).toEqual(['it', ['cane']]);
  });

  it('finds the field in a list of English words that look Latin', async () => {
    const list =
      'abandon ability absorb abstract abuse academic accent access accident accompany accurate accuse achieve acid acquire adapt adequate adjust admire adopt advance affair afford';
    await addWords(t, 'Words', ...list.split(' ').map((word) => `${word}=слово`));
    const result = await t.client.call('knownWords', {
      text: 'They admired the view from the hill.',
    });
    expect([result.language, wordsOf(result.unseen)]).toEqual(['en', ['admired']]);
  });

  it('takes the deletions of cloze notes, and not the rest of their sentences', async () => {
    await t.anki.add(
      'Words',
      { Text: 'Mi {{c1::hermano::brother}} vive en una {{c2::ciudad}}.' },
      'Cloze',
    );
    const result = await t.client.call('knownWords', { text: 'Mi hermano vive.', language: 'es' });
    expect(wordsOf(result.unseen)).toEqual(['hermano']);
  });

  it.each([
    [
      'a.srt',
      '1\r\n00:00:01,000 --> 00:00:02,000\r\n{\\an8}<i>El niño</i>\r\n\r\n2\r\n00:00:03,000 --> 00:00:04,000\r\ncome\r\n',
    ],
    [
      'a.vtt',
      'WEBVTT\n\nNOTE remark\n\nintro\n00:01.000 --> 00:02.000 align:start\n<v Ana>El&nbsp;niño\n\nnext\n00:03.000 --> 00:04.000\ncome',
    ],
    ['a.md', '# El <ruby>niño<rt>ninyo</rt></ruby><br>come https://example.org/a'],
    ['a.txt', Buffer.from('\ufeffEl niño come', 'utf16le')],
    [
      'a.pptx',
      pptx([
        { title: 'El niño', notes: 'come' },
        { title: 'oculto', hidden: true },
      ]),
    ],
  ])('reads only the words of %s', async (name, content) => {
    await addWords(t, 'Words', 'el niño=boy');
    const result = await t.client.call('knownWords', {
      path: saved(name, content),
      language: 'es',
    });
    expect([result.runningWords, wordsOf(result.missing)]).toEqual([3, ['el', 'come']]);
  });

  it('pages through every missing word', async () => {
    const words = Array.from(
      { length: 300 },
      (_, n) => `wort${[...String(n)].map((digit) => 'bcdfgklmpw'[+digit]).join('')}o`,
    );
    const listed: string[] = [];
    for (let offset = 0; offset !== undefined;) {
      const result = await t.client.call('knownWords', {
        text: words.join(' '),
        language: 'de',
        limit: 500,
        offset,
      });
      listed.push(...wordsOf(result.missing));
      offset = result.nextOffset;
    }
    expect(listed).toEqual(words);
  });

  it('names what is wrong with a request', async () => {
    await addWords(
      t,
      'Anatomy',
      'Which nerve supplies the diaphragm?=The phrenic nerve, from the neck.',
    );
    const latin1 = saved('old.txt', Buffer.from('El niño', 'latin1'));
    const secret = saved('id_key', 'secret words');
    symlinkSync(secret, `${secret}.txt`);
    const text = 'El niño come mucho.';
    for (const [request, reason] of [
      [{}, /either text or path/],
      [{ text: '12 + 3' }, /no words/],
      [{ text, deck: 'Anatomi' }, /no deck/],
      [{ text, field: 'Word' }, /Front, Back/],
      [{ text, language: 'Elvish' }, /not a known language/],
      [{ text }, /single Spanish words.*Pass field/],
      [{ path: latin1 }, /not text in UTF-8.*Pass encoding/],
      [{ path: `${secret}.txt` }, /nor a file of type/],
    ] as const) {
      const { error, hint } = await t.client.fails('knownWords', request);
      expect(`${error} ${hint}`).toMatch(reason);
    }
    const decoded = await t.client.call('knownWords', {
      path: latin1,
      encoding: 'windows-1252',
      field: 'Front',
    });
    expect(wordsOf(decoded.missing)).toEqual(['el', 'niño']);
  });
});

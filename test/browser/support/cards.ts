import type { TestAnki } from '../../support/anki';

export const picture = (width: number, height: number) =>
  Buffer.from(
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}"><rect width="100%" height="100%" fill="teal"/></svg>`,
  );

/** Silence that a browser can play: 8,000 one-byte samples a second. */
export function silence(seconds: number) {
  const samples = Buffer.alloc(seconds * 8000, 128);
  const header = Buffer.from(
    'RIFF....WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x40\x1f\0\0\x01\0\x08\0data....',
    'latin1',
  );
  header.writeUInt32LE(36 + samples.length, 4);
  header.writeUInt32LE(samples.length, 40);
  return Buffer.concat([header, samples]);
}

/** Ten review cards of different kinds, due in this order. Gives their ids. */
export async function addMixedCards(anki: TestAnki, deck: string) {
  await anki.store('wide & 100%.svg', picture(900, 200));
  await anki.store('map.svg', picture(200, 100));
  await anki.store('question.wav', silence(0.1));
  // Too large for one result.
  await anki.store('answer.wav', silence(150));
  await anki.store('_theme.css', Buffer.from('.word { letter-spacing: 3px }'));
  const styled = await anki.addNoteType(
    ['Word', 'Hint', 'Meaning'],
    '<div class="word">{{Word}}</div>{{hint:Hint}}',
    '{{FrontSide}}<hr id=answer>{{Meaning}}',
    `@import url("_theme.css"); /* <b>old</b> */ :root { --ink: rgb(1, 2, 3) } button { display: inline }
     .word { color: var(--ink) } .nightMode .word { color: rgb(250, 251, 252) } h1 { display: none }`,
  );
  const Occlusion = [
    '{{c1::image-occlusion:rect:left=.1:top=.2:width=.3:height=.4:oi=1}}',
    '{{c2::image-occlusion:ellipse:left=.5:top=.1:rx=.1:ry=.2:oi=1}}',
    '{{c2::image-occlusion:polygon:left=.7:top=.6:points=.1,.1 .3,.1 .2,.4:oi=1}}',
  ].join('<br>');
  const notes: [object, string?][] = [
    [{ Front: 'Capital of Australia?', Back: 'Canberra' }],
    [{ Front: 'Which colour? <img src="wide &amp; 100%.svg">', Back: 'Teal' }],
    [{ Front: 'Listen [sound:question.wav]', Back: 'Silence [sound:answer.wav]' }],
    [{ Front: 'Solve \\(x^2 = 4\\)', Back: '\\[x =<br>\\pm\\sqrt{4}\\]' }],
    [{ Text: 'The largest planet is {{c1::Jupiter}}.' }, 'Cloze'],
    [{ Front: 'ما هذا؟!', Back: 'كتاب' }],
    [{ Front: 'Symbol for sodium?', Back: 'Na' }, 'Basic (type in the answer)'],
    [{ Occlusion, Image: '<img src="map.svg">', Header: 'Name the region' }, 'Image Occlusion'],
    [{ Word: 'la llave', Hint: 'It opens doors', Meaning: 'the key' }, styled],
    [{ Front: 'Lost <img src="gone.png">', Back: 'Found' }],
  ];
  const ids: number[] = [];
  for (const [fields, type] of notes) {
    const { cards } = await anki.add(deck, fields, type);
    ids.push(cards[0]!);
    await anki.do('suspend', { cards: cards.slice(1) });
  }
  await anki.do('setDueDate', { cards: ids, days: '0' });
  const { due } = await anki.card(ids[0]!);
  for (const [index, id] of ids.entries())
    await anki.setCard(id, { due: due - 10 + index, ivl: 5 });
  return ids;
}

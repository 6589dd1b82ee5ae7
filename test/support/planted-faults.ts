/** Notes with known faults, and notes that only look as if they had one. All are model-labelled. */

export interface Planted {
  /** A stock type's name, or a key of `TYPES`. */
  type?: string;
  deck?: string;
  fields: string[];
  tags?: string[];
  /** Values for its first card. */
  card?: Record<string, number>;
  /** The fields that it is added with, so that it has cards that `fields` would not make. */
  was?: string[];
  /** The checks that must list it. No other may. */
  faults?: string[];
}

const BACK = '{{FrontSide}}<hr id=answer>';
const REVERSED = 'Basic (and reversed card)';

export const TYPES: Record<string, [fields: string[], front: string, back: string, css?: string]> =
  {
    numbered: [['Id', 'Word', 'Meaning', 'Notes'], '{{Word}}', `${BACK}{{Meaning}}<br>{{Notes}}`],
    homographs: [['Word', 'Kind', 'Back'], '{{Word}} <i>{{Kind}}</i>', `${BACK}{{Back}}`],
    conditional: [['Word', 'Back', 'Verb'], '{{#Verb}}to {{/Verb}}{{Word}}', `${BACK}{{Back}}`],
    sentences: [['Sentence', 'Word', 'Meaning'], '{{Sentence}}', `${BACK}{{Word}}: {{Meaning}}`],
    reference: [['Front', 'Back', 'Source'], '{{Front}}', `${BACK}{{Back}}<br>{{Source}}`],
    hinted: [['Front', 'Back', 'Hint'], '{{Front}}{{hint:Hint}}', `${BACK}{{Back}}`],
    hidden: [
      ['Front', 'Back', 'Data'],
      '{{Front}} <span class="data">{{Back}} {{Data}}</span>',
      `${BACK}{{Back}}`,
      '.data { display: none }',
    ],
    spoken: [['Word', 'Back'], '{{tts fr_FR:Word}}', '{{Back}}'],
    readings: [['Word', 'Back'], '{{furigana:Word}} {{text:Word}}', '{{Back}}'],
    scripted: [
      ['Front', 'Back'],
      '<div id="q">{{Front}}</div><script src="_render.js"></script>',
      `${BACK}{{Back}}`,
    ],
  };

const words = (count: number) =>
  Array.from(
    { length: count },
    (_, at) => ['river', 'carries', 'silt', 'toward', 'sea'][at % 5],
  ).join(' ');
const basic = (front: string, back: string, more: Partial<Planted> = {}): Planted => ({
  fields: [front, back],
  ...more,
});
const cloze = (text: string, extra = '', more: Partial<Planted> = {}): Planted => ({
  type: 'Cloze',
  fields: [text, extra],
  ...more,
});
const brokenInto = (text: string, extra = '') => cloze(text, extra, { was: ['{{c1::a}}', ''] });
const of = (type: string, ...fields: string[]): Planted => ({ type, fields });
const failed = (lapses: number, ivl = 2) => ({ card: { type: 2, queue: 2, ivl, lapses } });
const having = (faults: string, ...notes: Planted[]) =>
  notes.map((note) => ({ ...note, faults: faults.split(' ') }));

const MASK = 'image-occlusion:rect:left=.1:top=.1:width=.2:height=.2:oi=1';

export const FAULTY: Planted[] = [
  ...having(
    'emptyCards',
    cloze('Mars has {{c1::two}} moons.', '', { was: ['{{c1::a}} {{c12::b}}', ''] }),
    basic('el lago', '<br>', { type: REVERSED, was: ['a', 'b'] }),
    {
      type: 'Basic (optional reversed card)',
      fields: ['el mar', 'the sea', ''],
      was: ['a', 'b', 'y'],
    },
  ),
  ...having(
    'emptyCards brokenCloze',
    brokenInto('Venus has no moon.'),
    brokenInto('Saturn has {{c1::rings} of ice.'),
  ),
  ...having(
    'brokenCloze',
    brokenInto('{{c1::Io}} circles {{c2:Jupiter}}.'),
    brokenInto('{{c1::Titan}} circles {{C2::Saturn}}.'),
    brokenInto('{{c1::Triton}} circles {{c2::Neptune'),
    brokenInto('Pluto is a {{c1::}} planet.'),
    brokenInto('Eris is a {{c1::<b></b>}} planet.'),
    brokenInto(String.raw`Gravity falls with {{c1::\(\frac{1}{r^{2}}\)}} in space.`),
    brokenInto('{{c1::Phobos}} circles Mars.', 'So does {{c1::Deimos}}.'),
    basic('Ceres lies in the {{c1::asteroid belt}}.', 'It is round.', { was: ['a', 'b'] }),
  ),
  ...having(
    'rawMarkup',
    basic('What makes **most** of the ATP?', 'Mitochondria'),
    basic('Area of a circle?', String.raw`$\pi r^2$`),
    basic('Energy at rest?', '$$E = mc^2$$'),
    basic('What does `ls -a` add?', 'Hidden files'),
    basic('Print a line in Python', '```python<br>print(1)<br>```'),
    basic('Where is the manual?', 'See [the manual](https://example.org/manual).'),
    basic('Outline the cell cycle', '## Phases<br>Growth, then division'),
    cloze('The slope of $y = 2x$ is {{c1::two}}.'),
  ),
  ...having(
    'missingMedia',
    basic('<img src="gone.png">', 'A heron'),
    basic('Say thanks', 'gracias [sound:gone.mp3]'),
  ),
  ...having(
    'answerInQuestion',
    basic('Which organelle, the ribosome, builds proteins?', 'The ribosome.'),
    basic('Which city is the capital of France, with Paris as its name?', '<b>Paris</b>'),
    basic('Osmosis', 'Osmosis is the flow of water through a membrane', { type: REVERSED }),
    basic('Which metal is tungsten wire made from?', 'tungsten', {
      type: 'Basic (type in the answer)',
    }),
    basic('What is the capital of Kenya? (Nairobi)', 'Nairobi'),
    basic('光合作用是植物利用阳光制造养分的什么过程？', '光合作用'),
    cloze('{{c1::Insulin}} lowers blood sugar, and insulin comes from beta cells.'),
  ),
  ...having(
    'tooLong',
    basic('Describe a delta', words(90)),
    basic('Describe an estuary', `${words(40)}<br><br>${words(40)}`),
    basic(`${words(220)}?`, 'Erosion'),
    cloze(`A flood plain forms when {{c1::${words(70)}}}.`),
    of('reference', 'Describe a levee', words(90), 'Page 4'),
  ),
  ...having(
    'sameQuestion',
    basic('What is the capital of Australia?', 'Canberra'),
    basic('what is the <b>capital</b> of Australia', 'Sydney', { deck: 'Deck::Oceania' }),
    cloze('Water boils at {{c1::100}} °C.'),
    cloze('Water boils at {{c2::90}} °C.'),
    of('numbered', '1', 'banco', 'bank', ''),
    of('numbered', '2', 'banco', 'bench', ''),
    basic('el coche', 'the car', { type: REVERSED, deck: 'Deck::Lesson 1' }),
    basic('el carro', 'the car', { type: REVERSED, deck: 'Deck::Lesson 12' }),
    basic('<img src="a.png">', 'A stork'),
    basic('<img src="a.png">', 'An egret'),
    of('spoken', 'avocat', 'lawyer'),
    of('spoken', 'avocat', 'avocado'),
  ),
  ...having(
    'leeches',
    basic('Longest river of Asia?', 'Yangtze', failed(9)),
    { ...of('Image Occlusion', `{{c1::${MASK}}}`, '<img src="b.png">'), ...failed(10) },
    basic('Deepest lake?', 'Baikal', { ...failed(4), tags: ['leech'] }),
    basic('Driest desert?', 'Atacama', { card: { ...failed(12, 90).card, queue: -1 } }),
  ),
  ...having(
    'confusable',
    basic('What do afferent nerves carry?', 'Sensation', failed(4)),
    basic('What do efferent nerves carry?', 'Commands', failed(3)),
    basic('What is the capital of Slovenia?', 'Ljubljana', failed(5)),
    basic('What is the capital of Slovakia?', 'Bratislava', failed(5)),
    basic('What moves the superior oblique?', 'Nerve IV', failed(3)),
    basic('What moves the inferior oblique?', 'Nerve III', failed(3)),
    basic('casar', 'to marry', failed(3)),
    basic('cazar', 'to hunt', failed(3)),
  ),
];

const PASTED = `<img src="data:image/png;base64,${'QUJD'.repeat(8000)}">`;

export const SOUND: Planted[] = [
  // Clozes and code.
  of('Image Occlusion', `{{c1::${MASK}}}<br>{{c2::${MASK}}}`, '<img src="a.png">', 'Heart', '', ''),
  of(
    'Image Occlusion',
    `{{c1::${MASK}}}{{c0::${MASK}}}`,
    '<img src="a.png">',
    'Heart',
    'Other',
    '',
  ),
  cloze('{{c1::The {{c2::mitral}} valve}} has two cusps.'),
  cloze('Lemon juice is {{c1::acidic::acidic or basic}} to the taste.'),
  cloze('Quiero {{c1::hablar::hablar}} contigo esta noche.'),
  cloze('Adrenaline {{c1::raises}} the pulse and {{c2::raises}} blood sugar.'),
  cloze('Exercise increases the pulse and {{c1::increases}} blood flow.'),
  cloze('El {{c1::hotel}} es muy grande.<br>The hotel is very big.'),
  cloze('El {{c1::piano}} es muy viejo. (The piano is very old.)'),
  cloze(String.raw`Half is {{c1::\(\frac{1}{2^{1} }\)}} and \(x^{y^{2}}\) is a power.`),
  cloze('A template has <code>{{c2: value}}</code> and {{c1::braces}}.'),
  cloze('This bird is a {{c1::<img src="b.png">}}.', words(300)),
  basic('How is a cloze written?', '<code>{{c1::text}}</code>', { was: ['a', 'b'] }),
  basic('What does Vue do with {{ message }}?', 'It fills it in'),
  basic('What is 2**3 + 4**2 in Python?', '24'),
  basic('What do f(*args, **kwargs) and g(**opts) take?', 'Any arguments'),
  basic('What does <code>echo `date` $a$ **b**</code> run?', 'A subshell'),
  basic('What does echo $HOME and $PATH print?', 'Two variables'),
  basic('How is bold written in Markdown?', '**bold**'),
  basic('Call the first handler', 'handlers[0](event)'),
  basic('Write a parser', `<pre>${words(120)}</pre>`),
  basic('A coffee costs $3 and a tea $2. Both?', '$5, not $5-$10'),
  basic('Root of Latin pater', '*ph₂tḗr, and *méh₂tēr for mother'),
  basic(String.raw`Solve \(a**b**c = $x$\)`, String.raw`\[x^2\]`),
  basic('Stars: &#42;&#42;five&#42;&#42;', 'A rating'),
  of('scripted', 'Pick the **noble** gas: $x^2$ argon, iron, salt', 'argon'),
  basic('SELECT `order` FROM `shop`', 'A reserved word as a name'),
  basic('What does echo `date` print?', 'The time'),
  basic('Haskell: 7 `div` 2', '3'),
  basic('`ayn and `umar', 'Both begin with one consonant'),
  basic('Stress a word on Discord', '**text**'),
  // Answers that belong in the question.
  basic('der Finger, -, des Fingers, am Finger', 'finger'),
  basic('What does hospital mean here?', 'hospital'),
  basic('¿Cómo se dice chocolate en inglés?', 'chocolate'),
  basic('On va au <b>restaurant</b> ce soir ?', 'restaurant'),
  basic('She was reluctant to leave the party.', 'reluctant'),
  basic('What is the object? Maria bought flowers for him.', 'flowers'),
  basic('Of sodium and potassium, which lies inside cells?', 'Potassium'),
  basic('After whom is Parkinson disease named?', 'Parkinson'),
  basic('What is the past of the verb spread?', 'spread'),
  cloze('Veins have {{c1::valves}}; those valves stop backflow.'),
  cloze('Type 1 is {{c1::autoimmune}}, type 2 is not autoimmune.'),
  cloze('Panama City is the capital of {{c1::Panama}}.'),
  cloze('The {{c1::posterior}} cruciate ligament stops posterior movement.'),
  cloze('Ich {{c1::habe}} Hunger und ich habe auch Durst.'),
  cloze('Je vais au {{c1::restaurant}} ce soir. I am going to a restaurant tonight.'),
  cloze('total += price * {{c1::order}}.cost + order.tax'),
  basic('hotel', 'hotel', { type: REVERSED }),
  basic('a taxi, a cab for hire', 'taxi'),
  basic('¿Vas a ___ (comer) con ellos?', 'comer'),
  basic('le restaurant (m.)', 'restaurant'),
  basic('How do you say "chocolate" in Spanish?', 'chocolate'),
  basic('Is a whale a fish or a mammal?', 'A mammal'),
  basic('Which is a noble gas?<br>A) Neon<br>B) Iron', 'Neon'),
  basic('Which is heaviest: gold, lead, zinc?', 'Gold'),
  basic('What is the capital of Luxembourg?', 'Luxembourg'),
  basic('What is the plural of sheep?', 'sheep'),
  basic('Which vitamin is a cure for night blindness?', 'A'),
  basic('What is 1000 times 1 in the end?', '1000'),
  basic('What do carbonates always have in them?', 'carbon'),
  basic('日本の首都がある国はどこですか', '日本'),
  of('sentences', 'Der Hund schläft im Garten.', 'Garten', 'garden'),
  of('hinted', 'Which gas do plants give off?', 'oxygen', 'It is oxygen that we breathe in'),
  of('hidden', 'Which gas do plants take in?', 'carbon dioxide', '**raw** {{c1::x}}'),
  basic('Which gas is lightest?<span style="display:none">it is hydrogen</span>', 'hydrogen'),
  // Long, but not asked.
  of('reference', 'What is a meander?', 'A bend', words(400)),
  of('numbered', '3', 'río', '', words(200)),
  basic('What is an oxbow?', `A cut-off bend<br><br>${words(150)}`),
  basic('What is a bar?', `<p>A ridge of sand</p><p>${words(150)}</p>`),
  // Fronts that differ, or answers that do not.
  basic('What does git branch -d do?', 'It deletes a merged branch'),
  basic('What does git branch -D do?', 'It deletes any branch at once'),
  basic('Tu viens avec nous ?', 'Are you coming with us?'),
  basic('Tu viens avec nous.', "You're coming with us."),
  basic('Longest bone?', 'The femur'),
  basic('Longest bone?', 'Femur (thigh bone)'),
  basic('10<sup>2</sup>', 'cien'),
  basic('102', 'ciento dos'),
  basic(`${PASTED}<br>Name part A`, 'Aorta'),
  basic(`${PASTED}<br>Name part B`, 'Vena cava'),
  basic('How much is the ticket?', 'Combien coûte le billet ?', { deck: 'Deck::Französisch' }),
  basic('How much is the ticket?', '¿Cuánto cuesta el billete?', { deck: 'Deck::Spanisch' }),
  basic('<img src="b.png">', 'A crane'),
  basic('[sound:a.mp3]', 'uno'),
  basic('[sound:b.mp3]', 'dos'),
  basic('<img src="https://example.org/c.png">', 'A swan'),
  basic('日', 'sun'),
  basic('目', 'eye'),
  basic('Sie', 'you'),
  basic('sie', 'she'),
  basic('sí', 'yes'),
  basic('si', 'if'),
  basic('She <b>runs</b> very fast', 'corre'),
  basic('She runs very <b>fast</b>', 'rápido'),
  of('homographs', 'lead', 'noun', 'a metal'),
  of('homographs', 'lead', 'verb', 'to guide'),
  of('conditional', 'book', 'el libro', ''),
  of('conditional', 'book', 'reservar', 'y'),
  basic('pan', 'bread', { type: REVERSED }),
  basic('sartén', 'pan', { type: REVERSED }),
  basic('Where is the station?', 'Où est la gare ?', { deck: 'Deck::French' }),
  basic('Where is the station?', 'Wo ist der Bahnhof?', { deck: 'Deck::German' }),
  basic('Japan', 'Tokyo', { deck: 'Deck::Capitals' }),
  basic('Japan', 'Yen', { deck: 'Deck::Currencies' }),
  basic('grande', 'big, large'),
  basic('grande', 'Large, big.'),
  of('reference', 'Largest ocean?', 'Pacific', 'Atlas'),
  of('reference', 'Largest ocean?', 'The Pacific', 'Lecture'),
  // Failed, but neither leeches nor alike.
  basic('What is the capital of Peru?', 'Lima', failed(7)),
  basic('What is the capital of Cuba?', 'Havana', failed(4)),
  basic('How does ketamine act?', 'It blocks NMDA', failed(4)),
  basic('How does sertraline act?', 'It blocks reuptake', failed(4)),
  basic('What causes hypertension?', 'Salt', failed(4)),
  basic('What causes hypotension?', 'Bleeding', failed(1)),
  basic('Highest mountain?', 'Everest', { ...failed(9, 200), tags: ['leech'] }),
  basic('Smallest state?', 'Vatican', { tags: ['leech'] }),
];

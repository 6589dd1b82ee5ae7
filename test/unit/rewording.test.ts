import { withOldNumbers } from '@/features/transfer/folder/cloze-numbers';
import { likeness, promptsOf } from '@/features/transfer/folder/rewording';

const isSameCard = (old: string, now: string, isSameFile: boolean) =>
  promptsOf(old.split(' | ')).some((a) =>
    promptsOf(now.split(' | ')).some((b) => likeness(a, b, isSameFile) > 0),
  );

// The pairs are model-labelled.
it.each([
  ['Capital of Spain? | Madrid', 'What is the capital of Spain? | Madrid'],
  ['Capital of Spain? | Madrid', "Which city is Spain's capital? | Madrid"],
  ['Capital of Spain? | Madrid', 'What is the capital city of Spain? | It is Madrid, since 1561'],
  ['Captial of Spain? | Madrid', 'Capital of <b>Spain</b> | Madrid'],
  ['Who wrote Hamlet? | Shakespeare', 'Who is the author of Hamlet? | William Shakespeare'],
  ['Which organelle makes ATP? | Mitochondria', 'Which organelle supplies ATP? | The mitochondria'],
  ['What does the heart do? | It pumps blood', 'Function of the heart? | Pumps blood to the body'],
  [
    'What are the chambers of the heart? | Atria, ventricles',
    'Name the 4 chambers of the heart | Atria and ventricles',
  ],
  [
    'How does aspirin work? | It blocks COX irreversibly, so less thromboxane',
    'Mechanism of action of aspirin | It blocks COX irreversibly, so less thromboxane',
  ],
  ['Is the Sun a star? | Yes', 'Is our Sun a star? | Yes'],
  ['perro | dog', 'el perro | dog'],
  ['perro | dog', 'el perro | the dog'],
  ['perro | dog', 'perro | dog, hound'],
  ['¿Capital de España? | Madrid', '¿Cuál es la capital de España? | Madrid'],
  ['¿Cuándo llegó Colón a América? | 1492', '¿En qué año llegó Colón a América? | 1492'],
  [
    '¿Qué órgano produce la insulina? | El páncreas',
    '¿Dónde se produce la insulina? | El páncreas',
  ],
  ['¿Quién escribió el Quijote? | Cervantes', '¿Quién es el autor del Quijote? | Cervantes'],
  ['Wann fiel die Mauer? | 1989', 'In welchem Jahr fiel die Mauer? | 1989'],
  ['Welches Organ bildet Insulin? | Pankreas', 'Wo wird Insulin gebildet? | Pankreas'],
  ['die Strasse | street', 'die Straße | street'],
  ['日本の首都は？ | 東京', '日本の首都はどこですか？ | 東京'],
  ['{{c1::Madrid}} is the capital of Spain', 'The capital city of Spain is {{c1::Madrid}}'],
  ['{{c1::Madrid}} is the capital of Spain', '{{c1::Madrid}} is the capital of {{c2::Spain}}'],
])('"%s" is reworded as "%s", in any file', (old, now) => {
  expect([isSameCard(old, now, true), isSameCard(old, now, false)]).toEqual([true, true]);
});

it.each([
  ['Treatment? | Salbutamol', 'Treatment? | Allopurinol'],
  ['Capital of Spain? | Barcelona', 'What is the capital of Spain? | Madrid'],
  ['Columbus sailed in {{c1::1493}}', 'Columbus sailed in {{c1::1492}}'],
])('"%s" is corrected as "%s", but only within its file', (old, now) => {
  expect([isSameCard(old, now, true), isSameCard(old, now, false)]).toEqual([true, false]);
});

it.each([
  ['Capital of Spain? | Madrid', 'Capital of France? | Paris'],
  ['What is the currency of Spain? | Euro', 'What is the currency of France? | Euro'],
  ['Capital of Spain? | Madrid', 'Largest city of Spain? | Madrid'],
  ['Capital of Spain? | Madrid', 'Former capital of Spain? | Toledo'],
  ['Official language of Gambia? | English', 'Official language of Zambia? | English'],
  ['Official language of Slovakia? | Slovak', 'Official language of Slovenia? | Slovene'],
  ['Currency of Slovakia? | Euro', 'Currency of Slovenia? | Euro'],
  ['Drug class of atenolol? | Beta blocker', 'Drug class of metoprolol? | Beta blocker'],
  ['Which enzyme does aspirin inhibit? | COX', 'Which enzyme does ibuprofen inhibit? | COX'],
  [
    'Which nerve supplies the biceps muscle? | Musculocutaneous',
    'Which nerve supplies the brachialis muscle? | Musculocutaneous',
  ],
  ['When was Mozart born? | 1756', 'Where was Mozart born? | Salzburg'],
  [
    'Cause of type 1 diabetes? | Lack of insulin',
    'Cause of type 2 diabetes? | Lack of insulin effect',
  ],
  ['Is vitamin A fat-soluble? | Yes', 'Is vitamin D fat-soluble? | Yes'],
  ['Is Spain in the EU? | Yes', 'Is Spain in the EU customs union? | Yes'],
  ['A sign of hyperthyroidism? | Goitre', 'A sign of hypothyroidism? | Goitre'],
  ['Which drugs cause gout? | Thiazides', 'Which drugs do not cause gout? | Thiazides'],
  ['What does insulin inhibit? | Lipolysis', 'What inhibits insulin? | Somatostatin'],
  ['Step 1 of phase 1? | Rest', 'Step 1 of phase 3? | Rest'],
  ['2 + 2 | 4', '2 * 2 | 4'],
  ['8 - 4 | 4', '8 / 4 | 2'],
  ['hermano | brother', 'hermana | sister'],
  ['profesor | teacher', 'profesora | teacher (female)'],
  ['der See | lake', 'die See | sea'],
  ['to look at | mirar', 'to look for | buscar'],
  ['Wann wurde Goethe geboren? | 1749', 'Wo wurde Goethe geboren? | Frankfurt'],
  ['¿Cuándo nació Goya? | 1746', '¿Dónde nació Goya? | Fuendetodos'],
  ['Wer besiegte Napoleon? | Wellington', 'Wen besiegte Napoleon? | Preußen'],
  ['coche | car', 'carro | car'],
  ['to run | correr', 'to run away | correr lejos'],
  ['日本の首都は？ | 東京', '中国の首都は？ | 北京'],
  ['<img src="a.png"> What is this? | Liver', '<img src="b.png"> What is this? | Spleen'],
  [
    '{{c1::Madrid}} is the capital of {{c2::Spain}}',
    '{{c1::Paris}} is the capital of {{c2::France}}',
  ],
  ['Spain pays in {{c1::euros}}', 'France pays in {{c1::euros}}'],
])('"%s" is another card than "%s"', (old, now) => {
  expect([isSameCard(old, now, true), isSameCard(now, old, true)]).toEqual([false, false]);
});

it.each([
  ['{{c1::a}} b {{c2::c}}', '{{c1::a}} {{c2::b}} {{c3::c}}', '{{c1::a}} {{c3::b}} {{c2::c}}'],
  ['{{c1::a}} b {{c2::c}}', '{{c2::a}} b {{c1::c::hint}}', '{{c1::a}} b {{c2::c::hint}}'],
  ['{{c1::a}} b {{c2::c}}', 'a b {{c1::c}}', 'a b {{c2::c}}'],
  ['{{c1::a}} b {{c2::c}}', 'a {{c1::b}} {{c2::c}}', 'a {{c3::b}} {{c2::c}}'],
  ['{{c1::a}} b {{c2::c}}', '{{c1::x}} b {{c2::c}}', '{{c1::x}} b {{c2::c}}'],
  ['{{c1::a}} b {{c2::a}}', '{{c1::a}} d b {{c2::a}}', '{{c1::a}} d b {{c2::a}}'],
  ['{{c1::+}} b {{c2::-}}', '{{c1::-}} d {{c2::+}}', '{{c2::-}} d {{c1::+}}'],
])('a studied %s that is now %s becomes %s', (old, now, stored) => {
  expect(withOldNumbers(old, now, [1, 2])).toBe(stored);
});

import { TestAnki } from '../support/anki';
import { connect } from '../support/client';
import { scratchCollection, withLibrary } from '../support/files';
import { Chat } from './support/chat';

const CASES = [
  ['', 'x<sup>2</sup>', 'x2'],
  ['', 'x<sup>2</sup>', 'x²'],
  ['', 'H<sub>2</sub>O', 'H2O'],
  ['', '<ul><li>red</li><li>blue</li></ul>', 'redblue'],
  ['', 'one<br><br>two<div>three</div>', 'one two three'],
  ['', 'a&nbsp; b &amp; <s>c</s>', 'a  b & c'],
  ['', '<ruby>猫<rt>ねこ</rt></ruby>', '猫ねこ'],
  ['', 'cat <img src="cat.png"> [sound:cat.mp3]<!-- a > b -->', 'cat'],
  ['', '[image of it] <span style="display: none">too</span>', '[image of it] too'],
  ['', 'Paris', 'paris'],
  ['', 'Paris', 'Paris '],
  ['', 'café', 'cafe\u0301'],
  ['', 'café', 'cafe'],
  ['nc:', 'café x²', 'cafe x2'],
  ['nc:', 'élève', 'elave'],
  ['cloze:', '{{c1::a::hint}} {{c1::b}} {{c1::a}}', 'a, b, a'],
  ['cloze:', '{{c1::<b>a</b>}} {{c1::<b>a</b>}}', 'a'],
] as const;

it('a typed answer is right or wrong as Anki judges it', async () => {
  const verdicts: boolean[] = await withLibrary(
    scratchCollection(),
    `result = ["typearrow" not in col.compare_answer(
        col.extract_cloze_for_typing(field, 1) if kind == "cloze:" else field, typed, kind != "nc:")
      for kind, field, typed in ${JSON.stringify(CASES)}]`,
  );
  const anki = await TestAnki.start();
  for (const [index, [kind, field]] of CASES.entries()) {
    const box = `{{type:${kind}Back}}`;
    const type = await anki.addNoteType(['Front', 'Back'], `{{Front}}${box}`, `Answer${box}`);
    const { noteId } = await anki.add('Deck', `Case ${index}.`, type);
    await anki.do('updateNoteFields', { note: { id: noteId, fields: { Back: field } } });
  }
  const chat = await Chat.open(await connect({ ANKI_CONNECT_URL: anki.url }), 'reviewInChat');

  for (const [index, example] of CASES.entries()) {
    await chat.sees(`Case ${index}.`);
    await chat.view.getByLabel('Your answer').fill(example[2]);
    await chat.page.keyboard.press('Enter');
    await chat.view.locator('code#typeans span').first().waitFor();
    const isRight = (await chat.view.locator('#typearrow').count()) === 0;
    expect([example, isRight]).toEqual([example, verdicts[index]]);
    await chat.page.keyboard.press('4');
  }
  expect(new Set(verdicts)).toEqual(new Set([true, false]));
});

import { onEachBackend } from '../support/backends';
import { addMixedCards } from './support/cards';
import { Chat, eventually } from './support/chat';

onEachBackend((t) => {
  it('ten mixed cards are studied by mouse and keyboard, and Anki holds the ratings', async () => {
    const ids = await addMixedCards(t.anki, 'Mixed');
    const chat = await Chat.open(t.client, 'reviewInChat', { deck_name: 'mixed' }, { width: 360 });
    const { view, page } = chat;
    const click = async (rating: string) => {
      await chat.button('Show Answer').click();
      await chat.button(rating).click();
    };
    const press = async (...keys: string[]) => {
      for (const key of keys) await page.keyboard.press(key);
    };

    await chat.sees('Capital of Australia?');
    expect(await view.getByRole('list', { name: 'Cards left' }).innerText()).toMatch(
      /0 new\s+0 learning\s+10 review/,
    );
    await chat.button('Show Answer').click();
    expect(await chat.button('Again').innerText()).toMatch(/10m/);
    await chat.button('Good').click();

    await chat.sees('Which colour?');
    await eventually(async () =>
      expect(await view.locator('img').evaluate((img: any) => img.naturalWidth)).toBe(900),
    );
    expect(await chat.width()).toBe(360);
    // A rating before the answer counts for nothing.
    await press('1', 'Space', '4');

    await chat.sees('Listen');
    const sounds = () =>
      view
        .locator('audio')
        .evaluateAll((all: any[]) => all.map((sound) => [sound.duration, sound.played.length > 0]));
    await eventually(async () => expect(await sounds()).toEqual([[0.1, true]]));
    await press('Space');
    await eventually(async () => expect((await sounds())[1]).toEqual([150, true]));
    expect((await sounds())[0]![1]).toBe(false);
    await chat.button('Play sound').first().click();
    await eventually(async () => expect((await sounds())[0]).toEqual([0.1, true]));
    await press('2');

    await view.locator('math msup').waitFor({ state: 'attached' });
    const fonts = await view
      .locator('main')
      .evaluate(({ ownerDocument }: any) => [...ownerDocument.fonts].map(({ status }) => status));
    expect(new Set(fonts)).toEqual(new Set(['loaded']));
    await press('Enter');
    await view.locator('math[display=block] msqrt').waitFor({ state: 'attached' });
    await press('Space');

    await chat.sees('The largest planet is [...].');
    expect(await chat.style('.cloze', 'color')).toBe('rgb(0, 0, 255)');
    await press('Space');
    await chat.sees('The largest planet is Jupiter.');
    await press('3');

    await chat.sees('ما هذا');
    const lastSignIsLeftmost = await view
      .locator('#qa')
      .evaluate(({ firstChild: text, ownerDocument }: any) => {
        const leftOf = (index: number) => {
          const range = ownerDocument.createRange();
          range.setStart(text, index);
          range.setEnd(text, index + 1);
          return range.getBoundingClientRect().left;
        };
        return leftOf(text.length - 1) < leftOf(text.length - 2);
      });
    expect(lastSignIsLeftmost).toBe(true);
    await click('Easy');

    await chat.sees('Symbol for sodium?');
    await page.keyboard.type('N 4u');
    await press('Enter');
    expect(await view.locator('.typeBad, .typeMissed').allTextContents()).toEqual([' 4u', 'a']);
    await press('2');

    await chat.sees('Name the region');
    const map = (await view.locator('img').boundingBox())!;
    const boxOf = (selector: string) =>
      view.locator(selector).evaluate((shape) => shape.getBoundingClientRect().toJSON());
    const [origin, mask, triangle] = await Promise.all(
      ['img', '.mask-cloze', 'polygon'].map(boxOf),
    );
    expect([map.width, mask.x - origin.x, mask.y - origin.y, mask.width, mask.height]).toEqual([
      200, 20, 20, 60, 40,
    ]);
    expect([triangle.x - origin.x, triangle.y - origin.y]).toEqual([140, 60]);
    expect(await chat.style('.mask-cloze', 'fill')).toBe('rgb(255, 142, 142)');
    await press('Space');
    expect(await view.locator('.mask-cloze').count()).toBe(0);
    expect(await view.locator('.mask-cloze-inactive').count()).toBe(2);
    await press('3');

    await chat.sees('la llave');
    expect(await chat.style('.word', 'color')).toBe('rgb(1, 2, 3)');
    expect(await chat.style('.word', 'letter-spacing')).toBe('3px');
    expect(await view.getByRole('heading', { name: 'Mixed' }).isVisible()).toBe(true);
    await chat.bridge('sendHostContextChange', { theme: 'dark' });
    await eventually(async () =>
      expect(await chat.style('.word', 'color')).toBe('rgb(250, 251, 252)'),
    );
    expect(await chat.style('body', 'background-color')).toBe('rgb(31, 32, 35)');
    await chat.button('Hint').click();
    await chat.sees('It opens doors');
    await click('Good');

    await chat.sees('Picture not available');
    await click('Again');
    // It comes back, since nothing else is left.
    await eventually(async () =>
      expect(await view.locator('[aria-current=true]').innerText()).toBe('1 learning'),
    );
    await click('Good');

    await chat.sees('All done for now');
    expect(await Promise.all(ids.map((id) => t.anki.ratings(id)))).toEqual([
      [3],
      [4],
      [2],
      [3],
      [3],
      [4],
      [2],
      [3],
      [3],
      [1, 3],
    ]);
    await eventually(() =>
      expect(chat.contexts.at(-1)).toMatch(
        /stopped.*11 ratings.*Again 1.*Missed:\n.*Lost.*Found.*Remembered:.*Australia/s,
      ),
    );
    expect(chat.messages).toEqual([]);
    await chat.button('Go over what I missed').click();
    await eventually(() => expect(chat.messages).toEqual([expect.stringContaining('Found')]));
  });
});

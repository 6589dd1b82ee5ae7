import { onEachBackend } from '../support/backends';
import { png, wav } from '../support/files';

onEachBackend((t) => {
  const show = (card_id: number, show_answer = false) =>
    t.client.raw('present_card', { card_id, show_answer });
  const sides = async (cardId: number) => {
    const { front, back } = (await show(cardId, true)).data.card;
    return [front, back];
  };

  it('describes a card, with the interval behind each rating', async () => {
    const { cardId, noteId } = await t.anki.add('Deck', { Front: 'hot', Back: 'cold' }, 'Basic', [
      'heat',
    ]);

    expect((await show(cardId)).data).toEqual({
      success: true,
      buttons: ['<1m', '<6m', '<10m', expect.stringMatching(/^\dd$/)],
      card: {
        ...{ cardId, noteId, front: 'hot', deckName: 'Deck', modelName: 'Basic', tags: ['heat'] },
        ...{ currentInterval: 0, easeFactor: 0, reviews: 0, lapses: 0, cardType: 'new' },
      },
    });
  });

  it('asks a reversed card backwards', async () => {
    const { cards } = await t.anki.add(
      'Deck',
      { Front: 'hot', Back: 'cold' },
      'Basic (and reversed card)',
    );

    expect(await sides(cards[0]!)).toEqual(['hot', 'cold']);
    expect(await sides(cards[1]!)).toEqual(['cold', 'hot']);
  });

  it('keeps a cloze answer out of every part of every result', async () => {
    const fields = { Text: 'Ice is {{c1::solid::state}}, steam is gas', 'Back Extra': 'Phases' };
    const { cardId } = await t.anki.add('Deck', fields, 'Cloze');

    const results = [
      await show(cardId),
      await t.client.raw('get_due_cards', { include_new: true, limit: 1 }),
      await t.client.raw('get_cards', { card_state: 'new', limit: 1 }),
    ];

    expect(JSON.stringify(results)).not.toMatch(/solid|Phases/);
    expect(await sides(cardId)).toEqual([
      'Ice is [state], steam is gas',
      'Ice is **solid**, steam is gas\nPhases',
    ]);
  });

  it('gives LaTeX as its source', async () => {
    const { cardId } = await t.anki.add('Deck', { Front: 'Solve [$]x^2=4[/$]', Back: 'two' });

    expect(await sides(cardId)).toEqual(['Solve $x^2=4$', 'two']);
  });

  it('withholds the picture of an Image Occlusion Enhanced card until the answer', async () => {
    const template = '<div id="io-overlay">{{Mask}}</div><div id="io-original">{{Image}}</div>';
    const type = await t.anki.addNoteType(
      ['Mask', 'Image'],
      template,
      template,
      '#io-original{visibility:hidden}',
    );
    await t.anki.store('heart.png', png());
    const { cardId } = await t.anki.add(
      'Deck',
      { Mask: '<img src="q.svg">', Image: '<img src="heart.png">' },
      type,
    );

    expect((await show(cardId)).media).toEqual([]);
    expect((await show(cardId, true)).media).toMatchObject([{ data: png().toString('base64') }]);
  });

  it('withholds a typed answer, and then gives it', async () => {
    const { cardId } = await t.anki.add(
      'Deck',
      { Front: '2 + 2', Back: 'four' },
      'Basic (type in the answer)',
    );

    expect(await sides(cardId)).toEqual(['2 + 2\n[type the answer]', 'four']);
  });

  it('reads as the card looks', async () => {
    const { cardId } = await t.anki.add('Deck', {
      Front: 'H<sub>2</sub>O',
      Back: '<div>two</div><div>words</div>',
    });

    expect(await sides(cardId)).toEqual(['H₂O', 'two\nwords']);
  });

  it('leaves out what the template hides, folds away or runs', async () => {
    const front = '{{Q}}<p class=key>{{A}}</p><script>var key = "{{A}}"</script>{{hint:Clue}}';
    const type = await t.anki.addNoteType(
      ['Q', 'A', 'Clue'],
      front,
      '{{A}}',
      '.card .key { display: none }',
    );
    const { cardId } = await t.anki.add('Deck', { Q: 'question', A: 'secret', Clue: 'tip' }, type);

    expect(await sides(cardId)).toEqual(['question\n[closed: Clue]', 'secret']);
  });

  it("attaches the question's picture and sound, and the answer's only when asked", async () => {
    const files = {
      'front pic.png': png(1),
      'back.png': png(2),
      'front.wav': wav(1),
      'back.wav': wav(2),
    };
    for (const [name, bytes] of Object.entries(files)) await t.anki.store(name, bytes);
    const fields = {
      Front: '<img src="front pic.png">[sound:front.wav]',
      Back: '[sound:back.wav]<img src=back.png>',
    };
    const { cardId } = await t.anki.add('Deck', fields);

    const question = await show(cardId);
    const answer = await show(cardId, true);

    expect(question.data.card.front).toBe('[image: front pic.png][sound: front.wav]');
    expect(question.media).toEqual([
      { type: 'image', mimeType: 'image/png', data: png(1).toString('base64') },
      { type: 'audio', mimeType: 'audio/wav', data: wav(1).toString('base64') },
    ]);
    expect(answer.data.card.back).toBe('[sound: back.wav][image: back.png]');
    expect(answer.media).toHaveLength(4);
    expect((await t.client.call('get_cards', { card_state: 'new' })).cards[0].hasMedia).toBe(true);
  });

  it('takes a field with a lone line break for empty when it names a sound', async () => {
    const front = '{{#A}}{{B}}{{/A}}{{^A}}{{C}}{{/A}}';
    const type = await t.anki.addNoteType(['C', 'B', 'A'], front, '!');
    const fields = { A: '<br>', B: '[sound:sentence.wav]', C: '[sound:word.wav]' };
    const { cardId } = await t.anki.add('Deck', fields, type);

    expect((await show(cardId)).data.card.front).toBe('[sound: word.wav]');
  });

  it('does not play a sound that the cloze hides', async () => {
    const { cardId } = await t.anki.add(
      'Deck',
      { Text: '{{c1::[sound:secret.wav]}} [sound:open.wav]' },
      'Cloze',
    );

    expect((await show(cardId)).text).not.toContain('secret');
    expect(await sides(cardId)).toEqual([
      '[...] [sound: open.wav]',
      '**[sound: secret.wav]** [sound: open.wav]',
    ]);
  });

  it('names a picture that is missing', async () => {
    const { cardId } = await t.anki.add('Deck', '<img src=gone.png>');

    const { data, media } = await show(cardId);

    expect([media, data.warnings.join()]).toEqual([
      [],
      expect.stringMatching(/gone.png is missing/),
    ]);
  });

  it('shows an edit that was made in Anki since the card was last shown', async () => {
    const { cardId, noteId } = await t.anki.add('Deck', 'old');
    await show(cardId);

    await t.anki.do('updateNoteFields', { note: { id: noteId, fields: { Front: 'new' } } });

    expect((await show(cardId)).data.card.front).toBe('new');
  });

  it.each([
    ['present_card', { card_id: 123 }],
    ['rate_card', { card_id: 123, rating: 3 }],
  ])('%s names an unknown card', async (tool, args) => {
    expect(await t.refuses(tool, args)).toMatchObject({
      code: 'notFound',
      error: expect.stringContaining('123'),
    });
  });
});

import { TestAnki, uniqueName } from '../support/anki';
import { onEachBackend, onEngine } from '../support/backends';
import { connect } from '../support/client';
import { scratchCollection, withLibrary } from '../support/files';
import { interruptible } from '../support/meanwhile';

const LISTEN = { name: 'Listen', front: '{{tts es_ES:A}}', back: '{{A}}<br>{{B}}' };
const ENABLE = { ANKI_MCP_ENABLE: 'removeCardTemplate,changeNoteType' };

onEachBackend((t) => {
  /** A type with the fields A, B and C, and a template for each front. */
  async function typeWith(...fronts: string[]) {
    const modelName = uniqueName('Type');
    const cardTemplates = fronts.map((Front, at) => ({ Name: `T${at + 1}`, Front, Back: 'back' }));
    await t.anki.do('createModel', { modelName, inOrderFields: ['A', 'B', 'C'], cardTemplates });
    return modelName;
  }
  const templatesOf = async (modelName: string) =>
    Object.keys(await t.anki.do('modelTemplates', { modelName }));
  const undo = (changeId: string, more = {}) => t.client.call('undoChange', { changeId, ...more });
  const remove = (modelName: string, name: string) =>
    t.client.call('removeCardTemplate', { modelName, name, confirmDeletion: true });

  describe('addCardTemplate', () => {
    it('counts the cards as Anki makes them, also missing ones of other templates', async () => {
      const modelName = await typeWith('{{A}}', '{{B}}');
      const [first] = await t.anki.addAll(
        'Deck',
        [
          { A: 'a', B: 'b', C: 'c' },
          { A: 'a', C: '<br>' },
          { A: 'a', C: '<img src="c.png">' },
        ],
        modelName,
      );
      await t.anki.do('changeDeck', { cards: [first.cards[1]], deck: 'Gone' });
      await t.anki.do('deleteDecks', { decks: ['Gone'], cardsToo: true });

      const result = await t.previewsAndDoes('addCardTemplate', {
        modelName,
        name: 'Say',
        front: 'Listen: {{tts es_ES:C}}',
        back: '{{C}}',
      });

      expect(result).toMatchObject({
        cardsAdded: 3,
        fullSyncRequired: true,
        warnings: [expect.stringContaining('1 missing card')],
      });
      expect(result.samples[0]).toMatchObject({ back: 'c' });
      expect(await t.anki.cardIds('deck:Deck')).toHaveLength(6);
      expect(await t.anki.cardIds('card:Say')).toHaveLength(2);
    });

    it('puts the card of a note that lies in two decks with its first card, and not in Default', async () => {
      const modelName = await typeWith('{{A}}', '{{B}}');
      const { cards } = await t.anki.add('One', { A: 'a', B: 'b' }, modelName);
      await t.anki.do('changeDeck', { cards: [cards[1]], deck: 'Two' });
      await t.anki.add('Default', { A: 'x', B: 'y' }, modelName);

      await t.doesAndUndoes('addCardTemplate', { modelName, ...LISTEN });

      expect(await t.anki.cardIds('card:Listen deck:One')).toHaveLength(1);
      expect(await t.anki.cardIds('card:Listen deck:Default')).toHaveLength(1);
    });

    it('with onlyFor gives other notes no card, even when they are edited', async () => {
      const modelName = await typeWith('{{A}}');
      const wanted = await t.anki.add('Spanish', { A: 'perro', B: 'dog' }, modelName);
      const other = await t.anki.add('Maths', { A: '1+1', B: '2' }, modelName);
      await t.anki.add('Spanish', 'of another type');

      const result = await t.doesAndUndoes('addCardTemplate', {
        modelName,
        ...LISTEN,
        name: 'Listen: {1}',
        onlyFor: 'deck:Spanish or tag:x',
      });
      await t.anki.do('updateNoteFields', { note: { id: other.noteId, fields: { B: 'two' } } });
      await t.anki.add('Maths', { A: '2+2', B: '4' }, modelName);

      expect(result).toMatchObject({ cardsAdded: 1, switchField: 'Add Listen 1' });
      expect(await t.anki.noteIds('card:2')).toEqual([wanted.noteId]);
    });

    it('says which decks share the type, and how many suspended notes get an active card', async () => {
      const modelName = await typeWith('{{A}}');
      const { cards } = await t.anki.add('Spanish::Nouns', { A: 'perro' }, modelName);
      await t.anki.add('Spanish::Verbs', { A: 'ir' }, modelName);
      await t.anki.add('Maths', { A: '1+1' }, modelName);
      await t.anki.do('suspend', { cards });
      const warningsOf = async (onlyFor?: string) =>
        (await t.client.call('addCardTemplate', { modelName, ...LISTEN, onlyFor, dryRun: true }))
          .warnings;

      expect((await warningsOf()).sort()).toEqual([
        expect.stringContaining('2 in "Spanish", 1 in "Maths"'),
        expect.stringContaining('not suspended in 1 note'),
      ]);
      expect(await warningsOf('-is:suspended')).toBeUndefined();
    });

    it('refuses what Anki would overwrite, ignore or treat differently by version', async () => {
      const modelName = await typeWith('{{A}}');
      await t.anki.add('Deck', { A: 'a' }, modelName);
      for (const [args, error] of [
        [{ name: 't1' }, 'already'],
        [{ modelName: 'Cloze' }, 'only one template'],
        [{ front: '{{A}}' }, 'same Front'],
        [{ front: '{{tts:A}}' }, 'no language'],
        [{ front: '{{tts es-ES:A}}' }, 'no language'],
        [{ front: '{{tts es speed=0.8:A}}' }, 'no language'],
        [{ front: '{{Word}}' }, 'not a field'],
        [{ front: '{{Deck}} {{B}}' }, 'some versions'],
        [{ onlyFor: 'tag:none-such' }, 'matches no note'],
      ] as const) {
        const failure = await t.refuses('addCardTemplate', { modelName, ...LISTEN, ...args });
        expect(failure.error).toContain(error);
      }
    });

    it('is not undone over reviews of its cards, unless forced, and those can come back', async () => {
      const modelName = await typeWith('{{A}}');
      await t.anki.addAll('Deck', [{ A: 'a' }, { A: 'b' }], modelName);
      const { changeId } = await t.client.call('addCardTemplate', {
        modelName,
        ...LISTEN,
        onlyFor: 'A:a',
      });
      await t.anki.rate((await t.anki.cardIds('card:2'))[0]!, 4);
      const studied = await t.anki.essence();

      expect((await undo(changeId)).conflicts[0].reason).toContain('1 card studied since');
      expect(await t.anki.essence()).toEqual(studied);

      const forced = await undo(changeId, { force: true });
      expect(await templatesOf(modelName)).toEqual(['T1']);
      await undo(forced.changeId);
      expect(await t.anki.essence()).toEqual(studied);
    });

    it('leaves a template of that name that somebody adds meanwhile', async () => {
      const modelName = await typeWith('{{A}}');
      const { client, meanwhile } = await interruptible(t.anki);
      const template = { Name: 'Listen', Front: '{{B}}', Back: 'theirs' };
      meanwhile('after the plan', () => t.anki.do('modelTemplateAdd', { modelName, template }));

      expect((await client.fails('addCardTemplate', { modelName, ...LISTEN })).code).toBe(
        'conflict',
      );
      expect((await t.anki.do('modelTemplates', { modelName })).Listen.Back).toBe('theirs');
    });
  });

  describe('removeCardTemplate', () => {
    it('is undone with the template in its place, and its cards as they were', async () => {
      const modelName = await typeWith('{{A}}', '{{B}}', '{{C}}');
      const [full, emptied] = await t.anki.addAll(
        'Deck',
        [
          { A: 'a', B: 'b', C: 'c' },
          { A: 'x', B: 'y' },
        ],
        modelName,
      );
      await t.anki.rate(full.cards[1]!, 3, 4);
      await t.anki.rate(full.cards[2]!, 1);
      await t.anki.rate(emptied.cards[1]!, 4);
      await t.anki.setCard(full.cards[1]!, {
        flags: 2,
        memory_state: { stability: 9, difficulty: 5 },
      });
      await t.anki.do('changeDeck', { cards: [full.cards[1]], deck: 'Other' });
      await t.anki.do('updateNoteFields', { note: { id: emptied.noteId, fields: { B: '' } } });
      const args = { modelName, name: 't2' };

      expect((await t.refuses('removeCardTemplate', args)).error).toContain(
        '2 cards with 3 reviews',
      );
      const result = await t.doesAndUndoes('removeCardTemplate', {
        ...args,
        confirmDeletion: true,
      });

      expect(result).toMatchObject({ cardsDeleted: 2, reviewsLost: 3, fullSyncRequired: true });
      expect(await templatesOf(modelName)).toEqual(['T1', 'T3']);
      expect(await t.anki.cardIds('card:2')).toEqual([full.cards[2]]);
    });

    it('refuses the last template, and one that makes the only card of a note', async () => {
      const modelName = await typeWith('{{A}}', '{{B}}');
      const { noteId } = await t.anki.add('Deck', { A: 'a' }, modelName);
      const refusal = async (args: object) =>
        (await t.refuses('removeCardTemplate', { name: 'T1', confirmDeletion: true, ...args }))
          .error;

      expect(await refusal({ modelName })).toContain(`only card of 1 note: ${noteId}`);
      expect(await refusal({ modelName: await typeWith('{{A}}') })).toContain('at least one');
      expect(await refusal({ modelName, name: 'T9' })).toContain('no template');
    });

    it('stops if a card is studied meanwhile', async () => {
      const modelName = await typeWith('{{A}}', '{{B}}');
      const { cards } = await t.anki.add('Deck', { A: 'a', B: 'b' }, modelName);
      const { client, meanwhile } = await interruptible(t.anki, ENABLE);
      meanwhile('after the plan', () => t.anki.rate(cards[1]!, 3));

      const failure = await client.fails('removeCardTemplate', {
        modelName,
        name: 'T2',
        confirmDeletion: true,
      });

      expect(failure.code).toBe('conflict');
      expect(await t.anki.cardIds('card:2')).toEqual([cards[1]]);
    });

    it('leaves an earlier deletion able to put each card under its own template', async () => {
      const modelName = await typeWith('{{A}}', '{{B}}', '{{C}}');
      const [plain, studied] = await t.anki.addAll(
        'Deck',
        [
          { A: 'a', B: 'b', C: 'c' },
          { A: 'x', B: 'y' },
        ],
        modelName,
      );
      await t.anki.rate(plain.cards[2]!, 4);
      await t.anki.rate(studied.cards[1]!, 1);
      const deletion = await t.client.call('deleteNotes', {
        query: 'deck:Deck',
        confirmDeletion: true,
      });
      const removal = await remove(modelName, 'T2');

      expect(await undo(deletion.changeId)).toMatchObject({
        conflicts: [{ noteId: studied.noteId }],
        differs: expect.arrayContaining([expect.stringContaining('template is gone: 1 card')]),
      });
      expect(await t.anki.ratings((await t.anki.cardIds('card:T3'))[0]!)).toEqual([4]);

      await undo(removal.changeId);
      await undo(deletion.changeId);
      expect(await t.anki.ratings((await t.anki.cardIds('A:x card:T2'))[0]!)).toEqual([1]);
      expect(await t.anki.ratings((await t.anki.cardIds('card:T3'))[0]!)).toEqual([4]);
    });

    it('is undone with the field names of today, and not while a field is gone', async () => {
      const modelName = await typeWith('{{A}}', '{{B}}{{C}}');
      await t.anki.add('Deck', { A: 'a', B: 'b' }, modelName);
      const { changeId } = await remove(modelName, 'T2');
      await t.client.call('renameModelField', { modelName, oldFieldName: 'B', newFieldName: 'D' });
      const field = await t.client.call('removeModelField', {
        modelName,
        fieldName: 'C',
        confirmDeletion: true,
      });

      expect((await undo(changeId)).conflicts[0].reason).toContain('field C is gone');
      await undo(field.changeId);
      await undo(changeId);

      expect((await t.anki.do('modelTemplates', { modelName })).T2.Front).toBe('{{D}}{{C}}');
    });
  });
}, ENABLE);

it.each([true, false])(
  "an undo gives back a template's options, or says that it cannot (classic: %s)",
  async (classic) => {
    const file = scratchCollection();
    const type = 'col.models.by_name("Basic (and reversed card)")';
    await withLibrary(
      file,
      `t = ${type}\nt["tmpls"][1].update(did=col.decks.id("Own"), bqfmt="{{Back}}?")\ncol.models.update_dict(t)`,
    );
    const anki = await TestAnki.start({ file, classic });
    const client = await connect({ ANKI_CONNECT_URL: anki.url, ...ENABLE });
    const reverse = async () => {
      const modelNames = ['Basic (and reversed card)'];
      return { ...(await anki.do('findModelsByName', { modelNames }))[0].tmpls[1], id: 0 };
    };
    const before = await reverse();

    await client.call('removeCardTemplate', {
      modelName: 'Basic (and reversed card)',
      name: 'Card 2',
      confirmDeletion: true,
    });
    const { differs } = await client.call('undoChange');

    if (classic)
      expect(differs).toEqual([expect.stringContaining('deck override and browser appearance')]);
    else expect([differs, await reverse()]).toEqual([undefined, before]);
  },
);

onEngine((t) => {
  it("an earlier change of type is undone onto the templates' new positions", async () => {
    const modelName = 'Basic (and reversed card)';
    const { cards } = await t.anki.add('Deck', 'a', modelName);
    await t.anki.rate(cards[1]!, 4);
    const { changeId } = await t.client.call('changeNoteType', {
      query: 'deck:Deck',
      modelName: 'Basic (optional reversed card)',
      confirm: true,
    });
    await t.client.call('removeCardTemplate', { modelName, name: 'Card 1', confirmDeletion: true });

    await t.client.call('undoChange', { changeId });

    expect(await t.anki.cardIds('deck:Deck')).toEqual([cards[1]]);
    expect(await t.anki.card(cards[1]!)).toMatchObject({ modelName, ord: 0, reps: 1 });
  });
}, ENABLE);

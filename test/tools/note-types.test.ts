import { uniqueName } from '../support/anki';
import { onEachBackend } from '../support/backends';

onEachBackend((t) => {
  const card = (Front: string, Back = '{{B}}', Name = 'Card 1') => ({ Name, Front, Back });
  const addType = () =>
    t.anki.addNoteType(['A', 'B', 'C'], '{{A}}', '{{B}} {{C}}', '.card { color: red }');
  const templatesOf = (modelName: string) => t.anki.do('modelTemplates', { modelName });
  const cssOf = async (modelName: string) => (await t.anki.do('modelStyling', { modelName })).css;

  describe('createModel', () => {
    it('makes a type that works, and names a field that no template shows', async () => {
      const modelName = uniqueName('Vocab');
      const cardTemplates = [
        card('{{A}}'),
        card('{{#B}}{{hint:B}}{{/B}}', '{{FrontSide}}{{Tags}}', 'Reverse'),
      ];
      const request = {
        modelName,
        inOrderFields: ['A', 'B', 'Source'],
        cardTemplates,
        css: 'b {}',
      };

      expect((await t.client.call('createModel', { ...request, dryRun: true })).modelId).toBeNull();
      expect(await t.anki.do('modelNames')).not.toContain(modelName);
      const result = await t.client.call('createModel', request);

      expect(result).toEqual({
        ...{
          success: true,
          modelName,
          fields: ['A', 'B', 'Source'],
          templateCount: 2,
          isCloze: false,
        },
        modelId: (await t.anki.do('modelNamesAndIds'))[modelName],
        undoable: false,
        warnings: ['No template shows: Source.'],
      });
      expect(await cssOf(modelName)).toBe('b {}');
      expect((await t.anki.add('Deck', { A: 'a', B: 'b' }, modelName)).cards).toHaveLength(2);
    });

    it('makes a cloze type', async () => {
      const modelName = uniqueName('Gaps');
      const cardTemplates = [card('{{cloze:A}}', '{{cloze:A}}')];

      await t.client.call('createModel', {
        modelName,
        inOrderFields: ['A'],
        cardTemplates,
        isCloze: true,
      });

      expect(
        (await t.anki.add('Deck', { A: '{{c1::a}} {{c2::b}}' }, modelName)).cards,
      ).toHaveLength(2);
    });

    it.each([
      [{ modelName: 'basic' }, /"Basic" already/],
      [{ modelName: 'a "b"' }, /quotes/],
      [{ inOrderFields: ['A', 'B', 'b'] }, /"B" already/],
      [{ inOrderFields: ['A', 'B', 'x:y'] }, /cannot hold/],
      [{ cardTemplates: [card('{{a}}')] }, /write \{\{A\}\}/],
      [{ cardTemplates: [card('{{A}}', '{{Nope}}')] }, /Back of "Card 1".*Nope.*A, B/],
      [{ cardTemplates: [card('text')] }, /shows no field/],
      [{ cardTemplates: [card('{{#A}}{{A}}')] }, /counterpart/],
      [{ cardTemplates: [card('{{A}}'), card('{{A}}', '{{A}}', 'Two')] }, /same Front/],
      [{ cardTemplates: [card('{{A}}'), card('{{B}}')] }, /"Card 1" already/],
      [{ isCloze: true }, /cloze:A/],
    ])('refuses %j', async (flaw, reason) => {
      const request = {
        modelName: uniqueName('Bad'),
        inOrderFields: ['A', 'B'],
        cardTemplates: [card('{{A}}')],
      };

      const { code, error, hint } = await t.refuses('createModel', { ...request, ...flaw });

      expect(code).toMatch(/invalidInput|duplicate/);
      expect(`${error} ${hint}`).toMatch(reason);
    });
  });

  describe('styling', () => {
    it('is read, replaced and patched', async () => {
      const modelName = await addType();

      expect(await t.client.call('modelStyling', { modelName: modelName.toUpperCase() })).toEqual({
        success: true,
        modelName,
        css: '.card { color: red }',
      });
      await t.previewsAndDoes('updateModelStyling', { modelName, css: 'a {} a {}' });
      const result = await t.previewsAndDoes('updateModelStyling', {
        modelName,
        find: 'a {',
        replace: '$& {',
      });

      expect(await cssOf(modelName)).toBe('$& {} $& {}');
      expect(result).toEqual({ success: true, modelName, cssLength: 11 });
    });

    it('that is too long is read in parts, and a part is not written back', async () => {
      const whole = '.rule { color: red }\n'.repeat(1500);
      const modelName = await t.anki.addNoteType(['A'], '{{A}}', '{{A}}', whole);

      const { css } = await t.client.call('modelStyling', { modelName });
      const [start, from] = css.split(/\[cut at character (\d+)/);

      expect(start + (await t.client.call('modelStyling', { modelName, from })).css).toBe(whole);
      await t.refuses('updateModelStyling', { modelName, css });
    });

    it.each([
      [{}, 'invalidInput'],
      [{ css: 'a', find: 'red', replace: 'b' }, 'invalidInput'],
      [{ find: 'red' }, 'invalidInput'],
      [{ find: 'blue', replace: '' }, 'notFound'],
    ])('refuses %j', async (args, code) => {
      expect(
        (await t.refuses('updateModelStyling', { modelName: await addType(), ...args })).code,
      ).toBe(code);
    });
  });

  describe('templates', () => {
    it('are read, replaced by side, and patched', async () => {
      const modelName = await addType();

      await t.previewsAndDoes('updateModelTemplates', {
        modelName,
        templates: { 'card 1': { front: '<b>{{A}}</b>' } },
      });
      const result = await t.previewsAndDoes('updateModelTemplates', {
        modelName,
        find: ' {{C}}',
        replace: '',
      });

      const templates = { 'Card 1': { Front: '<b>{{A}}</b>', Back: '{{B}}' } };
      expect(result).toMatchObject({ modelName, templateCount: 1, cardsAdded: 0, cardsEmptied: 0 });
      expect(await templatesOf(modelName)).toEqual(templates);
      expect(await t.client.call('modelTemplates', { modelName })).toEqual({
        success: true,
        modelName,
        templates,
      });
    });

    it.each([
      [{ 'Card 1': { Front: '{{B}}' }, Nope: { Front: '{{C}}' } }, /"Nope".*Card 1/],
      [{ 'Card 1': { Back: '' } }, /empty/],
      [{ 'Card 1': { Back: '{{Missing}}' } }, /Missing/],
    ])('refuse %j whole', async (templates, reason) => {
      const { error, hint } = await t.refuses('updateModelTemplates', {
        modelName: await addType(),
        templates,
      });

      expect(`${error} ${hint}`).toMatch(reason);
    });
  });

  describe('fields', () => {
    let modelName: string;
    let noteId: number;
    const fields = async () => {
      const { fields } = await t.anki.note(noteId);
      return (await t.anki.do('modelFieldNames', { modelName }))
        .map((name) => `${name}=${fields[name]}`)
        .join(' ');
    };
    beforeEach(async () => {
      modelName = await addType();
      ({ noteId } = await t.anki.add('Deck', { A: 'a', B: 'b', C: 'c' }, modelName));
    });

    it.each([
      [
        'addModelField',
        { fieldName: 'D' },
        { fieldName: 'D', index: 3, fullSyncRequired: true },
        'A=a B=b C=c D=',
      ],
      [
        'addModelField',
        { fieldName: 'D', index: 1 },
        { fieldName: 'D', index: 1, fullSyncRequired: true },
        'A=a D= B=b C=c',
      ],
      [
        'removeModelField',
        { fieldName: 'b', confirmDeletion: true },
        {
          ...{ fieldName: 'B', notesWithText: 1, fullSyncRequired: true },
          ...{ cardsAdded: 0, cardsEmptied: 0, answersEmptied: 0 },
          samples: [{ front: 'a', back: 'c' }],
        },
        'A=a C=c',
      ],
      [
        'repositionModelField',
        { fieldName: 'A', index: 2 },
        { fieldName: 'A', newIndex: 2, fullSyncRequired: true },
        'B=b C=c A=a',
      ],
      [
        'repositionModelField',
        { fieldName: 'B', index: 1 },
        { fieldName: 'B', newIndex: 1 },
        'A=a B=b C=c',
      ],
      [
        'renameModelField',
        { oldFieldName: 'B', newFieldName: 'b' },
        { oldFieldName: 'B', newFieldName: 'b' },
        'A=a b=b C=c',
      ],
    ])('%s with %j', async (tool, args, result, after) => {
      expect(await t.previewsAndDoes(tool, { modelName, ...args })).toEqual({
        success: true,
        modelName,
        ...result,
      });
      expect(await fields()).toBe(after);
    });

    it('renames a field in the templates too', async () => {
      await t.client.call('renameModelField', {
        modelName,
        oldFieldName: 'a',
        newFieldName: 'Word',
      });

      expect((await templatesOf(modelName))['Card 1'].Front).toBe('{{Word}}');
    });

    it.each([
      ['addModelField', { fieldName: 'b' }, 'duplicate', '"B"'],
      ['addModelField', { fieldName: '#D' }, 'invalidInput', 'cannot'],
      ['addModelField', { fieldName: 'D', index: 4 }, 'invalidInput', '0 to 3'],
      ['removeModelField', { fieldName: 'C' }, 'confirmationRequired', 'in 1 note,'],
      ['removeModelField', { fieldName: 'X', confirmDeletion: true }, 'invalidInput', 'A, B, C'],
      ['renameModelField', { oldFieldName: 'A', newFieldName: 'c' }, 'duplicate', '"C"'],
      ['repositionModelField', { fieldName: 'A', index: 3 }, 'invalidInput', '0 to 2'],
    ])('%s refuses %j', async (tool, args, code, reason) => {
      const failure = await t.refuses(tool, { modelName, ...args });

      expect(failure.code).toBe(code);
      expect(`${failure.error} ${failure.hint}`).toContain(reason);
    });
  });
});

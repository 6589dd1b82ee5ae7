import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '@/core/package';
import { dateAfter } from '../../scripts/support/dates';
import { onEachBackend } from '../support/backends';
import { drawn, paper } from '../support/diagrams';
import { pptx } from '../support/documents';
import { scratchFolder } from '../support/files';

const PAGE = readFileSync(join(PACKAGE_ROOT, 'docs', 'recipes.md'), 'utf8');
const HOME = scratchFolder();

onEachBackend(
  (t) => {
    /** Runs the code under a heading, with each tool as a function. */
    async function follow(heading: string) {
      const [, code] = new RegExp(`^## ${heading}$.*?^\`\`\`js(.*?)^\`\`\``, 'ms').exec(PAGE)!;
      const call = (name: string, args: object) => t.client.call(name, args);
      const date = dateAfter(21);
      const tools = (await t.client.toolNames()).map((name) => [name, call.bind(null, name)]);
      const scope = { call, date, ...Object.fromEntries(tools) };
      const run = new Function(...Object.keys(scope), `return (async () => {${code}})()`);
      await run(...Object.values(scope));
    }

    it('a lecture', async () => {
      const premade = await t.anki.addAll('Premade', ['Where do loop diuretics act?', 'Femur']);
      await t.anki.do('suspend', { cards: premade.map(({ cardId }) => cardId) });
      const labels: any = [
        ['Cortex', 30, 40],
        ['Medulla', 400, 300],
      ];
      const { bytes } = drawn({ size: [600, 400], fontSize: 20, drawing: paper('#fff'), labels });
      const slides = [{ title: 'Loop diuretics' }, { title: 'The kidney', pictures: [bytes] }];
      writeFileSync(join(HOME, 'renal.pptx'), pptx(slides));

      await follow('A lecture');

      expect(await t.anki.noteIds('is:suspended')).toEqual([premade[1]!.noteId]);
      expect(await t.anki.cardIds('deck:Renal NKCC2')).toHaveLength(1);
      expect(await t.anki.cardIds('deck:Renal image-occlusion')).toHaveLength(2);
    });

    it('an exam', async () => {
      const drugs = Array.from({ length: 60 }, (_, n) => `Drug ${n}`);
      await t.anki.addAll('Pharmacology', drugs);
      await t.anki.configure('Pharmacology', (preset) => (preset.new.perDay = 1));

      await follow('An exam');

      const { perDay } = (await t.anki.do('getDeckConfig', { deck: 'Pharmacology' })).new;
      expect([3, 4]).toContain(perDay);
    });

    it('a messy deck', async () => {
      const cell = { Front: 'Organelle that makes ATP?', Back: 'Mitochondrion' };
      await t.anki.add('Biology', { ...cell, Front: 'Organelle that makes ATP' });
      const studied = await t.anki.add('Biology', cell);
      await t.anki.rate(studied.cardId, 4);
      const cloze = await t.anki.add('Biology', { Text: '{{c1::DNA}} {{c2::RNA}}' }, 'Cloze');
      const note = { id: cloze.noteId, fields: { Text: '{{c1::DNA}} holds the genes' } };
      await t.anki.do('updateNoteFields', { note });

      await follow('A messy deck');

      expect(await t.anki.noteIds('Organelle')).toEqual([studied.noteId]);
      expect(await t.anki.ratings(studied.cardId)).toEqual([4]);
      expect(await t.anki.cardIds('is:suspended')).toEqual([cloze.cards[1]]);
    });

    it('a language', async () => {
      await t.anki.addAll('Spanish', ['el perro', 'comer']);
      await t.anki.add('Anatomy', 'femur');
      const subtitles = '1\n00:00:01,000 --> 00:00:03,000\nEl perro come queso.\n';
      writeFileSync(join(HOME, 'episode.srt'), subtitles);

      await follow('A language');

      expect(await t.anki.noteIds('front:queso')).toHaveLength(1);
      const listening = await t.anki.noteIds('card:Listening');
      expect(listening).toEqual(await t.anki.noteIds('deck:Spanish'));
      // Note types outlive a test.
      await t.client.call('undoChange');
    });
  },
  { HOME, USERPROFILE: HOME },
);

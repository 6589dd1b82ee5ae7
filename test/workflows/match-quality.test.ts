import { TestAnki } from '../support/anki';
import { connectWithMeaning, homeWithModels, idsOf, matchByMeaning } from '../support/meaning';
import { DISTRACTORS, TARGETS } from '../support/medical-notes';

it('finds the right one of 2,000 notes, from a shared term and from other words', async () => {
  const anki = await TestAnki.start();
  const all = [...TARGETS.map(({ fields }) => fields), ...DISTRACTORS].slice(0, 2000);
  const notes = await anki.addAll('Medicine', all);
  const client = await connectWithMeaning({
    ANKI_CONNECT_URL: anki.url,
    ANKI_MCP_HOME: homeWithModels(),
  });
  await matchByMeaning(client, { topics: ['anything'] });

  const shareFound = async (kind: 'sharingATerm' | 'paraphrase', limit: number) => {
    let found = 0;
    for (let first = 0; first < TARGETS.length; first += 8) {
      const topics = TARGETS.slice(first, first + 8).map((target) => target[kind]);
      const result = await client.call('matchNotes', { topics, limit });
      found += result.topics.filter((topic, at) =>
        idsOf(topic).includes(notes[first + at]!.noteId),
      ).length;
    }
    return found / TARGETS.length;
  };

  expect([notes.length, TARGETS.length]).toEqual([2000, 64]);
  expect(await shareFound('paraphrase', 20)).toBeGreaterThanOrEqual(0.8);
  expect(await shareFound('sharingATerm', 5)).toBeGreaterThanOrEqual(0.95);
}, 600_000);

import { abbreviate } from '@/text/clip';
import type { Matches } from './note-matching';

const TOPIC_LENGTH = 40;
const TEXT_LENGTHS = [300, 240, 200, 160, 130, 110, 95, 85, 75, 68, 60];

/** Ever shorter forms of a result: first the notes' texts shrink, and then the last topics go. */
export function* shortenings({
  topics,
  topicsLeft,
  ...rest
}: Matches & { topicsLeft: { page?: number }[] }): Generator<Matches> {
  const form = (count: number, length: number): Matches => {
    const kept = topics.slice(0, count);
    const next = [...topics, ...topicsLeft][count];
    const isCut = kept.some(({ notes }) => notes.some(({ text }) => text.length > length));
    const hints = [
      rest.hint,
      isCut &&
        'Texts that end in … are shortened: notesInfo has them whole, and a lower limit shows more.',
      next &&
        `Only the first ${count} topics fit. Call again ${next.page ? `with pages from ${next.page} on` : 'with the others'}.`,
    ];
    return {
      ...rest,
      topics: kept.map(({ topic, page, notes }) => ({
        topic: abbreviate(
          topic.slice(0, 1000).replace(/\s+/g, ' '),
          Math.max(TOPIC_LENGTH, length / 2),
        ),
        page,
        notes: notes.map((note) => ({ ...note, text: abbreviate(note.text, length) })),
      })),
      hasMore: next ? true : undefined,
      hint: hints.filter(Boolean).join(' ') || undefined,
    };
  };
  for (const length of TEXT_LENGTHS) yield form(topics.length, length);
  for (let count = topics.length - 1; count > 0; count--)
    yield form(count, Math.min(...TEXT_LENGTHS));
}

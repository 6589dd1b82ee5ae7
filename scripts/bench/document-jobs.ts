import type { Job } from './jobs';

const CHAPTER_NOTES = 100;

export const DOCUMENT_JOBS: Job[] = [
  {
    // The slowest case: with a field named, every note that has the field is read.
    name: 'Known words of a chapter',
    oursAlone: true,
    runs: 3,
    async prepare({ call, help }) {
      const { noteIds } = await help<{ noteIds: number[] }>('findNotes', {
        query: 'note:Basic',
        limit: CHAPTER_NOTES,
      });
      type Read = { notes: { fields: Record<string, { value: string }> }[] };
      const { notes } = await help<Read>('notesInfo', { notes: noteIds });
      const text = notes
        .map(({ fields }) => fields.Back?.value)
        .join('. ')
        .repeat(20);
      return () => call('knownWords', { text, field: 'Front', language: 'en' });
    },
  },
];

import { Failure } from '@/core/failure';
import { listSome } from '@/core/lists';

export function unknownIds(what: 'note' | 'card', ids: readonly number[]): Failure {
  const hint =
    what === 'note'
      ? 'Is it a card id?'
      : 'Is it a note id? Tools that change cards take those as notes.';
  return new Failure('notFound', `There is no ${what} ${listSome(ids)}.`, hint);
}

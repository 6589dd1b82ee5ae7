import { Failure } from '@/core/failure';
import { listSome } from '@/core/lists';

export function unknownIds(what: 'note' | 'card', ids: readonly number[]): Failure {
  const other = what === 'note' ? 'card' : 'note';
  return new Failure('notFound', `There is no ${what} ${listSome(ids)}.`, `Is it a ${other} id?`);
}

import { Failure } from '@/core/failure';

export interface MayEmptyCards {
  confirmEmptyCards?: boolean;
}

/** Refuses a write that leaves cards blank, unless it is confirmed. */
export function confirmEmptying(
  { confirmEmptyCards }: MayEmptyCards,
  loss: string,
  remedy: string,
): void {
  if (confirmEmptyCards) return;
  const hint = `${remedy} If the user wants it so, call again with confirmEmptyCards: true.`;
  throw new Failure('confirmationRequired', loss, hint);
}

import { Failure } from '@/core/failure';

export interface Confirmable {
  confirmDeletion?: boolean;
  dryRun?: boolean;
}

export function requireConfirmation({ confirmDeletion, dryRun }: Confirmable, loss: string): void {
  if (confirmDeletion || dryRun) return;
  const hint = 'Once the user agrees, call again with confirmDeletion: true.';
  throw new Failure('confirmationRequired', loss, hint);
}

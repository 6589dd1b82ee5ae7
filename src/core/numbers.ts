export function rounded(value: number, digits = 2): number {
  return Number(value.toFixed(digits));
}

/** `1 note`, `2 notes`. */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

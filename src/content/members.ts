export type Members = Record<string, unknown>;

/** Whether a JSON value is an object, and neither a list nor null. */
export function isMembers(value: unknown): value is Members {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** `notesInfo` gives a field as `{value, order}`, and it often comes back that way. */
export function bareValue(field: unknown): unknown {
  return isMembers(field) && 'value' in field ? field.value : field;
}

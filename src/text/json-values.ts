export type JsonObject = Record<string, unknown>;

/** Whether a JSON value is an object, and neither a list nor null. */
export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** `notesInfo` gives a field as `{value, order}`, and it often comes back that way. */
export function unwrapField(field: unknown): unknown {
  return isJsonObject(field) && 'value' in field ? field.value : field;
}

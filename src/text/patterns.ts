/** One regular expression that matches any of these. */
export function anyPattern(flags: string, patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'), flags);
}

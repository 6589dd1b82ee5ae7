const KEYS =
  /^(separator|html|tags|columns|notetype|deck|(notetype|deck|tags|guid) column|if matches|match scope)$/;

export interface AnkiHeaders {
  /** By key, in lower case. */
  values: Map<string, string>;
  /** The lines among them that are not headers. */
  comments: number[];
  /** The text below them. */
  body: string;
  firstLine: number;
}

/**
 * The `#key:value` lines at the top of a file, and the older first line `tags:`.
 * Returns `undefined` if there are none. The file is then a plain table, in which `#` has no meaning.
 */
export function readAnkiHeaders(text: string): AnkiHeaders | undefined {
  const values = new Map<string, string>();
  const comments: number[] = [];
  let [at, line] = [0, 1];
  for (; at < text.length; line++) {
    const end = text.indexOf('\n', at) + 1 || text.length + 1;
    const content = withoutPadding(text.slice(at, end - 1));
    const isFirst = values.size + comments.length === 0;
    const [, key = '', value = ''] =
      /^#([^:]*):(.*)/.exec(content) ?? ((isFirst && /^(tags):(.*)/.exec(content)) || []);
    const known = key.trim().toLowerCase();
    if (KEYS.test(known)) values.set(known, value.trim() || value);
    else if (content.startsWith('#')) comments.push(line);
    else if (content.trim() || values.size > 0) break;
    at = end;
  }
  return values.size > 0 ? { values, comments, body: text.slice(at), firstLine: line } : undefined;
}

/** A spreadsheet pads a header with empty cells, and may put each cell in quotes. */
function withoutPadding(saved: string): string {
  const line = saved.replace(/^"(#columns:[^"]*)"/i, '$1').replace(/([\t;,])""(?=\1|$)/g, '$1');
  let end = line.length;
  while (end > 0 && '\t;,'.includes(line.charAt(end - 1))) end--;
  const isSeparatorSign = /^#\s*separator\s*:$/i.test(line.slice(0, end));
  const bare = line.slice(0, isSeparatorSign ? end + 1 : end);
  return /^"#[^"]*:[^"]*"$/.test(bare) ? bare.slice(1, -1) : bare;
}

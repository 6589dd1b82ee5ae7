// A spreadsheet runs a cell that begins with one of these signs. As an entity the sign is harmless there,
// and Anki shows it as before. The leading zeros mark the entity as ours, so that an import can take it back.

const SIGNS = '=+\\-@＝＋－＠';
const SIGN = new RegExp(`[${SIGNS}]`, 'g');
/** Where the list separator is a semicolon, Excel begins a cell after each one, and on each line. */
const CELL_START = new RegExp(`(&\\w+;|^|[;\\t\\n])([\\s"${SIGNS}]+)`, 'g');
const MARKED = /&#000(0*)([1-9]\d*);/g;
/** A formula needs one of these to call a function or a program. */
const CALL = /[(|]/;

/** The sign after an entity, as in `a &lt;= b`, stays as it is unless the row could call something. */
export function escapeFormulas(row: string[]): string[] {
  const canCall = row.some((cell) => CALL.test(cell));
  return row.map((cell) =>
    cell
      // An entity that only looks like ours gets one more zero, which the import takes off.
      .replace(MARKED, '&#0000$1$2;')
      .replace(CELL_START, (whole, start: string, signs: string) =>
        start.startsWith('&') && !canCall
          ? whole
          : start + signs.replace(SIGN, (sign) => `&#000${sign.charCodeAt(0)};`),
      ),
  );
}

/**
 * Anki finds a note only by its exact guid. Its own are too short to do harm, unless they begin with a sign
 * and hold a `|`, which can call a program. About one in 11,000 does, and only our import takes that back.
 */
export function escapeGuid(guid: string): string {
  return guid.length <= 10 && !/^\W.*\|/.test(guid) ? guid : escapeFormulas([guid]).join('');
}

export function unescapeFormula(cell: string): string {
  if (!cell.includes('&#')) return cell;
  return cell.replace(MARKED, (entity, zeros: string, code: string) => {
    if (zeros) return `&#00${zeros}${code};`;
    const sign = String.fromCharCode(Number(code));
    return sign.match(SIGN) ? sign : entity;
  });
}

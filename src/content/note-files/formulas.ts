// A spreadsheet runs a cell that begins with one of these signs. As an entity the sign is harmless there,
// and Anki shows it as before. The leading zeros mark the entity as ours, so that an import can take it back.

const SIGNS = '=+\\-@＝＋－＠';
const SIGN = new RegExp(`[${SIGNS}]`, 'g');
/** Where the list separator is a semicolon, Excel begins a cell after each one, and on each line. */
const CELL_START = new RegExp(`(?:^|[;\\t\\n])[\\s"${SIGNS}]+`, 'g');

export function defuseFormula(cell: string): string {
  return cell.replace(CELL_START, (start) =>
    start.replace(SIGN, (sign) => `&#000${sign.charCodeAt(0)};`),
  );
}

export function restoreFormula(cell: string): string {
  return cell.replace(/&#000(\d+);/g, (entity, code: string) => {
    const sign = String.fromCharCode(Number(code));
    return sign.match(SIGN) ? sign : entity;
  });
}

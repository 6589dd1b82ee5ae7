/** Tells maths between dollar signs from prices, shell variables and the like. */

const COMMAND = /\\[a-zA-Z]{2}/;
/** Only superscripts and subscripts, as in `H$^+$` and `SO$_4^{2-}$`. */
const SCRIPTS = /^(?:\{\})?(?:[\^_](?:\{[^{}]*\}|\\[a-zA-Z]+|[+\-−*']|\d+[+-]?|\p{L}))+$/u;
const HAS_SCRIPT = /[\p{L}\d][\^_]\{|[\p{L}\d]\^[\w+-]/u;
const EQUATION = /^ \p{L}(?:\(\w\))? ?[=+<>] ?[\w(-]/u;
/** Two words, or an amount and a word. */
const PROSE = /\p{L}{2} \p{L}{2}|^[\d.,]+[kmb]?[,;.]? \(?\p{L}{2}|^[\d.,]+\P{ASCII}{0,9}\p{Lo}/iu;
/** An amount, and then the start of the next: `$5-10$`, `$5 (4$)`. */
const AMOUNTS = /^\d[^()]*(?:\([^)]*$|\))|^\d[\d.,]* \|/;
const HTML = /<\/\w+>|<br\b|<\w+ \w+=["']|&nbsp;/i;

/** `before` and `after` are the text on each side of `$formula$`. */
export function isInlineMaths(formula: string, before: string, after: string): boolean {
  if (!canBeMaths(formula)) return false;
  if (SCRIPTS.test(formula)) return !/^_\p{L}$/u.test(formula) || !after.startsWith('_');
  const [startsTight, endsTight] = [/^\S/.test(formula), /\S$/.test(formula)];
  if (COMMAND.test(formula) && formula.trimStart().startsWith('\\')) return true;
  if (!startsTight || !endsTight) {
    const isPadded = !startsTight && !endsTight && !/\d$/.test(before) && !/^\w/.test(after);
    return isPadded && [COMMAND, HAS_SCRIPT, EQUATION].some((sign) => sign.test(formula));
  }
  if (/^[+<>=]$/.test(formula)) return !/\w$/.test(before) && !/^\w/.test(after);
  // What ends in an operator runs on into a second price or variable: `$5-$10`, `$a+$b`.
  if (/(?<![\^_\\])[,(/:;+*=<>"-]$/.test(formula) || !/[\p{L}\d]/u.test(formula)) return false;
  if (HAS_SCRIPT.test(formula) && !/^\d/.test(after)) return true;
  if (/[A-Za-z\d]$/.test(before) || /^(?!(?:th|st|nd|rd|s)\b)[\w{(]/.test(after)) return false;
  return COMMAND.test(formula) || !(AMOUNTS.test(formula) || isProse(formula));
}

/** The same for `$$formula$$`. */
export function isDisplayMaths(formula: string, after: string): boolean {
  if (!canBeMaths(formula) || !/[\p{L}\d]/u.test(formula)) return false;
  if (COMMAND.test(formula)) return true;
  const isBetweenSigns = /^\s*[,;.)]|^\s+\p{L}{2,}\s+$|\b(?:BEGIN|SELECT)\b/u.test(formula);
  return !isBetweenSigns && !/^\w/.test(after) && !isProse(formula.trim());
}

function canBeMaths(formula: string): boolean {
  if (HTML.test(formula)) return false;
  // Unbalanced braces mean that a cloze begins or ends between two prices.
  let depth = 0;
  for (const [sign] of formula.matchAll(/\\.|[{}]/g)) {
    if (sign.length === 1) depth += sign === '{' ? 1 : -1;
    if (depth < 0) return false;
  }
  return depth === 0;
}

function isProse(formula: string): boolean {
  return PROSE.test(formula) && !/[=^_]/.test(formula);
}

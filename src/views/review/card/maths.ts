import katex from 'katex';
import 'katex/contrib/mhchem';

const FORMULA = /(\\\(.*?\\\)|\\\[.*?\\\])/s;
const UNCLOSED = /\\[([](?!.*\\[)\]])/s;

/** Typesets `\(…\)` and `\[…\]`. A formula with an error shows as its source. */
export function typeset(content: HTMLElement): void {
  const walker = document.createTreeWalker(content, NodeFilter.SHOW_TEXT);
  const texts: Text[] = [];
  while (walker.nextNode()) {
    const text = walker.currentNode as Text;
    if (text.parentElement?.closest('pre, code, textarea, script, style, .katex')) continue;
    joinLines(text);
    if (FORMULA.test(text.data)) texts.push(text);
  }
  for (const text of texts) {
    text.replaceWith(...text.data.split(FORMULA).map((part, i) => (i % 2 ? formula(part) : part)));
  }
}

/** Anki's editor breaks the lines of a formula with `<br>`. */
function joinLines(text: Text): void {
  const lines: ChildNode[] = [];
  let source = text.data;
  for (let next = text.nextSibling; UNCLOSED.test(source); next = next.nextSibling) {
    if (!next || !(next instanceof Text || next.nodeName === 'BR')) return;
    source += next.textContent || '\n';
    lines.push(next);
  }
  text.data = source;
  lines.forEach((line) => line.remove());
}

function formula(source: string): HTMLElement {
  const span = document.createElement('span');
  const displayMode = source.startsWith('\\[');
  try {
    katex.render(source.slice(2, -2), span, { displayMode, strict: false });
    // A wide formula scrolls, and must be focusable to scroll by keyboard.
    span.querySelector('.katex-display')?.setAttribute('tabindex', '0');
  } catch {
    span.textContent = source;
  }
  return span;
}

import { diffArrays } from 'diff';
import { render, type VNode } from 'preact';
import type { TypeIn } from '@/text/card-page';

/** Compares a typed answer by Anki's rules, with the classes that note types style. */
export function compareTyped(typed: string, answer: HTMLElement, typeIn: TypeIn): void {
  for (const slot of answer.querySelectorAll('code#typeans'))
    render(<Comparison typed={typed} {...typeIn} />, slot);
}

function Comparison({ typed, expected, ignoresAccents }: TypeIn & { typed: string }): VNode {
  if (!typed) return <>{expected}</>;
  // Where accents are ignored, each stays with its letter, so that the answer still shows it.
  const letters = (text: string): string[] =>
    ignoresAccents ? (text.normalize('NFKD').match(/\P{M}\p{M}*/gu) ?? []) : [...text.normalize()];
  const parts = diffArrays(letters(typed), letters(expected), {
    comparator: (a, b) => a.codePointAt(0) === b.codePointAt(0),
  });
  if (parts.every(({ added, removed }) => !added && !removed))
    return <span class="typeGood">{expected}</span>;

  const line = (without: 'added' | 'removed'): VNode[] =>
    parts
      .filter((part) => !part[without])
      .map(({ value, added, removed }) => (
        <span class={added ? 'typeMissed' : removed ? 'typeBad' : 'typeGood'}>
          {value.join('').normalize()}
        </span>
      ));
  return (
    <>
      <div role="group" aria-label="You typed">
        {line('added')}
      </div>
      <div id="typearrow" aria-hidden="true">
        ↓
      </div>
      <div role="group" aria-label="The answer is">
        {line('removed')}
      </div>
    </>
  );
}

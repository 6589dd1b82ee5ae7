import { diffChars } from 'diff';
import { render, type VNode } from 'preact';
import type { TypeIn } from '@/content/card-page';

/** Compares what was typed on the question side, with the classes that note types style. */
export function compareTyped(question: HTMLElement, answer: HTMLElement, typeIn: TypeIn): void {
  const typed = question.querySelector<HTMLInputElement>('input#typeans')?.value ?? '';
  const slot = answer.querySelector('code#typeans');
  if (slot) render(<Comparison typed={typed.trim().normalize()} {...typeIn} />, slot);
}

function Comparison({ typed, expected, ignoresAccents }: TypeIn & { typed: string }): VNode {
  const bare = (text: string): string =>
    ignoresAccents ? text.normalize('NFD').replace(/\p{M}/gu, '') : text.normalize();
  if (!typed) return <>{expected}</>;
  if (bare(typed) === bare(expected)) return <span class="typeGood">{expected}</span>;

  const parts = diffChars(typed, expected.normalize());
  const line = (without: 'added' | 'removed'): VNode[] =>
    parts
      .filter((part) => !part[without])
      .map(({ value, added, removed }) => (
        <span class={added ? 'typeMissed' : removed ? 'typeBad' : 'typeGood'}>{value}</span>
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

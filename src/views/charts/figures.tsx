import type { VNode } from 'preact';

type Figure = [name: string, value: string, detail?: string | false];

/** The few numbers at the top of a page. */
export function Figures({ figures }: { figures: Figure[] }): VNode {
  return (
    <dl>
      {figures.map(([name, value, detail]) => (
        <div>
          <dt>{name}</dt>
          <dd>
            <b>{value}</b> <small>{detail}</small>
          </dd>
        </div>
      ))}
    </dl>
  );
}

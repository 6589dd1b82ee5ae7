import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

interface Props {
  title: string;
  summary: string;
  /** Shown in place of a chart without rows. */
  empty: string;
  plot: (width: number) => Element;
  columns: string[];
  rows: (string | number)[][];
  /** A name for each line, and the class that colours it. */
  legend?: [name: string, tone: string][];
}

/** A chart at the width there is, and its numbers as a table for keyboards and screen readers. */
export function Chart({ title, summary, empty, plot, columns, rows, legend }: Props): VNode {
  return (
    <section>
      <header>
        <h2>{title}</h2>
        {rows.length > 0 && <small>{summary}</small>}
      </header>
      {rows.length === 0 ? (
        <p class="empty">{empty}</p>
      ) : (
        <>
          <Drawing label={`${title}: ${summary}`} plot={plot} />
          {legend && (
            <div class="shares" aria-hidden="true">
              <ul>
                {legend.map(([name, tone]) => (
                  <li class={tone}>{name}</li>
                ))}
              </ul>
            </div>
          )}
          <details>
            <summary aria-label={`${title} as a table`}>Table</summary>
            <div tabIndex={0} role="group" aria-label={title}>
              <table>
                <thead>
                  <tr>
                    {columns.map((column) => (
                      <th scope="col">{column}</th>
                    ))}
                  </tr>
                </thead>
                <tbody>
                  {rows.map((row) => (
                    <tr>
                      {row.map((cell) => (
                        <td>{cell}</td>
                      ))}
                    </tr>
                  ))}
                </tbody>
              </table>
            </div>
          </details>
        </>
      )}
    </section>
  );
}

function Drawing({ label, plot }: Pick<Props, 'plot'> & { label: string }): VNode {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = box.current as HTMLDivElement;
    let width = 0;
    const draw = (): void => {
      if (element.clientWidth === width) return;
      width = element.clientWidth;
      element.replaceChildren(Object.assign(plot(width), { ariaHidden: 'true' }));
    };
    draw();
    const observer = new ResizeObserver(() => requestAnimationFrame(draw));
    observer.observe(element);
    return () => observer.disconnect();
  }, [plot]);
  return <div class="drawing" ref={box} role="img" aria-label={label} />;
}

import type { ComponentChildren, VNode } from 'preact';

const ICONS = {
  alert: 'M12 7v6m0 4v.01',
  chart: 'M6 19v-6m6 6V5m6 14v-9',
  check: 'm6 12.5 4 4 8-9',
  chat: 'M6 5h12a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2h-6l-4 4v-4H6a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2Z',
  pause: 'M9 7v10m6-10v10',
  undo: 'M8 5 4 9l4 4M4 9h10a5 5 0 0 1 0 10h-4',
};

export function Icon({ name }: { name: keyof typeof ICONS }): VNode {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}

export function Loading({ children }: { children: string }): VNode {
  return (
    <div class="notice loading" role="status">
      <span class="spinner" />
      <p>{children}</p>
      <small class="slow">Anki is slow to answer. It may be syncing or showing a dialog.</small>
    </div>
  );
}

export function Notice(props: {
  icon: keyof typeof ICONS;
  title: string;
  children: ComponentChildren;
}): VNode {
  return (
    <div class={`notice ${props.icon}`}>
      <Icon name={props.icon} />
      <h1>{props.title}</h1>
      {props.children}
    </div>
  );
}

export function Failed(props: {
  reason?: string;
  retry: () => void;
  children?: ComponentChildren;
}): VNode {
  return (
    <Notice icon="alert" title="That did not work">
      <p role="alert">{props.reason}</p>
      <div class="choices">
        <button class="primary" onClick={props.retry}>
          Try again
        </button>
        {props.children}
      </div>
    </Notice>
  );
}

/** A bar of shares, and its legend. A part's name is also the class that colours it. */
export function Shares({ parts }: { parts: [name: string, count: number][] }): VNode {
  return (
    <div class="shares">
      <div aria-hidden="true">
        {parts.map(
          ([name, count]) =>
            count > 0 && <span class={name.toLowerCase()} style={{ flexGrow: count }} />,
        )}
      </div>
      <ul>
        {parts.map(([name, count]) => (
          <li class={name.toLowerCase()}>
            {name} <b>{count.toLocaleString('en')}</b>
          </li>
        ))}
      </ul>
    </div>
  );
}

import { render } from 'preact';
import type { ViewedCard } from '@/collection/study/viewed-cards';
import { app } from '../../shared/host';
import { Icon } from '../../shared/parts';
import cardStyles from './card.css';
import { MATHS_STYLES } from './maths';

const create = document.createElement.bind(document);

/**
 * One side of a card, in a shadow root that keeps its styles in. Hosts forbid frames. The elements
 * and classes around the content are those that note types expect of Anki.
 */
export class Side {
  beforeShowing?: () => void;
  private readonly host = create('div');
  private readonly html = create('html');
  private readonly body = create('body');
  private readonly players: HTMLMediaElement[];
  /** An answer repeats the question's sounds, but by itself plays only its own. */
  private readonly autoplayed: HTMLMediaElement[];
  private readonly replayed: HTMLMediaElement[];
  private waiting: HTMLMediaElement[] = [];

  constructor(
    readonly content: HTMLElement,
    css: string,
    name: 'q' | 'a',
    { ord, sound }: Pick<ViewedCard, 'ord' | 'sound'>,
  ) {
    const sheets = [MATHS_STYLES + cardStyles, css.replaceAll(':root', 'html')];
    this.host
      .attachShadow({ mode: 'open' })
      .append(
        ...sheets.map((textContent) => Object.assign(create('style'), { textContent })),
        this.html,
      );
    this.html.appendChild(this.body).append(content);
    this.body.className = `card card${ord + 1}`;
    content.id = 'qa';
    const setsDirection = /\bdirection\s*:/.test(css) || content.querySelector('[dir]');
    content.classList.toggle('any-direction', !setsDirection);

    content.querySelectorAll('a.hint').forEach(makeHintButton);
    content
      .querySelectorAll<HTMLAudioElement>('audio[data-side]')
      .forEach((element) => this.addPlayer(element));
    this.players = [...content.querySelectorAll<HTMLMediaElement>('audio, video')];
    const tagged = this.players.filter(({ dataset, src }) => src && dataset.side);
    const own = tagged.filter(({ dataset }) => dataset.side === name);
    this.autoplayed = sound.autoplays ? own : [];
    this.replayed = sound.replaysQuestion ? tagged : own;
    for (const player of this.players) {
      player.onended = () => this.playNext();
      // It could not load in the sanitiser's document, and does not try again by itself.
      player.load();
    }
  }

  get typed(): string {
    return this.input?.value ?? '';
  }

  set typed(text: string) {
    if (this.input) this.input.value = text;
  }

  private get input(): HTMLInputElement | null {
    return this.content.querySelector('input#typeans');
  }

  /** Gives the function that takes it away again. */
  showIn(stage: HTMLElement, isInUse: boolean): () => void {
    this.beforeShowing?.();
    this.followTheme();
    app.addEventListener('hostcontextchanged', this.followTheme);
    stage.append(this.host);
    const rule = this.content.querySelector('#answer');
    stage.scrollTop = 0;
    if (rule)
      stage.scrollTop = rule.getBoundingClientRect().top - stage.getBoundingClientRect().top;
    if (isInUse) {
      this.input?.focus({ preventScroll: true });
      this.play(this.autoplayed);
    }
    return () => {
      this.play([]);
      app.removeEventListener('hostcontextchanged', this.followTheme);
      this.host.remove();
    };
  }

  play(sounds = this.replayed): void {
    for (const player of this.players) player.pause();
    this.waiting = [...sounds];
    this.playNext();
  }

  private playNext(): void {
    const sound = this.waiting.shift();
    if (!sound) return;
    sound.currentTime = 0;
    // A browser may want a click first, and the button is there for that.
    sound.play().catch(() => undefined);
  }

  private addPlayer(sound: HTMLAudioElement): void {
    const { src, dataset } = sound;
    if (src.startsWith('data:video/')) {
      const video = Object.assign(create('video'), { src, controls: true });
      video.dataset.side = dataset.side;
      return sound.replaceWith(video);
    }
    const slot = create('span');
    sound.after(slot);
    const label = src ? 'Play sound' : 'Sound not available';
    render(
      <button
        class="replay-button"
        aria-label={label}
        title={label}
        disabled={!src}
        // After a click, Space should still show the answer.
        onMouseDown={(event) => event.preventDefault()}
        onClick={() => this.play([sound])}
      >
        <Icon name="play" />
      </button>,
      slot,
    );
  }

  private readonly followTheme = (): void => {
    const theme = app.getHostContext()?.theme;
    const isDark = theme ? theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
    this.html.classList.toggle('night-mode', isDark);
    for (const name of ['nightMode', 'night_mode']) this.body.classList.toggle(name, isDark);
  };
}

/** Anki's link opens a hint with a script. */
function makeHintButton(link: Element): void {
  const hint = link.nextElementSibling as HTMLElement | null;
  const button = Object.assign(create('button'), {
    className: 'hint',
    textContent: link.textContent,
  });
  button.onclick = () => {
    hint?.style.setProperty('display', 'block');
    button.remove();
  };
  link.replaceWith(button);
}

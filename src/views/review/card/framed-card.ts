import type { FromFrame, ToFrame } from '../../card-frame/messages';
import { createCardFrame } from './policy';
import type { Side } from './side';
import { followTheme, isDark } from './theme';

/** A host may forbid the frame without a word. */
const START_MS = 4000;
const VARIABLES = ['--tint', '--text', '--blue'];
const STILL_NOTE = 'This card’s scripts cannot run here, so its own buttons do nothing.';
const OFFER = 'This card’s own buttons need its scripts, which could contact a website.';

type Name = 'question' | 'answer';

interface Parts {
  /** The frame's own code. */
  script: string;
  start: ToFrame & { kind: 'start' };
  seed: number;
  /** A side with its scripts. */
  html: (side: Name, typed: string) => string;
  /** The sides as the server's sandbox left them. */
  still: Record<Name, Side>;
}

interface Showing {
  name: Name;
  stage: HTMLElement;
  isInUse: boolean;
  reveal: () => void;
  /** Removes what was added for this side alone. */
  hide: () => void;
}

/** Whether a frame has ever started, once one has been tried. */
let hostAllowsFrames: boolean | undefined;
/**
 * No browser keeps a frame from setting its own address, and Chromium connects to that host before
 * the policy refuses the page. So no script runs until the user has asked, once in each view.
 */
let userAllowsScripts = false;

/** A card whose scripts run in a frame, which stays from question to answer. Until then, or if they cannot, its still sides show. */
export class FramedCard {
  private frame?: { element: HTMLIFrameElement; isReady: boolean; close: () => void };
  private showing?: Showing;
  private hasFailed = false;

  constructor(private readonly parts: Parts) {}

  side(name: Name): Side {
    const { still } = this.parts;
    return {
      sounds: still[name].sounds,
      get typed() {
        return still[name].typed;
      },
      set typed(text) {
        still[name].typed = text;
      },
      showIn: (stage, isInUse, reveal) => this.show({ name, stage, isInUse, reveal }),
      press: ({ type, key, code, keyCode, which, shiftKey, ctrlKey, altKey, metaKey }) => {
        const init = { key, code, keyCode, which, shiftKey, ctrlKey, altKey, metaKey };
        this.send({ kind: 'key', type, init });
      },
    };
  }

  private show(place: Omit<Showing, 'hide'>): () => void {
    const showing: Showing = (this.showing = { ...place, hide: () => undefined });
    if (this.hasFailed || hostAllowsFrames === false) this.showStill(showing, STILL_NOTE);
    else if (userAllowsScripts) this.showFramed(showing);
    else this.showStill(showing, OFFER, this.runButton(showing));
    return () => {
      showing.hide();
      this.showing = undefined;
      // If the answer follows, it is shown by then.
      queueMicrotask(() => this.showing ?? this.frame?.close());
    };
  }

  private showFramed(showing: Showing): void {
    const { sounds } = this.parts.still[showing.name];
    this.frame ??= this.open(showing.stage);
    showing.stage.append(sounds.element);
    this.sendSide(showing);
    if (showing.isInUse) sounds.autoplay();
    showing.hide = () => (sounds.play([]), sounds.element.remove());
  }

  private runButton(showing: Showing): HTMLElement {
    const onclick = (): void => {
      userAllowsScripts = showing.isInUse = true;
      showing.stage.focus({ preventScroll: true });
      showing.hide();
      this.showFramed(showing);
    };
    const button = document.createElement('button');
    return Object.assign(button, { className: 'quiet', textContent: 'Run card scripts', onclick });
  }

  private showStill(showing: Showing, ...remark: (string | Node)[]): void {
    const { name, stage, isInUse, reveal } = showing;
    const note = document.createElement('small');
    note.append(...remark);
    const hide = this.parts.still[name].showIn(stage, isInUse, reveal);
    stage.append(note);
    showing.hide = () => (hide(), note.remove());
  }

  private open(stage: HTMLElement): FramedCard['frame'] {
    const element = createCardFrame(this.parts.script);
    const listening = new AbortController();
    const timer = setTimeout(() => this.frame?.isReady || this.fail(), START_MS);
    const onMessage = ({ source, data }: MessageEvent<FromFrame | null>): unknown =>
      source === element.contentWindow && data && this.receive(data);
    addEventListener('message', onMessage, listening);
    // A second load means that the card has tried to leave its page.
    element.onload = () => (element.onload = () => this.fail());
    const leaveTheme = followTheme(() => this.sendTheme());
    stage.append(element);
    const close = (): void => {
      clearTimeout(timer);
      listening.abort();
      leaveTheme();
      element.remove();
      this.frame = undefined;
    };
    return { element, isReady: false, close };
  }

  private receive(message: FromFrame): void {
    const { frame, showing, parts } = this;
    if (!frame || !showing) return;
    const hasFocus = document.activeElement === frame.element;
    if (message.kind === 'ready' && !frame.isReady) {
      hostAllowsFrames = frame.isReady = true;
      this.send(parts.start);
      this.sendTheme();
      // The answer's scripts may need what the question's have left.
      if (showing.name === 'answer') this.sendSide({ name: 'question', isInUse: false });
      this.sendSide(showing);
    } else if (message.kind === 'failed') {
      this.fail();
    } else if (message.kind === 'play') {
      parts.still[showing.name].sounds.playTag(String(message.tag));
    } else if (message.kind === 'typed') {
      parts.still.question.typed = String(message.text);
    } else if (message.kind === 'releaseFocus' && hasFocus) {
      showing.stage.focus({ preventScroll: true });
    } else if (message.kind === 'reveal' && hasFocus && navigator.userActivation.isActive) {
      // A card that turned itself over would make a rating of the Space that was meant to.
      showing.reveal();
    }
  }

  private fail(): void {
    const hadFocus = document.activeElement === this.frame?.element;
    hostAllowsFrames ??= false;
    this.hasFailed = true;
    this.frame?.close();
    if (!this.showing) return;
    this.showing.hide();
    if (hadFocus) this.showing.stage.focus({ preventScroll: true });
    this.showStill(this.showing, STILL_NOTE);
  }

  private sendSide({ name, isInUse }: Pick<Showing, 'name' | 'isInUse'>): void {
    if (!this.frame?.isReady) return;
    const { html, seed, still } = this.parts;
    this.send({ kind: 'show', html: html(name, still.question.typed), seed, isInUse });
  }

  private sendTheme(): void {
    const style = getComputedStyle(document.documentElement);
    const variables = [...VARIABLES, 'color-scheme']
      .map((name) => `${name}: ${style.getPropertyValue(name)}`)
      .join(';');
    this.send({ kind: 'theme', isDark: isDark(), variables });
  }

  private send(message: ToFrame): void {
    if (this.frame?.isReady) this.frame.element.contentWindow?.postMessage(message, '*');
  }
}

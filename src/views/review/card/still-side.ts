import type { Font } from '../../card-frame/messages';
import cardStyles from './card.css';
import { addFonts } from './fonts';
import { MATHS_STYLES } from './maths-fonts';
import { setNightMode } from './night-mode';
import type { Side } from './side';
import type { Sounds } from './sounds';
import { followTheme, isDark } from './theme';

const create = document.createElement.bind(document);

/**
 * A side without scripts, in a shadow root that keeps its styles in. The elements and classes around
 * the content are those that note types expect of Anki.
 */
export class StillSide implements Side {
  beforeShowing?: () => void;
  private readonly host = create('div');
  private readonly html = create('html');
  private readonly body = create('body');

  constructor(
    readonly content: HTMLElement,
    readonly sounds: Sounds,
    private readonly look: { css: string; fonts: Font[]; bodyClass: string },
  ) {
    const { css, bodyClass } = look;
    const sheets = [MATHS_STYLES + cardStyles, css.replaceAll(':root', 'html')];
    this.host
      .attachShadow({ mode: 'open' })
      .append(
        ...sheets.map((textContent) => Object.assign(create('style'), { textContent })),
        this.html,
      );
    this.html.appendChild(this.body).append(content);
    this.body.className = bodyClass;
    content.id = 'qa';
    const setsDirection = /\bdirection\s*:/.test(css) || content.querySelector('[dir]');
    content.classList.toggle('any-direction', !setsDirection);

    content.querySelectorAll('a.hint').forEach(makeHintButton);
    sounds.labelButtons(content);
    for (const button of this.playButtons) {
      // After a click, Space should still show the answer.
      button.onmousedown = (event) => event.preventDefault();
      button.onclick = () => sounds.playTag(button.dataset.play);
    }
    // Media could not load in the sanitiser's document, and does not retry by itself.
    for (const player of content.querySelectorAll<HTMLMediaElement>('audio, video')) player.load();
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

  private get playButtons(): NodeListOf<HTMLElement> {
    return this.content.querySelectorAll('[data-play]');
  }

  showIn(stage: HTMLElement, isInUse: boolean): () => void {
    this.beforeShowing?.();
    for (const button of this.playButtons) {
      const video = this.sounds.videoOf(button.dataset.play);
      if (video) button.replaceWith(video);
    }
    const leaveTheme = followTheme(() => setNightMode(this.html, this.body, isDark()));
    const removeFonts = addFonts(this.look.fonts);
    stage.append(this.host, this.sounds.element);
    const rule = this.content.querySelector('#answer');
    stage.scrollTop = 0;
    if (rule)
      stage.scrollTop = rule.getBoundingClientRect().top - stage.getBoundingClientRect().top;
    if (isInUse) {
      this.input?.focus({ preventScroll: true });
      this.sounds.autoplay();
    }
    return () => {
      this.sounds.play([]);
      leaveTheme();
      removeFonts();
      this.host.remove();
      this.sounds.element.remove();
    };
  }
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

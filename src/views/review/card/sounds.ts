import type { ViewedCard } from '@/features/study/viewed-cards';
import type { Speech } from '@/text/card-audio';
import type { CardMedia } from './media';

type Sound = HTMLMediaElement | Speech;

// A browser starts to list its voices when it is first asked.
globalThis.speechSynthesis?.getVoices();

/** What the play tags of one side play: files and speech, one after another. */
export class Sounds {
  /** Holds the players, of which only a video shows. */
  readonly element = Object.assign(document.createElement('div'), { className: 'players' });
  private readonly autoplayed: Sound[];
  private readonly replayed: Sound[];
  private waiting: Sound[] = [];
  private utterance?: SpeechSynthesisUtterance;

  /** A tag is such as `q:0`. The answer side has the question's sounds too, but autoplays only its own. */
  private constructor(
    private readonly byTag: Map<string, Sound>,
    side: 'q' | 'a',
    options: ViewedCard['sound'],
  ) {
    const own = [...byTag].filter(([tag]) => tag.startsWith(side)).map(([, sound]) => sound);
    this.autoplayed = options.autoplays ? own : [];
    this.replayed = options.replaysQuestion ? [...byTag.values()] : own;
    for (const player of [...byTag.values()].filter(isPlayer)) {
      player.onended = () => this.playNext();
      this.element.append(player);
    }
  }

  static async of(card: ViewedCard, side: 'q' | 'a', media: CardMedia): Promise<Sounds> {
    const letters = side === 'q' ? (['q'] as const) : (['q', 'a'] as const);
    const entries = letters.flatMap((letter) =>
      card.audio[letter].map(async ({ file, speech }, index): Promise<[string, Sound][]> => {
        const sound = speech ?? playerOf(await media.file(file));
        return sound ? [[`${letter}:${index}`, sound]] : [];
      }),
    );
    return new Sounds(new Map((await Promise.all(entries)).flat()), side, card.sound);
  }

  /** Disables the buttons that have nothing to play. */
  labelButtons(content: HTMLElement): void {
    for (const button of content.querySelectorAll<HTMLElement>('[data-play]')) {
      const sound = this.byTag.get(button.dataset.play ?? '');
      const lacksVoice = sound && !isPlayer(sound) && lacksVoiceFor(sound);
      const problem = lacksVoice
        ? `This device has no voice for ${sound.lang}`
        : !sound && 'Sound not available';
      button.title = button.ariaLabel = problem || 'Play sound';
      button.toggleAttribute('disabled', Boolean(problem));
    }
  }

  videoOf(tag = ''): HTMLVideoElement | undefined {
    const sound = this.byTag.get(tag);
    return sound instanceof HTMLVideoElement ? sound : undefined;
  }

  autoplay(): void {
    this.play(this.autoplayed);
  }

  playTag(tag = ''): void {
    const sound = this.byTag.get(tag);
    if (sound) this.play([sound]);
  }

  play(sounds = this.replayed): void {
    for (const player of [...this.byTag.values()].filter(isPlayer)) player.pause();
    const wasSpeaking = this.utterance;
    this.utterance = undefined;
    if (wasSpeaking) speechSynthesis.cancel();
    this.waiting = [...sounds];
    this.playNext();
  }

  private playNext(): void {
    const sound = this.waiting.shift();
    if (!sound) return;
    if (!isPlayer(sound)) return this.speak(sound);
    sound.currentTime = 0;
    sound.play().catch(({ name }: Error) => {
      // The browser may also block autoplay until a click. The play button covers that case.
      if (name === 'NotSupportedError') this.playNext();
    });
  }

  private speak(speech: Speech): void {
    const voice = voiceFor(speech);
    if (!voice || !speech.text) return this.playNext();
    const utterance = new SpeechSynthesisUtterance(speech.text);
    Object.assign(utterance, { voice, lang: voice.lang, rate: speech.speed });
    // Speech that is cancelled ends too, but later.
    utterance.onend = utterance.onerror = () => this.utterance === utterance && this.playNext();
    this.utterance = utterance;
    speechSynthesis.speak(utterance);
  }
}

const isPlayer = (sound: Sound): sound is HTMLMediaElement => sound instanceof HTMLMediaElement;

function playerOf(src?: string): HTMLMediaElement | undefined {
  if (!src) return undefined;
  const isVideo = src.startsWith('data:video/');
  const player = document.createElement(isVideo ? 'video' : 'audio');
  return Object.assign(player, { src, controls: isVideo });
}

/** Only a voice on the device is used: the others send the text to a service. */
function voiceFor({ lang, voices: wanted }: Speech): SpeechSynthesisVoice | undefined {
  const partsOf = (text: string): string[] => text.toLowerCase().split(/[-_ ]/);
  const [language, region] = partsOf(lang);
  const voices = (globalThis.speechSynthesis?.getVoices() ?? []).filter(
    (voice) => voice.localService && partsOf(voice.lang)[0] === language,
  );
  // Anki puts the maker before a voice's name, as in `Apple_Monica`.
  const named = wanted.flatMap((name) =>
    voices.filter((voice) => partsOf(voice.name).includes(partsOf(name).at(-1) ?? '')),
  );
  return named[0] ?? voices.find((voice) => partsOf(voice.lang)[1] === region) ?? voices[0];
}

/** False while the browser has not listed its voices. */
function lacksVoiceFor(speech: Speech): boolean {
  return globalThis.speechSynthesis?.getVoices().length !== 0 && !voiceFor(speech);
}

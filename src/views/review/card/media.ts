import type { FilePart, FRAME_SCRIPT } from '@/features/study/viewed-cards';
import type { Font } from '../../card-frame/messages';
import { fetchData } from '../../shared/host';
import { fileNameOf } from './file-name';
import { fontRulesIn, withoutFonts } from './fonts';

const MAX_FILES = 60;
const MAX_IMPORT_DEPTH = 4;
const CSS_IMPORT = /@import\s*(?:url\(\s*)?["']?([^"')]+)["']?\s*\)?[^;\n]*;?/gi;
const CSS_URL = /url\(\s*(?:"([^"]*)"|'([^']*)'|([^)]*))\s*\)/gi;

type Downloads = Map<string, Promise<string | undefined>>;

/** Fonts and a note type's other files, whose names start with `_`, come on card after card. */
const kept: Downloads = new Map();

/** Puts the collection's files into one card as `data:` addresses, and drops every other address. */
export class CardMedia {
  /** Those of the style sheets that have been inlined. */
  readonly fonts: Font[] = [];
  private readonly fontLoads = new Map<string, Promise<unknown>>();
  private readonly files: Downloads = new Map();

  /** A card with scripts keeps an element whose file is missing, since they may look for it. */
  async inlineInto(content: HTMLElement, keepsMissing = false): Promise<void> {
    const sources = [...content.querySelectorAll('[src]:not(script)')].map(async (element) => {
      const data = await this.dataOf(element.getAttribute('src') ?? '');
      if (data) element.setAttribute('src', data);
      else if (keepsMissing) return;
      else if (element.matches('img')) element.replaceWith(placeholderFor(element));
      else element.removeAttribute('src');
    });
    const styles = [...content.querySelectorAll('[style*="url(" i]')].map(async (element) =>
      element.setAttribute('style', await this.inlineStyles(element.getAttribute('style') ?? '')),
    );
    await Promise.all([...sources, ...styles]);
  }

  async inlineStyles(css: string): Promise<string> {
    const whole = await this.withImports(css, MAX_IMPORT_DEPTH);
    const [inlined] = await Promise.all([
      replaceEach(withoutFonts(whole), CSS_URL, async (address) => {
        const data = address.startsWith('#') ? address : await this.dataOf(address);
        return data ? `url("${data.replaceAll('"', '%22')}")` : 'none';
      }),
      ...fontRulesIn(whole).map((rule) =>
        once(this.fontLoads, JSON.stringify(rule), () => this.loadFont(rule)),
      ),
    ]);
    return inlined;
  }

  /** Our code for the card's frame. Empty if it could not be had. */
  async frameScript(): Promise<string> {
    const name: typeof FRAME_SCRIPT = '/card-frame.js';
    return textOf(await this.file(name, true));
  }

  /** Scripts and data as they are, and style sheets inlined. */
  async texts(names: string[]): Promise<Map<string, string>> {
    const entries = names.map(async (name): Promise<[string, string]> => {
      const text = textOf(await this.file(name));
      return [name, /\.css$/i.test(name) ? await this.inlineStyles(text) : text];
    });
    return new Map(await Promise.all(entries));
  }

  /** Those that have been asked for so far. */
  async picturesAndSounds(): Promise<Map<string, string>> {
    const all = await Promise.all(
      [...this.files].map(async ([name, data]) => [name, (await data) ?? ''] as const),
    );
    return new Map(all.filter(([, data]) => /^data:(image|audio|video)\//.test(data)));
  }

  async file(name: string, isKept = name.startsWith('_')): Promise<string | undefined> {
    if (!this.files.has(name) && this.files.size >= MAX_FILES) return undefined;
    const load = (): Promise<string | undefined> =>
      download(name).catch(() => void kept.delete(name));
    return once(this.files, name, () =>
      isKept && (kept.has(name) || kept.size < MAX_FILES) ? once(kept, name, load) : load(),
    );
  }

  private async dataOf(address: string, isKept?: boolean): Promise<string | undefined> {
    if (address.startsWith('data:')) return address;
    const name = fileNameOf(address);
    return name && this.file(name, isKept);
  }

  private withImports(css: string, depth: number): Promise<string> {
    return replaceEach(css, CSS_IMPORT, async (address) =>
      depth > 0 ? this.withImports(textOf(await this.dataOf(address)), depth - 1) : '',
    );
  }

  private async loadFont({ src, ...font }: Omit<Font, 'bytes'> & { src: string }): Promise<void> {
    for (const address of addressesIn(src, CSS_URL)) {
      const bytes = bytesOf(await this.dataOf(address, true));
      // A browser cannot read every format that a rule lists.
      const isUsable = await new FontFace(font.family, bytes, font.descriptors).load().then(
        () => true,
        () => false,
      );
      if (isUsable) return void this.fonts.push({ ...font, bytes });
    }
  }
}

async function download(filename: string): Promise<string> {
  const partAt = (part: number): Promise<FilePart> => fetchData('viewMedia', { filename, part });
  const first = await partAt(0);
  const rest = await Promise.all(Array.from({ length: first.parts - 1 }, (_, i) => partAt(i + 1)));
  return `data:${first.mimeType};base64,${[first, ...rest].map(({ data }) => data).join('')}`;
}

/** Empty unless the address holds base64. */
function bytesOf(data = ''): Uint8Array<ArrayBuffer> {
  try {
    const binary = atob(data.split(';base64,')[1] ?? '');
    return new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
  } catch {
    return new Uint8Array();
  }
}

const textOf = (data?: string): string => new TextDecoder().decode(bytesOf(data));

function once<T>(known: Map<string, T>, key: string, make: () => T): T {
  if (!known.has(key)) known.set(key, make());
  return known.get(key) as T;
}

/** Does not name the file, since that could reveal the answer. */
function placeholderFor(picture: Element): HTMLElement {
  const latex = picture.matches('.latex') && picture.getAttribute('alt');
  const textContent = latex || 'Picture not available';
  return Object.assign(document.createElement('span'), { className: 'missing-media', textContent });
}

function addressesIn(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].map((match) => match.slice(1).join('').trim());
}

async function replaceEach(
  text: string,
  pattern: RegExp,
  replace: (address: string) => Promise<string>,
): Promise<string> {
  const replacements = await Promise.all(addressesIn(text, pattern).map(replace));
  return text.replace(pattern, () => replacements.shift() ?? '');
}

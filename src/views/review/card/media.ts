import type { FilePart } from '@/collection/study/viewed-cards';
import { fetchData } from '../../shared/host';

const MAX_FILES = 40;
const CSS_IMPORT = /@import\s*(?:url\(\s*)?["']?([^"')]+)["']?\s*\)?[^;\n]*;?/gi;
const CSS_URL = /url\(\s*(?:"([^"]*)"|'([^']*)'|([^)]*))\s*\)/gi;

/** A view may fetch no font. */
export const withoutFonts = (css: string): string => css.replace(/@font-face\s*\{[^}]*\}/gi, '');

/** Puts the collection's files into one card as `data:` addresses, and drops every other address. */
export class CardMedia {
  private readonly files = new Map<string, Promise<string | undefined>>();

  async inlineInto(content: HTMLElement): Promise<void> {
    const sources = [...content.querySelectorAll('[src]')].map(async (element) => {
      const data = await this.dataOf(element.getAttribute('src') ?? '');
      if (data) element.setAttribute('src', data);
      else if (element.matches('img')) element.replaceWith(placeholderFor(element));
      else element.removeAttribute('src');
    });
    const styles = [...content.querySelectorAll('[style*="url(" i]')].map(async (element) =>
      element.setAttribute('style', await this.inlineStyles(element.getAttribute('style') ?? '')),
    );
    await Promise.all([...sources, ...styles]);
  }

  async inlineStyles(css: string): Promise<string> {
    const whole = await replaceEach(css, CSS_IMPORT, async (address) => {
      const [, base64] = (await this.dataOf(address))?.split('data:text/css;base64,') ?? [];
      return new TextDecoder().decode(Uint8Array.from(atob(base64 ?? ''), (c) => c.charCodeAt(0)));
    });
    return replaceEach(withoutFonts(whole), CSS_URL, async (address) => {
      const data = address.startsWith('#') ? address : await this.dataOf(address);
      return data ? `url("${data.replaceAll('"', '%22')}")` : 'none';
    });
  }

  private async dataOf(address: string): Promise<string | undefined> {
    if (address.startsWith('data:')) return address;
    const name = decoded(address);
    if (!/^[^:/\\]+$/.test(name)) return undefined;
    if (!this.files.has(name) && this.files.size < MAX_FILES) {
      this.files.set(
        name,
        download(name).catch(() => undefined),
      );
    }
    return this.files.get(name);
  }
}

async function download(filename: string): Promise<string> {
  const partAt = (part: number): Promise<FilePart> => fetchData('viewMedia', { filename, part });
  const first = await partAt(0);
  const rest = await Promise.all(Array.from({ length: first.parts - 1 }, (_, i) => partAt(i + 1)));
  return `data:${first.mimeType};base64,${[first, ...rest].map(({ data }) => data).join('')}`;
}

function decoded(address: string): string {
  try {
    return decodeURIComponent(address);
  } catch {
    // A bare `%` is part of the name.
    return address;
  }
}

/** It does not name the file, which could give the answer away. */
function placeholderFor(picture: Element): HTMLElement {
  const latex = picture.matches('.latex') && picture.getAttribute('alt');
  const textContent = latex || 'Picture not available';
  return Object.assign(document.createElement('span'), { className: 'missing-media', textContent });
}

async function replaceEach(
  text: string,
  pattern: RegExp,
  replace: (address: string) => Promise<string>,
): Promise<string> {
  const addresses = [...text.matchAll(pattern)].map((match) => match.slice(1).join('').trim());
  const replacements = await Promise.all(addresses.map(replace));
  return text.replace(pattern, () => replacements.shift() ?? '');
}

import { Element } from 'domhandler';
import { type Cascade, cascadeOf, isSheet, type Load, resolve } from '@/text/css/cascade';
import { matchesMedia, SCREEN } from '@/text/css/conditions';
import { reviewerPage } from '@/text/rendered-card';
import { type Style, styleOf } from '@/text/styles';
import { fileNameAt, PAGE_ADDRESS } from './card-files';
import type { Services } from './sandbox';
import { elementOf } from './snapshot';

/** A card that fetches its own jQuery can do with Anki's. */
const JQUERY = /\/jquery[-.\d]*(\.slim)?(\.min)?\.js$/;
const INTL_METHODS = new Map([
  ['NumberFormat', 'format'],
  ['DateTimeFormat', 'format'],
  ['ListFormat', 'format'],
  ['RelativeTimeFormat', 'format'],
  ['Collator', 'compare'],
  ['PluralRules', 'select'],
  ['Segmenter', 'segment'],
]);
const MAX_INTL_LENGTH = 10_000;

type IntlClass = new (...options: unknown[]) => Record<string, (...args: unknown[]) => unknown>;

/** Answers the page in the sandbox. `report` gets what may have kept a script from doing its work. */
export function pageServices(load: Load, report: (problem: string) => void): Services {
  let cascade: Cascade = cascadeOf([], {});
  return {
    screen: () => ({ html: reviewerPage(''), address: PAGE_ADDRESS, ...SCREEN }),
    matchesMedia,

    report(error) {
      // A back that repeats the front's `let` gets this error in Anki too.
      if (!/^SyntaxError: redeclaration/.test(error)) report(`had an error: ${error}`);
    },

    file(address) {
      if (fileNameAt(address)) return load(address) ?? null;
      if (JQUERY.test(address)) return '';
      report(`asked for more than the media folder's scripts and styles: ${address}`);
      return null;
    },

    useSheets(sources) {
      cascade = cascadeOf(sources.map((source) => elementOf(source)).filter(isSheet), { load });
    },

    style(line) {
      let parent: Element | null = null;
      let style: Style | undefined;
      let isDisplayed = true;
      for (const { name, attribs } of line) {
        const element: Element = Object.assign(new Element(name, attribs), { parent });
        parent?.children.push(element);
        style = styleOf(element, cascade(element, style?.values), style);
        isDisplayed &&= style.display !== 'none';
        parent = element;
      }
      return { values: style ? computedValues(style) : {}, isDisplayed };
    },

    intl(name, options, args) {
      const method = INTL_METHODS.get(name);
      if (!method || JSON.stringify(args).length > MAX_INTL_LENGTH)
        throw new Error('Not supported');
      const result = new (Reflect.get(Intl, name) as IntlClass)(...options)[method]?.(...args);
      if (name !== 'Segmenter') return result;
      return Array.from(result as Intl.Segments, (part) => ({ ...part, input: undefined }));
    },
  };
}

function computedValues({ values, display, isInvisible }: Style): Record<string, string> {
  const { own, custom } = values;
  return {
    opacity: '1',
    position: 'static',
    'font-size': '20px',
    ...Object.fromEntries([...custom].map(([name, value]) => [name, resolve(value, custom)])),
    ...Object.fromEntries(own),
    display,
    visibility: isInvisible ? 'hidden' : 'visible',
  };
}

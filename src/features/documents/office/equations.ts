import { scriptText } from '@/text/readable';
import { child, childrenNamed, valueAt, type XmlElement } from './xml';

/** An Office equation on one line, such as `x=(-b±√(b²-4ac))/(2a)`. */
export function equationText(element: XmlElement | undefined): string {
  if (!element) return '';
  const part = (name: string): string => equationText(child(element, name));
  const all = (name: string): string[] => childrenNamed(element, name).map(equationText);
  const script = (kind: 'sub' | 'sup', name: string = kind): string => scriptText(part(name), kind);
  const setting = (name: string): string | undefined => valueAt(element, `${element.name}Pr`, name);

  switch (element.name) {
    case 't':
      // PowerPoint stores variables as mathematical italic letters, which no search would find.
      return element.text.replace(/[\u{1d400}-\u{1d7ff}ℎ]/gu, (letter) => letter.normalize('NFKC'));
    case 'del':
      return '';
    case 'f':
      return setting('type') === 'noBar'
        ? `${part('num')}; ${part('den')}`
        : `${grouped(part('num'))}/${grouped(part('den'))}`;
    case 'sSub':
    case 'sSup':
    case 'sSubSup':
      return part('e') + script('sub') + script('sup');
    case 'sPre':
      return script('sub') + script('sup') + part('e');
    case 'limLow':
      return part('e') + script('sub', 'lim');
    case 'limUpp':
      return part('e') + script('sup', 'lim');
    case 'rad':
      return `${script('sup', 'deg')}√(${part('e')})`;
    case 'nary':
      return `${setting('chr') ?? '∫'}${script('sub')}${script('sup')} ${part('e')}`;
    case 'd':
      return `${setting('begChr') ?? '('}${all('e').join(setting('sepChr') ?? '|')}${setting('endChr') ?? ')'}`;
    case 'func':
      return `${part('fName')} ${part('e')}`;
    case 'acc':
      return grouped(part('e')) + (setting('chr') ?? '\u0302');
    case 'bar':
      return `${grouped(part('e'))}\u0305`;
    case 'groupChr':
      return `${setting('chr') ?? ''}(${part('e')})`;
    case 'm':
      return all('mr').join('; ');
    case 'mr':
      return all('e').join(', ');
    case 'eqArr':
      return all('e').join('; ');
    case 'oMathPara':
      return all('oMath').join('\n');
    default:
      return element.children
        .map((one, index) => fenced(one, element.children[index + 1]))
        .join('');
  }
}

/** A fraction that a factor follows needs brackets: ½mv is not 1/2mv. */
function fenced(element: XmlElement, next: XmlElement | undefined): string {
  const text = equationText(element);
  const isFactor =
    element.name === 'f' &&
    next &&
    !next.name.endsWith('Pr') &&
    !/^\s*[-−+=<>≤≥≈,]/.test(next.name === 'r' ? equationText(next) : '');
  return isFactor ? `(${text})` : text;
}

function grouped(term: string): string {
  return /^(\p{L}|[\d.]+|\([^()]*\))$/u.test(term) ? term : `(${term})`;
}

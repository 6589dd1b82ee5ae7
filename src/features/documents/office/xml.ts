import type { Attributes, OfficeFile } from '@/text/office-file';

/** Names have no namespace. */
export interface XmlElement {
  name: string;
  attributes: Attributes;
  children: XmlElement[];
  text: string;
}

/** A part as a tree. Where Office offers a fallback for older programs, only the first choice is kept. */
export async function readTree(file: OfficeFile, part: string): Promise<XmlElement> {
  const top: XmlElement = { name: '', attributes: {}, children: [], text: '' };
  const open = [top];
  await file.read(part, {
    open: (name, attributes) => void open.push({ name, attributes, children: [], text: '' }),
    text: (text) => void ((open.at(-1) as XmlElement).text += text),
    close() {
      const element = open.pop() as XmlElement;
      const kept = element.name === 'AlternateContent' ? element.children[0]?.children : [element];
      for (const one of kept ?? []) open.at(-1)?.children.push(one);
    },
  });
  if (!top.children[0]) throw new Error(`${part} is empty.`);
  return top.children[0];
}

/** The first element down this path of names. */
export function child(element: XmlElement | undefined, ...path: string[]): XmlElement | undefined {
  return path.reduce((parent, name) => parent?.children.find((c) => c.name === name), element);
}

export function childrenNamed(element: XmlElement | undefined, name: string): XmlElement[] {
  return element?.children.filter((one) => one.name === name) ?? [];
}

/** The outermost elements with one of these names, at any depth. */
export function descendants(element: XmlElement | undefined, ...names: string[]): XmlElement[] {
  return (element?.children ?? []).flatMap((one) =>
    names.includes(one.name) ? [one] : descendants(one, ...names),
  );
}

/** Most properties are an element with a `val`. */
export function valueAt(element: XmlElement | undefined, ...path: string[]): string | undefined {
  return child(element, ...path)?.attributes.val;
}

/** Whether a property such as `<w:vanish/>` is there, and not switched off. */
export function isOn(property: XmlElement | undefined): boolean {
  return !!property && !['0', 'false', 'off'].includes(property.attributes.val ?? '');
}

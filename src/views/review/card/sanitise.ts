import DOMPurify from 'dompurify';

/** Forbidden besides scripts: anything that navigates, fetches, takes the focus, or draws over the page. */
const FORBIDDEN = {
  FORBID_TAGS: ['form', 'dialog', 'template', 'track'],
  FORBID_ATTR: [
    ...['href', 'xlink:href', 'srcset', 'poster', 'background'],
    ...['autofocus', 'autoplay', 'popover', 'popovertarget', 'command', 'commandfor'],
  ],
};

export function parseBody(html: string): HTMLElement {
  return new DOMParser().parseFromString(`<!doctype html><body>${html}`, 'text/html').body;
}

/** The content stays in a document of its own, which loads nothing, until it is put on the page. */
export function sanitise(html: string): { content: HTMLElement; css: string } {
  const body = parseBody(html);
  // DOMPurify would drop a whole style sheet for a `<b>` in a comment.
  const sheets = [...body.querySelectorAll('style, link[rel=stylesheet]')].map((sheet) => {
    sheet.remove();
    return sheet.matches('link') ? `@import "${sheet.getAttribute('href')}";` : sheet.textContent;
  });
  const clean = DOMPurify.sanitize(body.innerHTML, { ...FORBIDDEN, RETURN_DOM_FRAGMENT: true });
  const content = body.ownerDocument.createElement('div');
  content.append(clean ?? '');
  // A screen reader would read out the address.
  for (const picture of content.querySelectorAll('img')) picture.alt ||= 'Picture';
  return { content, css: sheets.join('\n') };
}

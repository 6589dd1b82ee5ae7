import DOMPurify from 'dompurify';

/** Beyond scripts: what navigates, fetches, takes the focus, or draws above the rest of the page. */
const FORBIDDEN = {
  FORBID_TAGS: ['form', 'dialog', 'template', 'track'],
  FORBID_ATTR: [
    ...['href', 'xlink:href', 'srcset', 'poster', 'background'],
    ...['autofocus', 'autoplay', 'popover', 'popovertarget', 'command', 'commandfor'],
  ],
};

/** The view's own script is running by now, and nothing else ever needs to, or to be fetched. */
const POLICY =
  "default-src 'none'; style-src 'unsafe-inline'; img-src data:; media-src data:; form-action 'none'; base-uri 'none'";

let isLocked = false;

/** The content stays in a document of its own, which loads nothing, until it is put on the page. */
export function sanitise(html: string): { content: HTMLElement; css: string } {
  lockPage();
  const { body } = new DOMParser().parseFromString(`<!doctype html><body>${html}`, 'text/html');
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

/** A second wall, which holds whatever the host's policy allows and the sanitiser misses. */
function lockPage(): void {
  if (isLocked) return;
  const meta = document.createElement('meta');
  document.head.append(
    Object.assign(meta, { httpEquiv: 'Content-Security-Policy', content: POLICY }),
  );
  isLocked = true;
}

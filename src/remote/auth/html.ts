/** Markup that is safe to send. */
class Html {
  constructor(readonly text: string) {}
}

/** A template tag that escapes whatever is not markup already. */
export function html(parts: TemplateStringsArray, ...values: (string | Html | undefined)[]): Html {
  const escaped = values.map((value = '') =>
    value instanceof Html
      ? value.text
      : value.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`),
  );
  return new Html(String.raw({ raw: parts }, ...escaped));
}

/** oidc-provider adds the hash of its one script to `script-src`. */
export const PAGE_HEADERS = {
  'Content-Security-Policy':
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
  'Referrer-Policy': 'same-origin',
  'X-Content-Type-Options': 'nosniff',
  'Cache-Control': 'no-store',
};

const STYLE = new Html(`<style>
:root { color-scheme: light dark; --page: #f3f4f7; --card: #fff; --ink: #1b1f27; --soft: #575f6e;
  --line: #8a92a1; --accent: #1c5fd1; --on-accent: #fff; --bad: #a81f1f; --bad-fill: #fdecec }
@media (prefers-color-scheme: dark) { :root { --page: #12151a; --card: #1d2129; --ink: #e9ecf1;
  --soft: #a6aebc; --line: #6b7484; --accent: #82b1ff; --on-accent: #0b1526; --bad: #ffb3b3; --bad-fill: #3d1d20 } }
* { box-sizing: border-box }
body { margin: 0; padding: 8vh 1rem 2rem; background: var(--page); color: var(--ink);
  font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
main { max-width: 26rem; margin: auto; padding: 1.75rem 1.5rem; border-radius: 1rem;
  background: var(--card); box-shadow: 0 1px 4px #0002 }
header { color: var(--accent); font-weight: 700 }
h1 { margin: .25rem 0 .75rem; font-size: 1.5rem; line-height: 1.25 }
p { margin: .75rem 0 0; color: var(--soft) }
strong { color: var(--ink) }
label { display: block; margin-top: 1rem; font-weight: 600 }
input, button { width: 100%; min-height: 3rem; padding: 0 .75rem; border: 1px solid var(--line);
  border-radius: .5rem; background: none; color: inherit; font: inherit }
input { margin-top: .25rem; font-weight: 400 }
button { margin-top: .75rem; font-weight: 600; cursor: pointer }
button:first-of-type { margin-top: 1.5rem; border: 0; background: var(--accent); color: var(--on-accent) }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px }
[role=alert] { padding: .75rem; border-radius: .5rem; background: var(--bad-fill); color: var(--bad) }
.code { padding: .75rem; color: var(--ink); font: 600 1.75rem ui-monospace, monospace;
  letter-spacing: .1em; text-align: center; text-transform: uppercase }
p.code { border-radius: .5rem; background: var(--page) }
</style>`);

export function page(title: string, content: Html): string {
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <link rel="icon" href="data:," />
        <title>${title} · anki-mcp</title>
        ${STYLE}
      </head>
      <body>
        <main>
          <header>anki-mcp</header>
          <h1>${title}</h1>
          ${content}
        </main>
      </body>
    </html>`.text;
}

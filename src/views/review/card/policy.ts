const NO_REQUESTS =
  "default-src 'none'; style-src 'unsafe-inline'; img-src data:; media-src data:; form-action 'none'; base-uri 'none'";
const NONCE = crypto.getRandomValues(new Uint32Array(4)).join('');

/**
 * A card's frame inherits this, so it must allow the frame's own script, and those which that adds.
 * It allows none that comes in HTML, and keeps the frame from going to another address.
 */
const VIEW_POLICY = `${NO_REQUESTS}; script-src 'nonce-${NONCE}' 'strict-dynamic'`;
/** On top of that: no script from an address, and all markup and code passes the frame's checks. */
const FRAME_POLICY = `${NO_REQUESTS}; script-src 'unsafe-inline'; require-trusted-types-for 'script'; trusted-types default`;

let isLocked = false;

/** Adds our own Content Security Policy, in case the host's is lax and the sanitiser misses something. */
export function lockPage(): void {
  if (isLocked) return;
  const meta = document.createElement('meta');
  document.head.append(
    Object.assign(meta, { httpEquiv: 'Content-Security-Policy', content: VIEW_POLICY }),
  );
  isLocked = true;
}

/** A frame with no origin, no forms, no dialogs and no windows, which runs `src/views/card-frame/`. */
export function createCardFrame(script: string): HTMLIFrameElement {
  const frame = Object.assign(document.createElement('iframe'), { title: 'Card' });
  frame.setAttribute('sandbox', 'allow-scripts');
  frame.srcdoc = `<!doctype html><html dir="ltr"><meta http-equiv="Content-Security-Policy" content="${FRAME_POLICY}"><meta http-equiv="X-DNS-Prefetch-Control" content="off"><body><script nonce="${NONCE}">${script}</script>`;
  return frame;
}

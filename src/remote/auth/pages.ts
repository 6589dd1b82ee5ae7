import { html, page } from './html';
import { ROUTES } from './site';

const alert = (text?: string): ReturnType<typeof html> | undefined =>
  text ? html`<p role="alert">${text}</p>` : undefined;

interface SignIn {
  /** Undefined when a computer signs in. */
  app?: string;
  /** Undefined when there is one owner. */
  name?: string;
  problem?: string;
}

export function signInPage({ app, name, problem }: SignIn): string {
  const nameField = html`<label>
    Account
    <input name="name" value="${name}" autocomplete="username" autocapitalize="none" required />
  </label>`;
  return page(
    'Sign in',
    html`<p>To connect <strong>${app ?? 'your computer'}</strong>.</p>
      ${alert(problem)}
      <form method="post">
        ${name === undefined ? undefined : nameField}
        <label>
          Passphrase
          <input name="passphrase" type="password" autocomplete="current-password" required />
        </label>
        <button>Sign in</button>
      </form>`,
  );
}

/** An app chooses its own name, so the page also shows where the access will go. */
export function consentPage(app: string, destination: string, action: string): string {
  return page(
    'Allow access to your Anki?',
    html`<p><strong>${app}</strong> will be able to read, change and delete your cards.</p>
      <p>The access goes to <strong>${destination}</strong>.</p>
      <p>Allow it only if you have just asked that app to connect.</p>
      <form method="post" action="${action}">
        <button name="answer" value="allow">Allow</button>
        <button name="answer" value="deny">Deny</button>
      </form>`,
  );
}

export function codePage(secret: string, error?: Error): string {
  if (error?.name === 'AbortedError') {
    return page('Cancelled', html`<p>The computer was not connected.</p>`);
  }
  return page(
    'Connect your computer',
    html`<p>Type the code that anki-mcp shows on the computer.</p>
      ${alert(error && 'That code is wrong, used or expired.')}
      <form method="post" action="${ROUTES.code_verification}">
        <input type="hidden" name="xsrf" value="${secret}" />
        <label>
          Code
          <input class="code" name="user_code" autocomplete="off" autofocus required />
        </label>
        <button>Continue</button>
      </form>`,
  );
}

export function confirmDevicePage(secret: string, code: string): string {
  return page(
    'Is this your code?',
    html`<p class="code">${code}</p>
      <p>
        Continue only if anki-mcp shows it on your own computer. That computer will answer your chat
        apps.
      </p>
      <form method="post" action="${ROUTES.code_verification}">
        <input type="hidden" name="xsrf" value="${secret}" />
        <input type="hidden" name="user_code" value="${code}" />
        <button name="confirm" value="yes">Continue</button>
        <button name="abort" value="yes">Cancel</button>
      </form>`,
  );
}

export function deviceDonePage(): string {
  return page('Your computer is signed in', html`<p>You can close this page.</p>`);
}

export function relayPage(tunnelUrl: string): string {
  return page(
    'This is a relay',
    html`<p>It lets chat apps reach Anki on your computer. With an account here, run this there:</p>
      <p><strong>anki-mcp --tunnel ${tunnelUrl}</strong></p>`,
  );
}

export function problemPage(problem: string): string {
  return page(
    'That did not work',
    html`${alert(problem)}
      <p>Go back to the app, and connect again.</p>`,
  );
}

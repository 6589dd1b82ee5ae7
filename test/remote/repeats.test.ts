// Requests that come twice: from two processes with one token, a double tap, or a reload.
import { RelayAccount } from '@/remote/tunnel/relay-account';
import { loadConfig } from '@/config/config';
import { TestAnki } from '../support/anki';
import { scratchFolder } from '../support/files';
import { FormBrowser, type Login } from './support/browser';
import { callTool, ChatApp, postForm } from './support/chat-app';
import { relayHere, signedIn, tunnelHere } from './support/in-process';

let relay: Awaited<ReturnType<typeof relayHere>>;
let login: Login;
let address: string;

beforeAll(async () => {
  const anki = await TestAnki.start({ classic: true });
  relay = await relayHere();
  ({ login, address } = await relay.addAccount());
  await tunnelHere(await signedIn(relay.url, login, { ANKI_CONNECT_URL: anki.url }));
});
afterEach(() => jest.restoreAllMocks());

const works = async (token) => (await callTool(address, token)).status === 200;

const getTokens = ({ kept }: ChatApp, grant) =>
  postForm(`${relay.url}/auth/token`, { client_id: kept.client.client_id, ...grant });

const refresh = (app: ChatApp, refresh_token = app.kept.tokens.refresh_token) =>
  getTokens(app, { grant_type: 'refresh_token', refresh_token });

const redeem = (app: ChatApp, callback: string) =>
  getTokens(app, {
    grant_type: 'authorization_code',
    code: new URL(callback).searchParams.get('code'),
    code_verifier: app.kept.verifier,
    redirect_uri: app.redirectUrl,
  });

const realNow = Date.now.bind(Date);

/** Sets the clock this far ahead of the real one. */
function letPass(seconds) {
  jest.spyOn(Date, 'now').mockImplementation(() => realNow() + seconds * 1000);
}

describe('a refresh token', () => {
  it('serves processes that use it together or seconds apart, and each can go on', async () => {
    const app = await ChatApp.allowed(address, login);

    const answers = await Promise.all([refresh(app), refresh(app)]);
    letPass(20);
    answers.push(await refresh(app));

    letPass(600);
    for (const { access_token, refresh_token } of answers) {
      expect(await works(access_token)).toBe(true);
      expect(await works((await refresh(app, refresh_token)).access_token)).toBe(true);
    }
  });

  it('ends the sign-in if it comes again over a minute after its first use', async () => {
    const app = await ChatApp.allowed(address, login);
    const renewed = await refresh(app);
    letPass(40);
    expect((await refresh(app)).status).toBe(200);

    letPass(70);

    expect((await refresh(app)).error).toBe('invalid_grant');
    expect((await refresh(app, renewed.refresh_token)).error).toBe('invalid_grant');
    expect(await works(renewed.access_token)).toBe(false);
  });
});

describe('the page that asks to allow an app', () => {
  async function atConsent() {
    const [app, browser] = [await ChatApp.for(address), new FormBrowser()];
    await browser.open(await app.begin());
    await browser.press('Sign in', { ...login });
    const action = `${browser.url()}/consent`;
    const tap = async (answer, by = browser) => {
      await by.open(action, new URLSearchParams({ answer }));
      return by.url();
    };
    return { app, browser, tap };
  }

  it('takes a double tap on Allow, whichever answer the app gets', async () => {
    const { app, tap } = await atConsent();

    const first = await redeem(app, await tap('allow'));
    const second = await redeem(app, await tap('allow'));

    expect([await works(first.access_token), await works(second.access_token)]).toEqual([
      true,
      true,
    ]);
  });

  it('takes no second tap from another browser, and no Allow after Deny', async () => {
    const { browser, tap } = await atConsent();
    await tap('allow');

    expect(await tap('allow', new FormBrowser())).not.toContain('code=');
    expect(await tap('deny')).toContain('error=access_denied');
    await tap('allow');
    expect(await browser.text()).toContain('Passphrase');
  });
});

describe("a computer's sign-in", () => {
  /** Runs the steps in a browser while the computer waits, and gives the account that it gets. */
  async function signInBy(steps: (browser: FormBrowser) => Promise<void>) {
    const config = loadConfig({ tunnel: relay.url, home: scratchFolder() }, {});
    const [browser, stop] = [new FormBrowser(), new AbortController()];
    let browsing;
    const signingIn = new RelayAccount(config, config.tunnel!).signIn((_code, url) => {
      browsing = browser.open(url).then(() => steps(browser));
      browsing.catch(() => stop.abort());
    }, stop.signal);
    const name = await signingIn.finally(() => browsing);
    return { name, browser };
  }

  it('takes a double tap on Continue, and on Sign in', async () => {
    const { name, browser } = await signInBy(async (browser) => {
      await browser.pressTwice('Continue');
      await browser.pressTwice('Sign in', { ...login });
    });

    expect([name, await browser.text()]).toEqual([
      login.name,
      expect.stringMatching('is signed in'),
    ]);
  });

  it('still says so when its last page is reloaded, an hour later too', async () => {
    const { browser } = await signInBy(async (browser) => {
      await browser.press('Continue');
      await browser.press('Sign in', { ...login });
    });

    for (const seconds of [0, 3600]) {
      letPass(seconds);
      await browser.open(browser.url());
      expect(await browser.text()).toContain('Your computer is signed in');
    }
  });

  it('goes to the first account, and a second one with the code is told so', async () => {
    const [other, late] = [await relay.addAccount(), new FormBrowser()];

    const { name } = await signInBy(async (browser) => {
      const code = /[A-Z]{4}-[A-Z]{4}/.exec(await browser.text())![0];
      await late.open(`${relay.url}/device?user_code=${code}`);
      await Promise.all([late.press('Continue'), browser.press('Continue')]);
      await browser.press('Sign in', { ...login });
      await late.press('Sign in', { ...other.login });
    });

    expect([name, await late.text()]).toEqual([login.name, expect.stringMatching('wrong, used')]);
  });
});

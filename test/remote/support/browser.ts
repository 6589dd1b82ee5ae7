import { DomUtils, parseDocument } from 'htmlparser2';

export interface Login {
  /** Absent where there is one owner. */
  name?: string;
  passphrase: string;
}

export interface Browser {
  open(url: string): Promise<void>;
  /** Fills in the page's form, and presses the button with this label. */
  press(button: string, fields?: Record<string, string>): Promise<void>;
  text(): Promise<string>;
  url(): string;
}

/** Follows links and sends forms over `fetch`, where a test is not about the pages. */
export class FormBrowser implements Browser {
  status = 0;
  private address = '';
  private page = parseDocument('');
  private readonly cookies = new Map<string, string>();

  constructor(private readonly headers = {}) {}

  async open(url: string, body?: URLSearchParams): Promise<void> {
    this.address = url;
    const cookie = [...this.cookies.values()].join('; ');
    const response = await fetch(url, {
      method: body ? 'POST' : 'GET',
      body,
      redirect: 'manual',
      headers: { cookie, accept: 'text/html', ...this.headers },
    });
    for (const line of response.headers.getSetCookie()) {
      this.cookies.set(line.split('=')[0]!, line.split(';')[0]!);
    }
    this.status = response.status;
    this.page = parseDocument(await response.text());
    const location = response.headers.get('location');
    if (location && new URL(location, url).origin === new URL(url).origin) {
      return this.open(new URL(location, url).href);
    }
    if (location) this.address = location;
    // The only script that a page may have sends its form.
    else if (this.all('script').length > 0) await this.press('Continue');
  }

  async press(label: string, fields = {}) {
    const button = this.all('button').find((one) => DomUtils.textContent(one).trim() === label);
    if (!button) throw new Error(`No "${label}" button on this page: ${await this.text()}`);
    const named = [...this.all('input'), button].filter(({ attribs }) => attribs.name);
    const given = Object.fromEntries(named.map(({ attribs }) => [attribs.name, attribs.value]));
    const action = new URL(this.all('form')[0]!.attribs.action ?? '', this.address).href;
    await this.open(action, new URLSearchParams({ ...given, ...fields }));
  }

  /** A double tap: the first press has had its whole effect when the same form is sent again. */
  async pressTwice(label: string, fields = {}) {
    const { page, address } = this;
    await this.press(label, fields);
    [this.page, this.address] = [page, address];
    await this.press(label, fields);
  }

  async text() {
    return DomUtils.textContent(this.all('body')).replace(/\s+/g, ' ');
  }

  url() {
    return this.address;
  }

  private all(tag: string) {
    return DomUtils.getElementsByTagName(tag, this.page);
  }
}

export async function approveDevice(browser: Browser, url: string, login: Login) {
  await browser.open(url);
  await browser.press('Continue');
  await browser.press('Sign in', { ...login });
  expect(await browser.text()).toContain('Your computer is signed in');
}

/** Gives the query with which the browser comes back to the app. */
export async function approveApp(browser: Browser, url: string, login: Login) {
  await browser.open(url);
  await browser.press('Sign in', { ...login });
  await browser.press('Allow');
  return new URL(browser.url()).searchParams;
}

import { createServer } from 'node:http';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import type { Browser, Page } from 'playwright-core';
import { launchChromium } from '../../remote/support/chromium';
import type { TestClient } from '../../support/client';
import { listen } from '../../support/proxy';

/** What MCP Apps prescribes for a view that asks for nothing. */
const DEFAULT_POLICY =
  "default-src 'none'; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; media-src 'self' data:; connect-src 'none'; frame-src 'none'; object-src 'none'; base-uri 'self'";

let browser: Browser;
let hostScript: string;
const openChats: Chat[] = [];

beforeAll(async () => {
  browser = await launchChromium();
  const entryPoints = [join(__dirname, 'host-page.mjs')];
  hostScript = buildSync({ entryPoints, bundle: true, write: false }).outputFiles[0]!.text;
});

afterEach(async () => {
  const chats = openChats.splice(0);
  await Promise.all(chats.map(({ page }) => page.close()));
  await Promise.allSettled(chats.flatMap(({ underWay }) => underWay));
  expect(chats.flatMap(({ errors }) => errors)).toEqual([]);
});

/** A chat in Chromium that shows one view, and records all that the view asks of it. */
export class Chat {
  readonly calls: { name: string; arguments: any }[] = [];
  readonly underWay: Promise<unknown>[] = [];
  readonly messages: string[] = [];
  readonly contexts: string[] = [];
  readonly errors: string[] = [];
  /** The opening call's result, without the part that hosts keep from the model. */
  opening = '';
  /** The view's calls wait for this. */
  gate: Promise<unknown> = Promise.resolve();

  private constructor(
    readonly page: Page,
    private readonly client: TestClient,
    private readonly passesMeta: boolean,
  ) {
    page.setDefaultTimeout(30_000);
    page.on('pageerror', (error) => this.errors.push(error.message));
  }

  static async open(
    client: TestClient,
    tool: string,
    input = {},
    {
      theme = 'light',
      width = 720,
      scale = 1,
      policy = DEFAULT_POLICY,
      context = true,
      meta = true,
      sendsResult = true,
      touch = false,
      clock = true,
      beforeLoad = '',
    } = {},
  ) {
    const page = await browser.newPage({
      viewport: { width, height: 1500 },
      deviceScaleFactor: scale,
      hasTouch: touch,
    });
    if (clock) await page.clock.install();
    await page.addInitScript(beforeLoad);
    const chat = new Chat(page, client, meta);
    openChats.push(chat);
    // A frame made from `srcdoc` inherits the policy of its page.
    const headers = { 'content-type': 'text/html', 'content-security-policy': policy };
    const site = createServer(({ url }, response) =>
      url === '/host.js'
        ? response.end(hostScript)
        : response
            .writeHead(200, headers)
            .end(
              '<!doctype html><meta charset="utf-8"><body style="margin: 0"><script src="/host.js"></script>',
            ),
    );
    await page.exposeFunction('chat', (kind, params) => chat.receive(kind, params));
    await page.goto(await listen(site));

    const { tools } = await client.mcp.listTools();
    const { resourceUri: uri } = tools.find(({ name }) => name === tool)!._meta!.ui as any;
    const { text: html } = (await client.mcp.readResource({ uri })).contents[0] as any;
    const capabilities = {
      serverTools: {},
      message: { text: {} },
      ...(context && { updateModelContext: { text: {} } }),
    };
    await page.evaluate((view) => (globalThis as any).showView(view), {
      html,
      input,
      theme,
      capabilities,
    });
    await chat.view.getByRole('status').waitFor();

    const result = await client.mcp.callTool({ name: tool, arguments: input });
    chat.opening = JSON.stringify([result.content, result.structuredContent]);
    if (sendsResult)
      await chat.bridge('sendToolResult', meta ? result : { ...result, _meta: undefined });
    return chat;
  }

  get view() {
    return this.page.frameLocator('iframe');
  }

  /** The frame in which a card's scripts run. */
  get card() {
    return this.view.frameLocator('iframe');
  }

  get seenByModel() {
    return [this.opening, ...this.contexts, ...this.messages].join('\n');
  }

  bridge(method: string, params: object) {
    return this.page.evaluate(([m, p]) => (globalThis as any).bridge[m](p), [
      method,
      params,
    ] as const);
  }

  button(name: string | RegExp) {
    return this.view.getByRole('button', { name });
  }

  sees(text: string | RegExp) {
    return this.view.getByText(text).first().waitFor();
  }

  async rate(question: string, rating: string) {
    await this.sees(question);
    await this.button('Show Answer').click();
    await this.button(rating).click();
  }

  /** Stops the page's timers, so that a test does not race them. */
  async stopClock() {
    await this.page.clock.pauseAt((await this.page.evaluate(() => Date.now())) + 60_000);
  }

  /** Waits until the view has all that it asked for, the next card included. */
  async idle() {
    for (let seen = -1; seen !== this.calls.length;) {
      seen = this.calls.length;
      await Promise.allSettled(this.underWay);
      await new Promise((resolve) => setTimeout(resolve, 300));
      await this.view.locator('main').innerText();
    }
  }

  /** A computed style of the first element that matches. */
  style(selector: string, property: string) {
    return this.view
      .locator(selector)
      .first()
      .evaluate(
        (element, name) => (globalThis as any).getComputedStyle(element).getPropertyValue(name),
        property,
      );
  }

  /** The width that the view's content takes. */
  width() {
    return this.view.locator('html[lang]').evaluate((root) => root.scrollWidth);
  }

  private async receive(kind: 'call' | 'message' | 'context', params: any) {
    if (kind !== 'call') {
      (kind === 'message' ? this.messages : this.contexts).push(params.content[0].text);
      return {};
    }
    this.calls.push(params);
    await this.gate;
    const result = this.client.mcp.callTool({ name: params.name, arguments: params.arguments });
    this.underWay.push(result);
    return this.passesMeta ? result : { ...(await result), _meta: undefined };
  }
}

/** Retries a check until it holds. The deadline is for a hang, not a speed. */
export async function eventually(check: () => unknown) {
  for (const deadline = Date.now() + 30_000; Date.now() < deadline;) {
    try {
      return await check();
    } catch {
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  }
  return check();
}

import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, type Page } from 'playwright-core';
import { atEnd } from '../../support/files';
import type { Browser } from './browser';

const PHONE = { width: 360, height: 740 };

export async function launchChromium() {
  const executablePath = process.env
    .PATH!.split(delimiter)
    .map((folder) => join(folder, 'chromium'))
    .find(existsSync);
  if (!executablePath) throw new Error('These tests need chromium on the PATH.');
  const browser = await chromium.launch({ executablePath, args: ['--disable-quic'] });
  atEnd(() => browser.close());
  return browser;
}

/** Real Chromium, with a phone's screen. It fails a page that is too wide or breaks its own policy. */
export class Phone implements Browser {
  private readonly complaints: string[] = [];

  private constructor(readonly page: Page) {
    page.on('console', (message) => {
      if (message.text().includes('Content Security Policy')) this.complaints.push(message.text());
    });
  }

  static async start() {
    const browser = await launchChromium();
    const options = { viewport: PHONE, isMobile: true, ignoreHTTPSErrors: true };
    return new Phone(await browser.newPage(options));
  }

  async open(url: string) {
    await this.page.goto(url);
    await this.check();
  }

  async press(button: string, fields: Record<string, string> = {}) {
    for (const [name, value] of Object.entries(fields)) {
      await this.page.locator(`[name=${name}]`).fill(value);
    }
    await Promise.all([
      this.page.waitForEvent('load'),
      this.page.getByRole('button', { name: button }).click(),
    ]);
    await this.check();
  }

  text() {
    return this.page.locator('body').innerText();
  }

  url() {
    return this.page.url();
  }

  private async check() {
    await this.page.locator('h1').waitFor();
    const width = await this.page.evaluate('document.documentElement.scrollWidth');
    expect([width, this.complaints]).toEqual([PHONE.width, []]);
  }
}

import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ACTIONS } from '@/anki/client/actions';
import type { TestAnki } from './anki';
import { connect } from './client';
import { scratchHome } from './files';
import { type Exchange, Proxy } from './proxy';

export const MOMENTS = ['after the plan', 'just before the write'] as const;
export type Moment = (typeof MOMENTS)[number];

export const writes = ({ actions }: Exchange) =>
  actions.some(({ action }) => ACTIONS[action] && ACTIONS[action].effect !== 'read');

/** A client whose calls somebody else can get in the middle of. */
export async function interruptible(anki: TestAnki, variables = {}) {
  const [proxy, home] = [await Proxy.before(anki.url), scratchHome()];
  const client = await connect({ ANKI_CONNECT_URL: proxy.url, ANKI_MCP_HOME: home, ...variables });
  const journal = join(home, 'journal');
  mkdirSync(journal, { mode: 0o700 });
  const entries = () =>
    readdirSync(journal, { recursive: true }).filter((path) => `${path}`.endsWith('entry.jsonl'))
      .length;

  /** Acts once, in the next call. A plan is in the journal before anything of it is sent. */
  function meanwhile(moment: Moment, act: () => Promise<unknown>) {
    const known = entries();
    proxy.fault = async (exchange) => {
      if (moment === 'after the plan' ? entries() > known : writes(exchange)) {
        proxy.fault = ({ forward }) => forward();
        await act();
      }
      return exchange.forward();
    };
  }
  return { client, proxy, meanwhile };
}

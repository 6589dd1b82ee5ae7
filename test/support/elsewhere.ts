import { Proxy } from './proxy';

/** The address of this Anki as if it ran on another computer, where its files cannot be read. */
export async function elsewhere(url: string) {
  const proxy = await Proxy.before(url);
  proxy.fault = async ({ forward }) =>
    JSON.parse(JSON.stringify(await forward()).replaceAll('collection.media', 'elsewhere.media'));
  return proxy.url;
}

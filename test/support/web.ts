import { createServer } from 'node:http';
import { png, wav } from './files';
import { listen } from './proxy';

/** A web site on loopback, with a picture, a sound and the ways that a download goes wrong. */
export function startSite() {
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url!, 'http://site');
    site.requests.push(pathname);
    if (pathname === '/redirect')
      return void response
        .writeHead(302, { location: searchParams.get('to') ?? '/redirect' })
        .end();
    if (pathname === '/huge')
      return void response.writeHead(200, { 'content-length': 2e8 }).write(png());
    if (pathname === '/cut')
      return void response
        .writeHead(200, { 'content-length': 1000 })
        .write(png(), () => response.destroy());
    const body = {
      '/My%20Cat.php': png(),
      '/meow.wav': wav(),
      '/page.png': '<html>Sign in</html>',
    }[pathname];
    response.writeHead(body ? 200 : 404).end(body);
  });
  const site = { url: '', requests: [] as string[] };
  beforeAll(async () => void (site.url = await listen(server)));
  return site;
}

import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build } from 'esbuild';
import { PACKAGE_ROOT, VERSION } from '@/core/package';
import { type View, VIEW_KEY, VIEWS } from '@/mcp/kit/views';

/** One HTML file for each view, with all its code and styles: a host lets it fetch nothing. It gives the files that went in. */
export async function buildViews(dist: string): Promise<string[]> {
  const folder = join(dist, 'views');
  await mkdir(folder, { recursive: true });
  const frame = await bundle('card-frame/main.ts');
  // Only a card with scripts needs this, so the review view asks for it then.
  await writeFile(join(folder, 'card-frame.js'), frame.script);
  const pages = VIEWS.map(async (view) => {
    const { script, inputs } = await bundle(`${view}/main.tsx`);
    await writeFile(join(folder, `${view}.html`), pageOf(view, script));
    return inputs;
  });
  return [...frame.inputs, ...(await Promise.all(pages)).flat()];
}

async function bundle(entry: string): Promise<{ script: string; inputs: string[] }> {
  const { outputFiles, metafile } = await build({
    absWorkingDir: PACKAGE_ROOT,
    metafile: true,
    entryPoints: [join(PACKAGE_ROOT, 'src', 'views', entry)],
    bundle: true,
    minify: true,
    write: false,
    target: 'es2022',
    loader: { '.css': 'text', '.woff2': 'binary' },
    define: { VERSION: JSON.stringify(VERSION), VIEW_KEY: JSON.stringify(VIEW_KEY) },
    logLevel: 'warning',
  });
  // In a script element, `<!--` can make the parser miss the end tag.
  const script = outputFiles[0]?.text.replaceAll('<!--', '\\x3C!--') ?? '';
  return { script, inputs: Object.keys(metafile.inputs) };
}

function pageOf(view: View, script: string): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Anki ${view}</title>
</head>
<body><main></main><script>${script}</script></body>
</html>
`;
}

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unique } from '@/core/lists';
import { PACKAGE_ROOT } from '@/core/package';

/** What a package's own notice leaves out. */
const REMARKS: Record<string, string> = {
  '@tesseract.js-data/eng':
    "It holds the Tesseract project's data for English, which is under Apache-2.0. That licence is printed with tesseract.js-core.",
};

/** The notice of each package that a bundle holds code of. */
export function licencesOf(inputs: string[]): string {
  const folders = inputs.flatMap(
    (file) => /^[^:]*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [],
  );
  const notices = unique(folders)
    .sort()
    .map((folder) => {
      const read = (name: string): string => readFileSync(join(PACKAGE_ROOT, folder, name), 'utf8');
      const {
        name = '',
        version,
        license,
      } = JSON.parse(read('package.json')) as Record<string, string>;
      const files = readdirSync(join(PACKAGE_ROOT, folder)).filter((file) =>
        /^(licen[cs]e|notice)/i.test(file),
      );
      return [`${name} ${version} (${license})`, ...files.map(read), REMARKS[name] ?? []]
        .flat()
        .join('\n\n');
    });
  return unique(notices).join(`\n${'-'.repeat(80)}\n`);
}

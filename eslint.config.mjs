import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import js from '@eslint/js';
import { createTypeScriptImportResolver } from 'eslint-import-resolver-typescript';
import { importX } from 'eslint-plugin-import-x';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/**
 * The parts of each folder, from the top down. A part may import from the rows below its own, and from no
 * other, so folders form no cycle. A folder that is not listed yet counts as being above the others.
 */
const LAYERS = {
  src: [
    ['main-stdio.ts', 'main-http.ts', 'main-tunnel.ts', 'views'],
    ['cli'],
    ['bootstrap.ts'],
    ['app.module.ts'],
    ['remote'],
    ['mcp'],
    ['features'],
    ['changes'],
    ['anki'],
    ['text'],
    ['config'],
    ['core'],
  ],
  'src/remote': [['relay'], ['http', 'tunnel'], ['auth']],
  'src/mcp': [['primitives'], ['kit', 'transports']],
  'src/features': [
    ['transfer', 'window', 'vocabulary', 'occlusion', 'merging', 'audit', 'planning'],
    ['note-types', 'study'],
    ['notes', 'stats'],
    ['cards', 'deck-options', 'matching'],
    ['decks', 'media', 'tags'],
    ['documents'],
    ['files', 'selection', 'sync', 'pictures', 'rendering'],
    ['schemas'],
  ],
  'src/anki': [
    ['classic', 'engine'],
    ['packages'],
    ['ports', 'addon', 'api'],
    ['backends'],
    ['client'],
  ],
  'src/text': [['note-files'], ['markup']],
};

const zones = Object.entries(LAYERS).flatMap(([folder, listed]) => {
  const others = readdirSync(join(import.meta.dirname, folder), { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && !listed.flat().includes(entry.name))
    .map(({ name }) => name);
  const rows = [others, ...listed].map((row) => row.map((name) => `${folder}/${name}`));
  return rows
    .flatMap((row, depth) =>
      row.map((target) => ({
        target,
        from: rows
          .slice(0, depth + 1)
          .flat()
          .filter((other) => other !== target),
      })),
    )
    .filter(({ from }) => from.length > 0);
});

export default defineConfig(
  { ignores: ['dist', 'dev', 'coverage', '.cache', 'engine'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['src/**/*.{ts,tsx}', 'scripts/**/*.ts'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
    },
  },
  {
    files: ['src/**/*.{ts,tsx}'],
    plugins: { 'import-x': importX },
    settings: {
      'import-x/resolver-next': [createTypeScriptImportResolver()],
      'import-x/extensions': ['.ts', '.tsx'],
    },
    rules: {
      'import-x/no-cycle': ['error', { ignoreExternal: true }],
      'import-x/no-restricted-paths': ['error', { zones }],
      'no-console': 'error',
    },
  },
  {
    files: ['src/**/*.ts'],
    ignores: ['src/config/**'],
    rules: { 'no-restricted-properties': ['error', { object: 'process', property: 'env' }] },
  },
  {
    files: ['src/{features,changes}/**/*.ts'],
    rules: {
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              regex: '^@/anki/(classic|engine|backends|client/(backend|capabilities))',
              message: 'Ask a port, which knows the backend.',
            },
          ],
        },
      ],
      'no-restricted-syntax': [
        'error',
        { selector: 'Literal[value=/^engine[.]/]', message: 'Only the ports call the engine.' },
      ],
    },
  },
  {
    files: ['src/views/**/*.{ts,tsx}'],
    rules: {
      '@typescript-eslint/no-restricted-imports': [
        'error',
        {
          patterns: [
            { regex: '^@/', allowTypeImports: true, message: 'A view runs in a browser.' },
          ],
        },
      ],
    },
  },
  {
    files: ['test/**/*.ts', 'jest.config.ts'],
    extends: [tseslint.configs.recommended],
    rules: { '@typescript-eslint/no-explicit-any': 'off' },
  },
);

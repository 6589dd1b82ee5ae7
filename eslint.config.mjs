import js from '@eslint/js';
import { createTypeScriptImportResolver } from 'eslint-import-resolver-typescript';
import { importX } from 'eslint-plugin-import-x';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/** From the top down. Code may import from the rows below its own, and from no other. */
const LAYERS = [
  ['main-stdio.ts', 'main-http.ts', 'main-tunnel.ts', 'views'],
  ['cli'],
  ['bootstrap.ts'],
  ['app.module.ts', 'relay'],
  ['http', 'tunnel'],
  ['auth'],
  ['mcp'],
  ['collection'],
  ['anki', 'content'],
  ['config'],
  ['core'],
];

const zones = LAYERS.flatMap((row, depth) =>
  row.map((name) => ({
    target: `src/${name}`,
    from: LAYERS.slice(0, depth + 1)
      .flat()
      .filter((other) => other !== name)
      .map((other) => `src/${other}`),
  })),
);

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

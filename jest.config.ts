/** @jest-config-loader esbuild-register */
import type { Config } from 'jest';

// Jest cannot require an ES module, so these are compiled like our own code.
const ES_MODULES = [
  'ky|env-paths|is-safe-filename|p-limit|yocto-queue|pbf',
  'htmlparser2|domhandler|domutils|domelementtype|dom-serializer|entities',
  'css-select|css-what|nth-check|boolbase',
  'file-type|strtok3|token-types|uint8array-extras|@tokenizer|@borewit',
  'oidc-provider|jose',
].join('|');

// These need a browser, Redis, a desktop or a large download, so they run only when the command names them.
const APART = ['test/remote', 'test/desktop', 'test/browser', 'test/clients'];
const isNamed = (folder: string): boolean => process.argv.some((arg) => arg.includes(folder));

const config: Config = {
  roots: ['test', 'src'],
  testPathIgnorePatterns: APART.filter((folder) => !isNamed(folder)).map((f) => `<rootDir>/${f}/`),
  transform: {
    '\\.(ts|m?js)$': [
      '@swc/jest',
      {
        jsc: {
          parser: { syntax: 'typescript', decorators: true },
          transform: { legacyDecorator: true, decoratorMetadata: true },
          target: 'es2023',
          baseUrl: __dirname,
          paths: { '@/*': ['./src/*'] },
        },
      },
    ],
  },
  transformIgnorePatterns: [
    `node_modules/(?!(.*/node_modules/)?(${ES_MODULES})/)`,
    '<rootDir>/dist/',
  ],
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  globalSetup: './test/support/global-setup.ts',
  // A hang, not a speed: the slowest tests install Anki's library.
  testTimeout: 120_000,
  // One external Anki cannot hold two tests at once.
  maxWorkers: process.env.ANKI_TEST_URL ? 1 : 2,
};

export default config;

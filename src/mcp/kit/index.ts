export { AnkiTool } from './anki-tool.decorator';
export { declareTool, type Input, type Output } from './declaration';
export * as param from './parameters';
export * as out from './outputs';

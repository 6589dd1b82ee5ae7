export { AnkiTool } from './anki-tool.decorator';
export { declareTool, type Input, type Output } from './declaration';

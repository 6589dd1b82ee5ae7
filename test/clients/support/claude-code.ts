import { join } from 'node:path';
import type { RealClient } from './client';
import type { ModelApi } from './model';

const PREFIX = 'mcp__anki__';

function answer(content_block: object, delta: object, stop_reason: string) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const message = {
    id: crypto.randomUUID(),
    type: 'message',
    role: 'assistant',
    content: [],
    usage,
  };
  return [
    { type: 'message_start', message },
    { type: 'content_block_start', index: 0, content_block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason }, usage },
    { type: 'message_stop' },
  ];
}

function useTool(id: string, name: string, args: object) {
  const delta = { type: 'input_json_delta', partial_json: JSON.stringify(args) };
  return answer({ type: 'tool_use', id, name, input: {} }, delta, 'tool_use');
}

/** Anthropic's Messages API. */
const api: ModelApi = {
  path: '/v1/messages',
  offers: (request, tool) => request.tools.some(({ name }) => name === PREFIX + tool),
  load: (id, tool) => useTool(id, 'ToolSearch', { query: `select:${PREFIX}${tool}` }),
  call: (id, tool, args) => useTool(id, PREFIX + tool, args),
  say: (text) => answer({ type: 'text', text: '' }, { type: 'text_delta', text }, 'end_turn'),
  resultOf(request, id) {
    const { content } = request.messages
      .flatMap((message) => message.content)
      .find((block) => block.tool_use_id === id);
    const blocks = typeof content === 'string' ? [{ text: content }] : content;
    return {
      text: blocks.flatMap((block) => block.text ?? []).join('\n'),
      pictures: blocks.filter((block) => block.type === 'image').map((block) => block.source),
    };
  },
};

export const claudeCode: RealClient = {
  name: 'Claude Code',
  release: '@anthropic-ai/claude-code@2.1.358',
  api,
  prepare: ({ installed, modelUrl, server }) => ({
    command: join(installed, '.bin', 'claude'),
    args: [
      ...['--print', 'Help me with my cards.'],
      ...['--mcp-config', JSON.stringify({ mcpServers: { anki: server } }), '--strict-mcp-config'],
      ...['--allowedTools', 'mcp__anki'],
    ],
    env: {
      ANTHROPIC_BASE_URL: modelUrl,
      ANTHROPIC_API_KEY: 'dummy',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    },
  }),
};

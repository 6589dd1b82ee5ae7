import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RealClient } from './client';
import type { ModelApi } from './model';

const namespace = 'mcp__anki';

function answer(item: object) {
  const response = { id: crypto.randomUUID() };
  return [
    { type: 'response.created', response },
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response },
  ];
}

/** OpenAI's Responses API. */
const api: ModelApi = {
  path: '/v1/responses',
  offers: (request, tool) =>
    request.tools.some(
      (group) => group.name === namespace && group.tools.some(({ name }) => name === tool),
    ),
  call: (call_id, name, args) =>
    answer({ type: 'function_call', call_id, namespace, name, arguments: JSON.stringify(args) }),
  say: (text) =>
    answer({ type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] }),
  resultOf(request, id) {
    const { output } = request.input.find(
      (item) => item.type === 'function_call_output' && item.call_id === id,
    );
    const blocks = typeof output === 'string' ? [{ text: output }] : output;
    return {
      text: blocks.flatMap((block) => block.text ?? []).join('\n'),
      pictures: blocks
        .filter((block) => block.type === 'input_image')
        .map((block) => ({ data: block.image_url.split(',')[1] })),
    };
  },
};

export const codex: RealClient = {
  name: 'Codex',
  release: '@openai/codex@0.177.4',
  api,
  prepare({ installed, home, modelUrl, server }) {
    const variables = Object.entries(server.env).map(
      ([name, value]) => `${name} = ${JSON.stringify(value)}`,
    );
    const settings = `
      model = "scripted"
      model_provider = "scripted"
      check_for_update_on_startup = false
      analytics.enabled = false
      feedback.enabled = false
      features = { apps = false, plugins = false, daemon_auto_start = false, shell_snapshot = false }

      [model_providers.scripted]
      name = "scripted"
      base_url = "${modelUrl}/v1"
      wire_api = "responses"
      env_key = "SCRIPTED_KEY"

      [mcp_servers.anki]
      command = ${JSON.stringify(server.command)}
      args = ${JSON.stringify(server.args)}
      env = { ${variables.join(', ')} }
      required = true
      startup_timeout_sec = 60
      default_tools_approval_mode = "approve"`;
    writeFileSync(join(home, 'config.toml'), settings);
    return {
      command: join(installed, '.bin', 'codex'),
      args: ['exec', '--strict-config', '--skip-git-repo-check', 'Help me with my cards.'],
      env: { CODEX_HOME: home, SCRIPTED_KEY: 'dummy' },
    };
  },
};
